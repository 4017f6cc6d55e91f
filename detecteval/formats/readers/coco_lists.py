"""The lists of images and of categories in a COCO document, to which its records refer by id."""

import contextlib
import dataclasses
import math
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Id
from detecteval.data.keys import Key, keys_of, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, counted, examples, quoted
from detecteval.formats.files.numbers import to_number
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Faults

_UNLISTED = -1
# Parts of the keys that tell two images of one file name apart, as the frames of two videos or the tiles of a slide.
_WHEREABOUTS = "width|height|path|folder|dir|url|vid|seq|frame|cam|slice|page|tile|crop|offset|patient|study|series"


def with_lists(source: Source, document: Mapping[str, Any], *, scored: bool) -> Source:
    source = _with_listed_images(source, _section(document, "images", source.origin), scored=scored)
    return _with_listed_classes(source, _section(document, "categories", source.origin), scored=scored)


def lists_beside(wrapper: Mapping[str, Any]) -> dict[str, Any]:
    """Outside a COCO document, these keys may hold anything, such as a count. Only lists with ids are COCO's."""
    lists = {section: wrapper.get(section) for section in ("images", "categories")}
    return {
        section: entries
        for section, entries in lists.items()
        if isinstance(entries, list) and all(isinstance(entry, Mapping) and "id" in entry for entry in entries)
    }


def _section(document: Mapping[str, Any], section: str, origin: str) -> Sequence[Any]:
    entries = document.get(section) or []
    if not isinstance(entries, list | tuple):
        raise InputError(f'{origin}: "{section}" is {quoted(entries)}. Give a list of objects, each with an id.')
    return entries


def _with_listed_images(source: Source, listed: Sequence[Any], *, scored: bool) -> Source:
    """With the document's own list in place of the images that its records name."""
    if not listed:
        return source
    images, entries = _catalogue(listed, "images", "file_name", source.origin)
    checked = None
    if not scored and "neg_category_ids" in entries[0]:
        from detecteval.formats.readers import lvis

        checked = lvis.checked_ids(entries, source.origin)
        images = lvis.named_by_url(images, entries)
    repeated = [] if scored else _warnings_of_repeated_files(images, entries, source.origin)
    image, faults = _look_up(source.images, source.image, images, "image_id", "images")
    return dataclasses.replace(
        source,
        images=images,
        lists_images=True,
        sizes=_sizes(entries),
        checked=checked,
        image=image,
        faults={**faults, **source.faults},
        warnings=[*source.warnings, *repeated],
    )


def _warnings_of_repeated_files(images: list[Key], entries: list[Mapping[str, Any]], origin: str) -> list[CodedWarning]:
    names = [key.name for key in images]
    if not any(names) or len(set(names)) == len(names):
        return []
    files = Counter((name, _whereabouts(entry)) for name, entry in zip(names, entries, strict=True) if name)
    repeated = [name for (name, _), uses in files.items() if uses > 1]
    is_placeholder = len(files) == 1 and len(names) > 2
    if not repeated or is_placeholder:
        return []
    message = (
        f"{origin} lists {counted(len(repeated), 'file')} more than once, under several ids ({examples(repeated)}). "
        "Each id counts as an image, so objects are missed where the detector answered for only one. "
        "Keep one id for each file, or if they are different files, name them with their folders."
    )
    return [warning_codes.IMAGE_FILES_REPEATED.saying(message)]


def _whereabouts(entry: Mapping[str, Any]) -> str:
    return str(sorted((str(key), str(value)) for key, value in entry.items() if re.search(_WHEREABOUTS, str(key))))


def _with_listed_classes(source: Source, listed: Sequence[Any], *, scored: bool) -> Source:
    """With the document's own list in place of the classes that its records name."""
    if not listed:
        return source
    classes, entries = _catalogue(listed, "categories", "name", source.origin)
    frequencies = {key.id: str(entry.get("frequency", "")) for key, entry in zip(classes, entries, strict=True)}
    parents = {key.id: to_name(entry.get("supercategory")) or "" for key, entry in zip(classes, entries, strict=True)}
    if scored:  # a detector may call a class that the list, often a copy of the truth's, lacks
        known = {None, *(key.id for key in classes)}
        unlisted = {key.id: key for key in source.classes if key.id not in known}
        classes += unlisted.values()
    label, faults = _look_up(source.classes, source.label, classes, "category_id", "categories")
    return dataclasses.replace(
        source,
        classes=classes,
        frequencies=frequencies,
        parents=parents,
        label=label,
        faults={**faults, **source.faults},
    )


def _catalogue(
    entries: Sequence[Any], section: str, name_field: str, origin: str
) -> tuple[list[Key], list[Mapping[str, Any]]]:
    """The keys of the distinct entries of "images" or "categories", and those entries."""
    plain_keys = _plain_keys(entries, name_field)
    if plain_keys is not None:
        return plain_keys, list(entries)
    keys: dict[Id, Key] = {}
    distinct = []
    for position, entry in enumerate(entries):
        identifier = to_id(entry.get("id")) if isinstance(entry, dict | Mapping) else None
        if identifier is None:
            raise InputError(
                f"{origin}, {section}[{position}]: {quoted(entry)} has no usable id. Give a whole number or text."
            )
        key = Key(identifier, to_name(entry.get(name_field)))
        if identifier not in keys:
            keys[identifier] = key
            distinct.append(entry)
        elif keys[identifier] != key:
            raise InputError(
                f"{origin}, {section}[{position}]: id {identifier!r} stands for both {keys[identifier].name!r} "
                f"and {key.name!r}. Give each its own id."
            )
    return list(keys.values()), distinct


def _plain_keys(entries: Sequence[Any], name_field: str) -> list[Key] | None:
    """A shortcut for the usual list, of distinct whole ids with ASCII names or with none. None for any other."""
    if not _are_all(dict, entries):
        return None
    ids = [entry.get("id") for entry in entries]
    names = [entry.get(name_field) for entry in entries]
    if not _are_all(int, ids) or len(set(ids)) < len(ids):
        return None
    if _are_all(type(None), names):
        return keys_of(ids, names)
    if not _are_all(str, names) or not "".join(names).isascii():
        return None
    stripped = list(map(str.strip, names))
    return keys_of(ids, stripped) if all(stripped) else None


def _are_all(kind: type, values: Sequence[Any]) -> bool:
    return set(map(type, values)) == {kind}


def _sizes(entries: list[Mapping[str, Any]]) -> Floats:
    widths = _sides([entry.get("width") for entry in entries])
    heights = _sides([entry.get("height") for entry in entries])
    return np.column_stack([widths, heights])


def _sides(given: list[Any]) -> Floats:
    with contextlib.suppress(OverflowError):
        if _are_all(int, given):
            return np.array(given, np.int64).astype(np.float64)
    return np.array([_number_or_nan(side) for side in given], np.float64)


def _number_or_nan(value: Any) -> float:
    try:
        return to_number(value)
    except ValueError:
        return math.nan


def _look_up(
    used: Sequence[Key], codes: Indices, listed: Sequence[Key], field: str, section: str
) -> tuple[Indices, Faults]:
    """`codes` into `used` as codes into `listed`, and the rows that point outside it."""
    position = {key.id: index for index, key in enumerate(listed)}
    new_codes = np.array([position.get(key.id, _UNLISTED) for key in used], np.int32)[codes]
    faults = {}
    for row in np.flatnonzero(new_codes == _UNLISTED).tolist():
        identifier = used[codes[row]].id
        faults[row] = f'{field} {identifier!r} is not listed under "{section}". List it there, or mend the id.'
    return new_codes, faults
