"""COCO JSON: a results list, or a document of images, categories and annotations."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Id
from detecteval.data.keys import Key, keys_of, to_id, to_name
from detecteval.data.problems import InputError, examples, quoted
from detecteval.formats.files.decoding import plain_suffix, read_text
from detecteval.formats.files.json_text import lines_as_list, parse_json_or_lines
from detecteval.formats.files.numbers import to_number
from detecteval.formats.readers.coco_records import RecordColumns, read_records, scan_records, shape_in_place_of_box
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Faults, Geometry
from detecteval.geometry.registry import geometry_named

_UNLISTED = -1
_LARGEST_EXACT_INTEGER = 2**53  # as a float


def read(given: Any, side: Side) -> Source:
    """`given` is a Path, or parsed JSON."""
    geometry = geometry_named(side.reading.geometry)
    if isinstance(given, Path):
        return _read_file(given, geometry, side.options["encoding"], scored=side.scored)
    return _read_parsed(given, side.name, geometry, scored=side.scored)


def _read_file(path: Path, geometry: Geometry, encoding: str | None, *, scored: bool) -> Source:
    origin = str(path)
    is_file = path.is_file()  # a pipe can be read only once
    scanned = scan_records(path, scored=scored, shape=geometry.record_key) if is_file else None
    if scanned is not None:
        return _source_of(*scanned, origin, geometry, scored=scored)

    text, warnings = read_text(path, encoding)
    is_new_to_the_scanner = not is_file or warnings or path.suffix == ".gz"
    lines: Sequence[int] | None = None
    if listed := lines_as_list(text):
        as_list, lines = listed
        scanned = scan_records(as_list, scored=scored, shape=geometry.record_key)
        if scanned is not None and scanned[1].image.size != len(lines):
            scanned = None
    elif is_new_to_the_scanner:
        scanned = scan_records(text.encode(), scored=scored, shape=geometry.record_key)
    if scanned is None:
        document, lines = parse_json_or_lines(text, origin, plain_suffix(path))
        if isinstance(document, Mapping) and "image_id" in document:
            document, lines = [document], [1]
        source = _read_parsed(document, origin, geometry, scored=scored)
    else:
        source = _source_of(*scanned, origin, geometry, scored=scored)
    if lines is not None:
        source = dataclasses.replace(source, place=lambda row: f"{origin}, line {lines[row]:,}")
    return source.with_warnings(*warnings)


def _read_parsed(document: Any, origin: str, geometry: Geometry, *, scored: bool) -> Source:
    records = document.get("annotations") if isinstance(document, Mapping) else document
    if not isinstance(records, list | tuple):
        content = f"the keys {examples(list(document))}" if isinstance(document, Mapping) else quoted(document)
        raise InputError(
            f'{origin}: found {content}, but no list of "annotations". '
            "Give a COCO document with images, categories and annotations, or a list of results."
        )
    if geometry.is_plain_box:
        geometry = shape_in_place_of_box(records) or geometry
    columns = read_records(records, scored=scored, shape=geometry.record_key)
    return _source_of(document, columns, origin, geometry, scored=scored)


def _source_of(document: Any, records: RecordColumns, origin: str, geometry: Geometry, *, scored: bool) -> Source:
    is_document = isinstance(document, Mapping)
    if not is_document and not scored:
        raise InputError(
            f"{origin}: this is a list, as results are, but the truth must be a document with images, categories "
            "and annotations. Give the truth first and the predictions second."
        )
    list_name = "annotations" if is_document else "record "
    source = Source(
        origin=origin,
        format="coco",
        images=records.images,
        classes=records.classes,
        image=records.image,
        label=records.label,
        box=records.box,
        score=records.score if scored else None,
        area=None if scored else records.area,
        crowd=None if scored else records.crowd,
        difficult=None if scored else records.difficult,
        place=lambda row: f"{origin}, {list_name}[{row}]",
        faults=records.faults,
    )
    if is_document:
        source = _with_listed_images(source, _section(document, "images", origin), scored=scored)
        source = _with_listed_classes(source, _section(document, "categories", origin), scored=scored)
    if geometry.is_plain_box:
        return source
    return with_shapes(source, records.shapes, geometry.name)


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
    image, faults = _look_up(source.images, source.image, images, "image_id", "images")
    return dataclasses.replace(
        source,
        images=images,
        lists_images=True,
        sizes=_sizes(entries),
        checked=checked,
        image=image,
        faults={**faults, **source.faults},
    )


def _with_listed_classes(source: Source, listed: Sequence[Any], *, scored: bool) -> Source:
    """With the document's own list in place of the classes that its records name."""
    if not listed:
        return source
    classes, entries = _catalogue(listed, "categories", "name", source.origin)
    frequencies = {key.id: str(entry.get("frequency", "")) for key, entry in zip(classes, entries, strict=True)}
    if scored:  # a detector may call a class that the list, often a copy of the truth's, lacks
        known = {None, *(key.id for key in classes)}
        unlisted = {key.id: key for key in source.classes if key.id not in known}
        classes += unlisted.values()
    label, faults = _look_up(source.classes, source.label, classes, "category_id", "categories")
    return dataclasses.replace(
        source, classes=classes, frequencies=frequencies, label=label, faults={**faults, **source.faults}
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
    """A shortcut for the usual list, of distinct whole ids and ASCII names. None for any other."""
    if not _are_all(dict, entries):
        return None
    ids = [entry.get("id") for entry in entries]
    names = [entry.get(name_field) for entry in entries]
    if not _are_all(int, ids) or len(set(ids)) < len(ids):
        return None
    if not _are_all(str, names) or not "".join(names).isascii():
        return None
    stripped = list(map(str.strip, names))
    return keys_of(ids, stripped) if all(stripped) else None


def _are_all(kind: type, values: Sequence[Any]) -> bool:
    return set(map(type, values)) == {kind}


def _sizes(entries: list[Mapping[str, Any]]) -> Floats:
    sides: list[Any] = [entry.get(field) for entry in entries for field in ("width", "height")]
    are_plain = _are_all(int, sides) and max(map(abs, sides)) < _LARGEST_EXACT_INTEGER
    if not are_plain:
        sides = [_number_or_nan(side) for side in sides]
    return np.array(sides, np.float64).reshape(-1, 2)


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
