"""Which image of the truth a name or an id means."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from detecteval.data import warning_codes
from detecteval.data.keys import Key, bare_stem, stem_of, to_id
from detecteval.data.problems import CodedWarning, InputError, counted, examples

if TYPE_CHECKING:
    from detecteval.formats.source.image_paths import ImagePaths

ABSENT = -1


def tie_order(keys: Sequence[Key]) -> list[int]:
    """Images by id, or by name where there is none. Stems decide, so that every format gives the same order."""
    ids: list[Any] = [key.id for key in keys]
    if set(map(type, ids)) == {int}:
        return sorted(range(len(keys)), key=ids.__getitem__)
    return sorted(range(len(keys)), key=lambda index: _sort_key(keys[index]))


def _sort_key(key: Key) -> tuple[int, int, str]:
    """Whole ids come first, then ids of text, then names."""
    if isinstance(key.id, int):
        return 0, key.id, ""
    if key.id is not None:
        return 1, 0, key.id
    return 2, 0, stem_of(key.name or "")


def _id_is_own_stem(key: Key) -> bool:
    """Ultralytics writes the id 7 beside 0007.jpg, whatever ids the truth has."""
    return key.id == to_id(bare_stem(key).lstrip("0") or "0")


class ImageIndex:
    """Finds the images of one side among those of another."""

    def __init__(self, keys: Sequence[Key], origin: str) -> None:
        self._keys = keys
        self._origin = origin
        self._by_id: dict[object, int] = {key.id: index for index, key in enumerate(keys) if key.id is not None}
        self._has_names = any(key.name is not None for key in keys)

    @cached_property
    def _paths(self) -> "ImagePaths":
        from detecteval.formats.source.image_paths import ImagePaths

        return ImagePaths(self._keys)

    def find(self, keys: Sequence[Key], origin: str, *, own_ids: bool = False) -> tuple[list[int], list[CodedWarning]]:
        """The index of each key, or ABSENT. With `own_ids`, the keys' ids need not be the ones used here."""
        if all(key.name is None for key in keys):  # as is usual
            return self._find_ids(list(keys), origin)
        names_fit = self._has_names or self._ids_are_names(keys)
        goes_by_name = [key.name is not None and (names_fit or key.id is None) for key in keys]
        named = [key for key, by_name in zip(keys, goes_by_name, strict=True) if by_name]
        numbered = [key for key, by_name in zip(keys, goes_by_name, strict=True) if not by_name]

        of_named = self._find_names(named, origin)
        of_numbered, warnings = self._find_ids(numbered, origin)
        if not own_ids and self._has_names:
            warnings += self._disagreements(named, of_named, origin)

        next_index = {True: iter(of_named), False: iter(of_numbered)}
        return [next(next_index[by_name]) for by_name in goes_by_name], warnings

    def by_stem_numbers(self, keys: Sequence[Key]) -> list[int] | None:
        """Each id read as the digits of a file stem, if that finds exactly one image for every key."""
        indices = []
        for key in keys:
            fits = self._paths.numbered(key.id) if isinstance(key.id, int) else self._paths.fitting(str(key.id))
            if len(fits) != 1:
                return None
            indices += fits
        return indices

    def ambiguous_number_warnings(self, keys: Sequence[Key], origin: str) -> list[CodedWarning]:
        """For lists without boxes, where nothing else could show that bare numbers were meant as ids."""
        if not all(key.id is None and to_id(key.name) in self._by_id for key in keys):
            return []
        by_name, _ = self.find(keys, origin)
        odd = [key.name for key, index in zip(keys, by_name, strict=True) if index != self._by_id[to_id(key.name)]]
        if not odd:
            return []
        message = (
            f"The images of {origin} fit both the file names and the ids in {self._origin}, and {examples(odd)} mean "
            "other images by id. They were taken as file names. Write them with their suffix to make that certain."
        )
        return [warning_codes.IMAGE_NUMBERS_AMBIGUOUS.saying(message)]

    def _ids_are_names(self, keys: Sequence[Key]) -> bool:
        """A column called image_id often holds file names or stems."""
        named = [key for key in keys if key.name is not None]
        fitting_names = sum(bool(self._paths.fitting(str(key))) for key in named)
        fitting_ids = sum(key.id in self._by_id for key in named)
        return fitting_names > fitting_ids

    def _find_names(self, keys: list[Key], origin: str) -> list[int]:
        if not keys:
            return []
        indices = [self._only(self._paths.fitting(str(key)), key, origin) for key in keys]
        if max(indices) == ABSENT and all(key.id is None for key in keys):
            # A column called "image" may hold ids. Only all of them fitting shows that it does.
            as_ids = [self._by_id.get(to_id(key.name), ABSENT) for key in keys]
            if ABSENT not in as_ids:
                return as_ids
        return self._without_namesakes(keys, indices, origin)

    def _only(self, fits: list[int], key: Key, origin: str) -> int:
        """The one image among `fits`. An id may decide between several."""
        if len(fits) > 1 and key.id is not None:
            fits = [index for index in fits if self._keys[index].id == key.id] or fits
        if len(fits) > 1:
            candidates = [str(self._keys[index]) for index in fits]
            raise InputError(
                f"{origin}: the image {str(key)!r} could be any of {examples(candidates)} "
                f"in {self._origin}. Name it in full, with folder and suffix."
            )
        return fits[0] if fits else ABSENT

    def _without_namesakes(self, keys: list[Key], indices: list[int], origin: str) -> list[int]:
        """cam1/a.jpg and cam2/a.jpg are two images: only the closer one can be the image that both fit."""
        claims = defaultdict(list)
        for position, index in enumerate(indices):
            claims[index].append(position)
        for index, positions in claims.items():
            if index == ABSENT or len(positions) == 1:
                continue
            losers = self._farther_names({str(keys[position]) for position in positions}, index, origin)
            for position in positions:
                if str(keys[position]) in losers:
                    indices[position] = ABSENT
        return indices

    def _farther_names(self, names: set[str], index: int, origin: str) -> set[str]:
        """Of the `names` that all fit one image, those that fit less well than another. A bare stem fits any."""
        from detecteval.formats.source.image_paths import closeness, path_parts

        image = str(self._keys[index])
        agreement = {name: closeness(name, image) for name in names if name != path_parts(name)[0]}
        best = max(agreement.values(), default=None)
        closest = sorted(name for name in agreement if agreement[name] == best)
        if len(closest) > 1:
            raise InputError(
                f"{origin}: the images {examples(closest)} all fit {image!r} in {self._origin}. "
                "Name the images alike on both sides."
            )
        return agreement.keys() - closest

    def _find_ids(self, keys: list[Key], origin: str) -> tuple[list[int], list[CodedWarning]]:
        indices = [self._by_id.get(key.id, ABSENT) for key in keys]
        if ABSENT not in indices:
            return indices, []
        for position, key in enumerate(keys):
            if indices[position] == ABSENT:
                indices[position] = self._id_as_name(key, origin)
        if ABSENT not in indices or not self._by_id:
            return indices, []
        as_stems = self.by_stem_numbers(keys)
        if not as_stems:
            return indices, []
        stray = [key.id for key, index in zip(keys, indices, strict=True) if index == ABSENT]
        message = (
            f"{counted(len(stray), 'image id')} of {origin} ({examples(stray)}) are not ids in {self._origin}, but "
            "every id is the number in a file name there, so all were joined by file name. "
            "Add file_name to the records to make that certain."
        )
        return as_stems, [warning_codes.IMAGE_IDS_ARE_STEMS.saying(message)]

    def _id_as_name(self, key: Key, origin: str) -> int:
        """A whole number is not tried as a name where there are ids, since it could fit one by chance."""
        if self._by_id and not isinstance(key.id, str):
            return ABSENT
        fits = self._paths.fitting(str(key.id))
        if not fits and isinstance(key.id, int):
            fits = self._paths.numbered(key.id)
        return self._only(fits, Key(key.id), origin)

    def _id_points_elsewhere(self, key: Key, index: int) -> bool:
        if key.id not in self._by_id and _id_is_own_stem(key):  # it only repeats the name
            return False
        if not isinstance(key.id, str):
            return key.id is not None and self._keys[index].id not in (None, key.id)
        fits = [self._by_id[key.id]] if key.id in self._by_id else self._paths.fitting(key.id)
        return bool(fits) and index not in fits

    def _disagreements(self, keys: list[Key], indices: list[int], origin: str) -> list[CodedWarning]:
        odd = [
            key.name
            for key, index in zip(keys, indices, strict=True)
            if index != ABSENT and self._id_points_elsewhere(key, index)
        ]
        if not odd:
            return []
        message = (
            f"file_name and image_id disagree for {counted(len(odd), 'image')} of {origin} "
            f"({examples(odd)}); the file name was followed. If the ids are the right ones, "
            "drop file_name from the records."
        )
        return [warning_codes.IMAGE_NAME_AND_ID_DISAGREE.saying(message)]
