"""Finding an image by its name, when the two sides spell paths differently."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from detecteval.data.keys import Key, stem_of, to_id

IMAGE_FOLDERS = ("images", "JPEGImages")
LABEL_FOLDER = "labels"
_FOLDERS_OF_KINDS = (*IMAGE_FOLDERS, LABEL_FOLDER)
_LONGEST_NUMBER = 100  # digits; Python refuses to convert much longer ones


class Closeness(NamedTuple):
    """How well two names agree. Of two of these, the greater is the better fit."""

    same_text: bool
    shared_parts: int  # the stem and the folders, from the inside out
    same_suffix: bool
    shared_places: int  # as `shared_parts`, but north/labels/a and north/images/a are one place


def path_parts(name: str) -> list[str]:
    """The stem, then the folders from the inside out."""
    stem = stem_of(name)
    if "/" not in stem and "\\" not in stem:
        return [stem]
    parts = [part for part in re.split(r"[/\\]", stem) if part != "."]
    return parts[::-1] or [stem]


def place_of(name: str) -> tuple[str, ...]:
    """What an image's path and its label's have in common."""
    stem, *folders = path_parts(name)
    return stem, *(folder for folder in folders if folder not in _FOLDERS_OF_KINDS)


def closeness(name: str, other: str) -> Closeness:
    return Closeness(
        same_text=name == other,
        shared_parts=_shared_start(path_parts(name), path_parts(other)),
        same_suffix=name.rpartition(".")[2] == other.rpartition(".")[2],
        shared_places=_shared_start(place_of(name), place_of(other)),
    )


def _shared_start(parts: Sequence[str], others: Sequence[str]) -> int:
    shared = 0
    for part, other in zip(parts, others, strict=False):
        if part != other:
            break
        shared += 1
    return shared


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
        fits = self._by_folder.get(tuple(path_parts(name)[:2]), fits)  # videos share the names of their frames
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
    def _by_folder(self) -> dict[tuple[str, ...], list[int]]:
        """By stem and innermost folder; images without a folder are left out."""
        images = defaultdict(list)
        for index, key in enumerate(self._keys):
            parts = path_parts(str(key))
            if len(parts) > 1:
                images[tuple(parts[:2])].append(index)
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
