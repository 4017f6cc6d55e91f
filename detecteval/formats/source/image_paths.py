"""Finding an image by its name, when the two sides spell paths differently."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from detecteval.data.keys import Key, stem_of, to_id

_LONGEST_NUMBER = 100  # digits; Python refuses to convert much longer ones


class Closeness(NamedTuple):
    """How well two names agree. Of two of these, the greater is the better fit."""

    same_text: bool
    shared_parts: int  # the stem and the folders, from the inside out
    same_suffix: bool


def path_parts(name: str) -> list[str]:
    """The stem, then the folders from the inside out."""
    stem = stem_of(name)
    if "/" not in stem and "\\" not in stem:
        return [stem]
    parts = [part for part in re.split(r"[/\\]", stem) if part != "."]
    return parts[::-1] or [stem]


def closeness(name: str, other: str) -> Closeness:
    shared = 0
    for part, other_part in zip(path_parts(name), path_parts(other), strict=False):
        if part != other_part:
            break
        shared += 1
    return Closeness(name == other, shared, name.rpartition(".")[2] == other.rpartition(".")[2])


class ImagePaths:
    """The names of one side's images. Each table is built when it is first needed."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self._keys = keys

    def fitting(self, name: str) -> list[int]:
        """The images that share the longest tail of path with `name`."""
        stem = path_parts(name)[0]
        fits = self._by_stem.get(stem) or self._by_flattened_path.get(stem, [])
        if not fits and isinstance(number := to_id(name), int):
            fits = self._by_stem_as_id.get(number, [])
        if len(fits) < 2:
            return fits
        agreement = {index: closeness(name, str(self._keys[index])) for index in fits}
        closest = max(agreement.values())
        return [index for index in fits if agreement[index] == closest]

    def numbered(self, number: int) -> list[int]:
        """The images whose stem is this number. Ultralytics writes the stem 0007 as the id 7."""
        return self._by_stem_number.get(number, [])

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        images = defaultdict(list)
        for index, key in enumerate(self._keys):
            images[path_parts(str(key))[0]].append(index)
        return dict(images)

    @cached_property
    def _by_flattened_path(self) -> dict[str, list[int]]:
        """Ultralytics saves the predictions for cam1/a.jpg as cam1_a.txt."""
        images = defaultdict(list)
        for index, key in enumerate(self._keys):
            parts = path_parts(str(key))
            for depth in range(2, len(parts) + 1):
                images["_".join(reversed(parts[:depth]))].append(index)
        return dict(images)

    @cached_property
    def _by_stem_as_id(self) -> dict[object, list[int]]:
        """A column of floats writes the image 7 as 7.0."""
        images: dict[object, list[int]] = defaultdict(list)
        for stem, indices in self._by_stem.items():
            images[to_id(stem)] += indices
        return dict(images)

    @cached_property
    def _by_stem_number(self) -> dict[int, list[int]]:
        images: dict[int, list[int]] = defaultdict(list)
        for stem, indices in self._by_stem.items():
            if stem.isascii() and stem.isdigit() and len(stem) < _LONGEST_NUMBER:
                images[int(stem)] += indices
        return dict(images)
