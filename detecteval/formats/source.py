"""What a reader returns: one side as its file has it, not yet checked or joined to the other."""

import dataclasses
import operator
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, take_rows
from detecteval.data.columns import Id
from detecteval.data.problems import Notice

_WHOLE_NUMBER = re.compile(r"(-?(?:0|[1-9][0-9]{0,99}))(?:\.0+)?")


class Key(NamedTuple):
    """How a file refers to an image or a class."""

    id: Id | None
    name: str | None = None

    def __str__(self) -> str:
        return str(self.id) if self.name is None else self.name


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Source:
    origin: str
    format: str
    images: Sequence[Key]
    lists_images: bool = False  # True: `images` holds the empty ones too
    sizes: Floats | None = None  # per image: width and height, NaN where unknown
    classes: Sequence[Key]
    indexed: bool = False  # True: class ids are positions in some list of names

    image: Indices
    label: Indices
    box: Floats
    layout: str = "xywh"  # or xyxy, cxcywh; with n appended, fractions of the image
    score: Floats | None = None
    area: Floats | None = None
    crowd: Flags | None = None
    difficult: Flags | None = None

    place: Callable[[int], str]  # a row's file and position, for messages
    faults: Mapping[int, str] = field(default_factory=dict)  # rows that could not be read, with cause and remedy
    notices: Sequence[Notice] = ()

    def keep(self, wanted: Flags) -> "Source":
        """Only the `wanted` rows, which keep their places. For use once the faults have been dealt with."""
        rows = np.flatnonzero(wanted)
        columns = take_rows(self, rows, "image", "label", "box", "score", "area", "crowd", "difficult")
        place = self.place
        return dataclasses.replace(self, **columns, place=lambda row: place(int(rows[row])), faults={})

    def noting(self, *notices: Notice) -> "Source":
        return dataclasses.replace(self, notices=[*self.notices, *notices])


def to_id(value: Any) -> Id | None:
    """7, 7.0 and "7" are one id; "007" stays text. None for what cannot be an id."""
    if type(value) is int:
        return value
    if isinstance(value, str):
        text = to_name(value)
        return int(whole[1]) if text and (whole := _WHOLE_NUMBER.fullmatch(text)) else text
    if isinstance(value, float | np.floating):
        return int(value) if float(value).is_integer() else None
    try:
        return None if isinstance(value, bool) else operator.index(value)
    except TypeError:
        return None


def to_name(value: Any) -> str | None:
    """Names compare without outer spaces and in one Unicode form, since macOS decomposes accents and Hangul."""
    if value is None:
        return None
    text = str(value).strip()
    if not text.isascii():
        text = unicodedata.normalize("NFC", text.encode("utf-8", "replace").decode())
    return text or None


def to_number(value: Any) -> float:
    """A number, or text that spells one. Raises ValueError for anything else."""
    if type(value) is float:
        return value
    if isinstance(value, bool) or (isinstance(value, str) and "_" in value):
        raise ValueError(value)
    try:
        return float(value)
    except (TypeError, OverflowError):
        raise ValueError(value) from None


def to_flag(value: Any) -> bool:
    """Yes or no as files spell them; blank is no. Raises ValueError for anything else."""
    word = "" if value is None else str(value).strip().lower()
    if word in ("1", "1.0", "true", "yes"):
        return True
    if word in ("", "0", "0.0", "false", "no"):
        return False
    raise ValueError(value)
