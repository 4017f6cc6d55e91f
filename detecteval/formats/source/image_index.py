"""Which image of the truth a name or an id means."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from detecteval.data import warning_codes
from detecteval.data.keys import Key, stem_of, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples

ABSENT = -1


def _parts(name: str) -> list[str]:
    """The stem, then the folders from the inside out."""
    stem = stem_of(name)
    return (
        [stem]
        if "/" not in stem and "\\" not in stem
        else [p for p in re.split(r"[/\\]", stem) if p != "."][::-1] or [stem]
    )


def tie_order(keys: Sequence[Key]) -> list[int]:
    """Images by id, or by name where there is none. Stems decide, so that every format gives the same order."""

    ids: list[Any] = [key.id for key in keys]
    if set(map(type, ids)) == {int}:
        return sorted(range(len(keys)), key=ids.__getitem__)

    def position(index: int) -> tuple[int, int, str]:
        identifier, name = keys[index]
        if isinstance(identifier, int):
            return 0, identifier, ""
        return (1, 0, identifier) if identifier is not None else (2, 0, stem_of(name or ""))

    return sorted(range(len(keys)), key=position)


class ImageIndex:
    """Finds the images of one side among those of another."""

    def __init__(self, keys: Sequence[Key], origin: str) -> None:
        self._keys, self._origin = keys, origin
        self._by_id: dict[object, int] = {key.id: index for index, key in enumerate(keys) if key.id is not None}
        self._named = any(key.name is not None for key in keys)

    @cached_property
    def _by_stem(self) -> dict[str, list[int]]:
        found = defaultdict(list)
        for index, key in enumerate(self._keys):
            found[_parts(str(key))[0]].append(index)
        return dict(found)

    @cached_property
    def _by_flattened_path(self) -> dict[str, list[int]]:
        """Ultralytics saves the predictions for cam1/a.jpg as cam1_a.txt."""
        found = defaultdict(list)
        for index, parts in enumerate(_parts(str(key)) for key in self._keys):
            for depth in range(2, len(parts) + 1):
                found["_".join(parts[:depth][::-1])].append(index)
        return dict(found)

    @cached_property
    def _by_whole_stem(self) -> dict[object, list[int]]:
        """A column of floats writes the image 7 as 7.0."""
        found: dict[object, list[int]] = defaultdict(list)
        for stem, indices in self._by_stem.items():
            found[to_id(stem)] += indices
        return dict(found)

    @cached_property
    def _by_stem_number(self) -> dict[int, list[int]]:
        """Ultralytics writes the stem 0007 as the id 7."""
        found: dict[int, list[int]] = defaultdict(list)
        for stem, indices in self._by_stem.items():
            if stem.isascii() and stem.isdigit() and len(stem) < 100:
                found[int(stem)] += indices
        return dict(found)

    def find(self, keys: Sequence[Key], origin: str, *, own_ids: bool = False) -> tuple[list[int], list[CodedWarning]]:
        """The index of each key, or ABSENT. With `own_ids`, the keys' ids need not be the ones used here."""
        names_fit = self._named or self._ids_are_names(keys)
        by_name = [key.name is not None and (names_fit or key.id is None) for key in keys]
        named = [key for key, flag in zip(keys, by_name, strict=True) if flag]
        from_names = self._find_names(named, origin) if named else []
        from_ids, warnings = self._find_ids([key for key, flag in zip(keys, by_name, strict=True) if not flag], origin)
        if not own_ids and self._named:
            warnings += self._disagreements(named, from_names, origin)
        names, ids = iter(from_names), iter(from_ids)
        return [next(names if flag else ids) for flag in by_name], warnings

    def _ids_are_names(self, keys: Sequence[Key]) -> bool:
        """A column called image_id often holds file names or stems."""
        named = [key for key in keys if key.name is not None]
        return sum(bool(self._fitting(str(key))) for key in named) > sum(key.id in self._by_id for key in named)

    def by_stem_numbers(self, keys: Sequence[Key]) -> list[int] | None:
        """Each id read as the digits of a file stem, if that finds exactly one image for every key."""
        found = []
        for key in keys:
            fits = self._by_stem_number.get(key.id, []) if isinstance(key.id, int) else self._fitting(str(key.id))
            if len(fits) != 1:
                return None
            found += fits
        return found

    def ambiguous_number_warnings(self, keys: Sequence[Key], origin: str) -> list[CodedWarning]:
        """For lists without boxes, where nothing else could show that bare numbers were meant as ids."""
        if not all(key.id is None and to_id(key.name) in self._by_id for key in keys):
            return []
        found = zip(keys, self.find(keys, origin)[0], strict=True)
        odd = [key.name for key, index in found if index != self._by_id[to_id(key.name)]]
        message = (
            f"The images of {origin} fit both the file names and the ids in {self._origin}, and {examples(odd)} mean "
            "other images by id. They were taken as file names. Write them with their suffix to make that certain."
        )
        return [warning_codes.IMAGE_NUMBERS_AMBIGUOUS.saying(message)] * bool(odd)

    def _find_names(self, keys: list[Key], origin: str) -> list[int]:
        found = [self._only(self._fitting(str(key)), key, origin) for key in keys]
        if max(found) == ABSENT and all(key.id is None for key in keys):
            # A column called "image" may hold ids. Only all of them fitting shows that it does.
            as_ids = [self._by_id.get(to_id(key.name), ABSENT) for key in keys]
            if ABSENT not in as_ids:
                return as_ids
        return self._without_namesakes(keys, found, origin)

    def _fitting(self, name: str) -> list[int]:
        """The images that share the longest tail of path with `name`."""
        parts = _parts(name)
        fits = self._by_stem.get(parts[0]) or self._by_flattened_path.get(parts[0], [])
        if not fits and isinstance(number := to_id(name), int):
            fits = self._by_whole_stem.get(number, [])
        if len(fits) < 2:
            return fits
        closeness = [self._closeness(name, index) for index in fits]
        closest = max(closeness)
        return [index for index, value in zip(fits, closeness, strict=True) if value == closest]

    def _closeness(self, name: str, index: int) -> tuple[bool, int, bool]:
        other = str(self._keys[index])
        pairs = list(zip(_parts(name), _parts(other), strict=False))
        shared = next((depth for depth, (a, b) in enumerate(pairs) if a != b), len(pairs))
        return name == other, shared, name.rpartition(".")[2] == other.rpartition(".")[2]

    def _only(self, fits: list[int], key: Key, origin: str) -> int:
        if len(fits) > 1:
            fits = [index for index in fits if key.id is not None and self._keys[index].id == key.id] or fits
        if len(fits) > 1:
            raise InputError(
                f"{origin}: the image {str(key)!r} could be any of {examples([str(self._keys[i]) for i in fits])} "
                f"in {self._origin}. Name it in full, with folder and suffix."
            )
        return fits[0] if fits else ABSENT

    def _without_namesakes(self, keys: list[Key], found: list[int], origin: str) -> list[int]:
        """cam1/a.jpg and cam2/a.jpg are two images: only the closer one can be the image found for both."""
        claims = defaultdict(list)
        for position, index in enumerate(found):
            claims[index].append(position)
        for index, positions in claims.items():
            if index == ABSENT or len(positions) == 1:
                continue
            names = {p: name for p in positions if (name := str(keys[p])) != _parts(name)[0]}  # bare stems fit any
            closeness = {p: self._closeness(name, index) for p, name in names.items()}
            closest = sorted({name for p, name in names.items() if closeness[p] == max(closeness.values())})
            if len(closest) > 1:
                raise InputError(
                    f"{origin}: the images {examples(closest)} all fit {str(self._keys[index])!r} in {self._origin}. "
                    "Name the images alike on both sides."
                )
            for position, name in names.items():
                if name != closest[0]:
                    found[position] = ABSENT
        return found

    def _find_ids(self, keys: list[Key], origin: str) -> tuple[list[int], list[CodedWarning]]:
        found = [self._by_id.get(key.id, ABSENT) for key in keys]
        if ABSENT not in found:
            return found, []
        for position, key in enumerate(keys):
            if found[position] == ABSENT and (isinstance(key.id, str) or not self._by_id):
                fits = self._fitting(str(key.id))
                if not fits and isinstance(key.id, int):
                    fits = self._by_stem_number.get(key.id, [])
                found[position] = self._only(fits, Key(key.id), origin)
        if ABSENT in found and self._by_id and (as_stems := self.by_stem_numbers(keys)):
            stray = [key.id for key, index in zip(keys, found, strict=True) if index == ABSENT]
            message = (
                f"{counted(len(stray), 'image id')} of {origin} ({examples(stray)}) are not ids in {self._origin}, but "
                "every id is the number in a file name there, so all were joined by file name. "
                "Add file_name to the records to make that certain."
            )
            return as_stems, [warning_codes.IMAGE_IDS_ARE_STEMS.saying(message)]
        return found, []

    def _points_elsewhere(self, key: Key, index: int) -> bool:
        if not isinstance(key.id, str):
            return key.id is not None and self._keys[index].id not in (None, key.id)
        fits = [self._by_id[key.id]] if key.id in self._by_id else self._fitting(key.id)
        return bool(fits) and index not in fits

    def _disagreements(self, keys: list[Key], found: list[int], origin: str) -> list[CodedWarning]:
        odd = [
            key
            for key, index in zip(keys, found, strict=True)
            if index != ABSENT and self._points_elsewhere(key, index)
        ]
        if not odd:
            return []
        message = (
            f"file_name and image_id disagree for {counted(len(odd), 'image')} of {origin} "
            f"({examples([key.name for key in odd])}); the file name was followed. If the ids are the right ones, "
            "drop file_name from the records."
        )
        return [warning_codes.IMAGE_NAME_AND_ID_DISAGREE.saying(message)]
