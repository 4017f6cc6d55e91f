"""COCO JSON: a results list, or a document of images, categories and annotations."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.keys import Key, keys_of, to_id, to_name
from detecteval.data.problems import CodedWarning, InputError, examples, quoted
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.json_text import parse_json
from detecteval.formats.files.numbers import to_number
from detecteval.formats.readers.coco_records import Records, read_records, scan_records, shape_in_place_of_box
from detecteval.formats.source.request import Side
from detecteval.formats.source.source import Source
from detecteval.geometry.registry import SHAPE_KEYS


def read(given: Any, side: Side) -> Source:
    """`given` is a Path, or parsed JSON."""
    geometry = side.reading.geometry
    if isinstance(given, Path):
        return read_coco_file(given, scored=side.scored, geometry=geometry, encoding=side.options["encoding"])
    return read_coco(given, side.name, scored=side.scored, geometry=geometry)


def read_coco_file(path: Path, *, scored: bool, geometry: str = "bbox", encoding: str | None = None) -> Source:
    warnings: list[CodedWarning] = []
    scanned = scan_records(path, scored=scored, shape=SHAPE_KEYS[geometry]) if path.is_file() else None
    if scanned is None:
        text, warnings = read_text(path, encoding)
        if not path.is_file() or warnings or path.suffix == ".gz":
            scanned = scan_records(text.encode(), scored=scored, shape=SHAPE_KEYS[geometry])
        if scanned is None:
            return read_coco(parse_json(text, str(path)), str(path), scored=scored, geometry=geometry).with_warnings(
                *warnings
            )
    return _assemble(*scanned, str(path), scored, geometry).with_warnings(*warnings)


def read_coco(document: Any, origin: str, *, scored: bool, geometry: str = "bbox") -> Source:
    records = document.get("annotations") if isinstance(document, Mapping) else document
    if not isinstance(records, list | tuple):
        found = f"the keys {examples(list(document))}" if isinstance(document, Mapping) else quoted(document)
        raise InputError(
            f'{origin}: found {found}, but no list of "annotations". '
            "Give a COCO document with images, categories and annotations, or a list of results."
        )
    geometry = shape_in_place_of_box(records) if geometry == "bbox" else geometry
    return _assemble(
        document, read_records(records, scored=scored, shape=SHAPE_KEYS[geometry]), origin, scored, geometry
    )


def _assemble(document: Any, records: Records, origin: str, scored: bool, geometry: str) -> Source:
    is_document = isinstance(document, Mapping)
    if not is_document and not scored:
        raise InputError(
            f"{origin}: this is a list, as results are, but the truth must be a document with images, categories "
            "and annotations. Give the truth first and the predictions second."
        )
    faults = dict(records.faults)
    images, image, sizes = records.images, records.image, None
    classes, label = records.classes, records.label
    checked, frequencies = None, {}
    if listed_images := is_document and _entries(document, "images", origin):
        images, entries = _catalogue(listed_images, "images", "file_name", origin)
        sizes = _sizes(entries)
        if not scored and "neg_category_ids" in entries[0]:
            from detecteval.formats.readers.lvis import checked_ids

            checked = checked_ids(entries, origin)
            urls = (to_name(str(entry.get("coco_url", "")).rpartition("/")[2]) for entry in entries)
            images = [Key(key.id, key.name or url) for key, url in zip(images, urls, strict=True)]
        image = _look_up(records.images, records.image, images, "image_id", "images", faults)
    if listed_classes := is_document and _entries(document, "categories", origin):
        classes, entries = _catalogue(listed_classes, "categories", "name", origin)
        frequencies = {key.id: str(entry.get("frequency", "")) for key, entry in zip(classes, entries, strict=True)}
        if scored:  # a detector may call a class that the list, often a copy of the truth's, lacks
            known = {None, *(key.id for key in classes)}
            classes += {key.id: key for key in records.classes if key.id not in known}.values()
        label = _look_up(records.classes, records.label, classes, "category_id", "categories", faults)
    source = Source(
        origin=origin,
        format="coco",
        images=images,
        lists_images=bool(listed_images),
        sizes=sizes,
        classes=classes,
        image=image,
        label=label,
        box=records.box,
        score=records.score if scored else None,
        area=None if scored else records.area,
        crowd=None if scored else records.crowd,
        difficult=None if scored else records.difficult,
        place=lambda row: f"{origin}, {'annotations' if is_document else 'record '}[{row}]",
        faults=faults,
        checked=checked,
        frequencies=frequencies,
    )
    if geometry == "bbox":
        return source
    from detecteval.formats.source.shapes import with_shapes

    return with_shapes(source, records.shapes, geometry)


def _entries(document: Mapping[str, Any], section: str, origin: str) -> Sequence[Any]:
    entries = document.get(section) or []
    if not isinstance(entries, list | tuple):
        raise InputError(f'{origin}: "{section}" is {quoted(entries)}. Give a list of objects, each with an id.')
    return entries


def _catalogue(
    entries: Sequence[Any], section: str, name_field: str, origin: str
) -> tuple[list[Key], list[Mapping[str, Any]]]:
    """The distinct entries of "images" or "categories"."""
    if set(map(type, entries)) == {dict}:  # the usual list, of distinct whole ids and plain names, needs no loop
        ids, names = ([entry.get(field) for entry in entries] for field in ("id", name_field))
        plain = set(map(type, ids)) == {int} and set(map(type, names)) == {str} and "".join(names).isascii()
        if plain and len(set(ids)) == len(ids) and all(names := list(map(str.strip, names))):
            return keys_of(ids, names), list(entries)
    keys: dict[Any, Key] = {}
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


def _sizes(entries: list[Mapping[str, Any]]) -> Floats:
    def side(value: Any) -> float:
        try:
            return to_number(value)
        except ValueError:
            return math.nan

    given: list[Any] = [entry.get(field) for entry in entries for field in ("width", "height")]
    plain = set(map(type, given)) == {int} and max(map(abs, given)) < 2**53
    return np.array(given if plain else [side(value) for value in given], np.float64).reshape(-1, 2)


def _look_up(
    used: list[Key], codes: Indices, listed: list[Key], field: str, section: str, faults: dict[int, str]
) -> Indices:
    """Codes into `listed`. Rows that point outside it are added to `faults`."""
    position = {key.id: index for index, key in enumerate(listed)}
    found = np.array([position.get(key.id, -1) for key in used], np.int32)[codes]
    for row in np.flatnonzero(found < 0).tolist():
        message = f'{field} {used[codes[row]].id!r} is not listed under "{section}". List it there, or mend the id.'
        faults.setdefault(row, message)
    return found
