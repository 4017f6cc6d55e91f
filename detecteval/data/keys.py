"""How files refer to images and classes: by id, by name or by both."""

import functools
import operator
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.columns import Id
from detecteval.data.problems import valid_unicode

_IMAGE_SUFFIXES = frozenset(
    "jpg jpeg jpe jfif png bmp gif tif tiff webp avif heic heif jp2 dcm dicom dng mpo pfm pgm ppm".split()  # noqa: SIM905
)
_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,99}))(?:\.0+)?")
_SCIENTIFIC = re.compile(r"(-?[0-9])\.([0-9]{1,99})e\+([0-9]{2})")  # as np.savetxt writes


class Key(NamedTuple):
    """How a file refers to an image or a class."""

    id: Id | None
    name: str | None = None

    def __str__(self) -> str:
        return str(self.id) if self.name is None else self.name


def keys_of(ids: Iterable[Id | None], names: Iterable[str | None]) -> list[Key]:
    """Many keys, without a Python call for each."""
    key_of_pair = functools.partial(tuple.__new__, Key)
    return list(map(key_of_pair, zip(ids, names, strict=True)))


def stem_of(name: str) -> str:
    """The name without an image suffix; other dots belong to it."""
    stem, dot, suffix = name.rpartition(".")
    return stem if dot and suffix.lower() in _IMAGE_SUFFIXES else name


def has_image_suffix(name: str) -> bool:
    return stem_of(name) != name


def last_part(path: str) -> str:
    """Without the folders, whichever system wrote them."""
    return path.replace("\\", "/").rpartition("/")[2]


def bare_stem(image: Key) -> str:
    return last_part(stem_of(str(image)))


def to_id(value: Any) -> Id | None:
    """7, 7.0 and "7" are one id; "007" stays text. None for what cannot be an id."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        return _id_of_text(value)
    if isinstance(value, float | np.floating):
        return int(value) if float(value).is_integer() else None
    if isinstance(value, bool):
        return None
    try:
        return operator.index(value)
    except TypeError:
        return None


def _id_of_text(value: str) -> Id | None:
    text = to_name(value)
    if text is None:
        return None
    scientific = _SCIENTIFIC.fullmatch(text) if "e+" in text else None
    if scientific:
        first_digit, decimals, exponent = scientific.groups()
        power = int(exponent)
        has_all_digits = power <= len(decimals)
        is_whole = not decimals[power:].strip("0")
        if has_all_digits and is_whole:
            return int(first_digit + decimals[:power])
    whole = _WHOLE_NUMBER.fullmatch(text)
    return int(whole[1]) if whole else text


def to_name(value: object) -> str | None:
    """Names compare without outer spaces and in one Unicode form, since macOS decomposes accents and Hangul."""
    if value is None:
        return None
    text = str(value).strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", valid_unicode(text))
    return text or None


def look_alikes(names: Iterable[str]) -> list[str]:
    """Each set of names that differ only by case, spacing, a final stop or the width of their letters."""
    spellings: dict[str, set[str]] = {}
    for name in names:
        words = unicodedata.normalize("NFKC", name).casefold().split()
        plain = " ".join(words).rstrip(".,;")
        spellings.setdefault(plain, set()).add(name)
    return [" / ".join(sorted(alike)) for alike in spellings.values() if len(alike) > 1]
