"""COCO JSON: a results list, or a document of images, categories and annotations."""

import dataclasses
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.files.decoding import read_bytes
from detecteval.formats.readers.coco_keys import may_have_telling_keys, other_keys
from detecteval.formats.readers.coco_lists import lists_beside, with_lists
from detecteval.formats.readers.coco_records import (
    RecordColumns,
    read_records,
    scan_records,
    shape_in_place_of_box,
    without_other_box,
)
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes, with_shapes_alone
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Geometry
from detecteval.geometry.registry import BOX_STAND_INS, geometry_named

_KEYS_OF_A_RESULT = 4  # image_id, category_id, bbox and score


def read_by_scanner(given: Path | bytes, origin: str, side: Side) -> Source | None:
    """None where the text must be parsed."""
    geometry = geometry_named(side.reading.geometry)
    if side.wanted_attributes or (geometry.is_few_numbers and side.stated_layout):
        return None
    needs_parsing = may_have_telling_keys(given, scored=side.scored, geometry=geometry)
    scanned = None if needs_parsing else _scan(given, geometry, side)
    if scanned is None:
        return None
    document, columns = scanned
    list_name = "annotations" if isinstance(document, Mapping) else None
    if list_name and side.scored and not columns.image.size:
        return None  # the results may be under another key
    source = _source_of(document, list_name, columns, origin, side)
    if geometry.is_few_numbers:
        return source if columns.shape_rows is None else with_shapes_alone(source, columns.shape_rows, geometry.name)
    return source if geometry.is_plain_box else with_shapes(source, columns.shapes, geometry.name)


def _scan(given: Path | bytes, geometry: Geometry, side: Side) -> tuple[Any, RecordColumns] | None:
    scanned = scan_records(given, scored=side.scored, shape=geometry.record_key)
    if not geometry.is_few_numbers:
        return scanned
    if scanned is None:
        return _scan_bare_results(given) if geometry.takes_boxes and side.scored else None
    _, columns = scanned
    return None if columns.shape_rows is None else scanned


def _scan_bare_results(given: Path | bytes) -> tuple[Any, RecordColumns] | None:
    """Only if no record has a further key, which might say more of its shape. Each key brings a colon."""
    scanned = scan_records(given, scored=True)
    if scanned is None:
        return None
    text = read_bytes(given) if isinstance(given, Path) else given
    return scanned if text.count(b":") == _KEYS_OF_A_RESULT * scanned[1].image.size else None


def read_parsed(document: Any, origin: str, side: Side) -> Source | None:
    """None if it is not COCO."""
    if side.scored and _is_coco(document, side):  # JSON Lines, of one line
        document = [document]
    list_name = _list_name(document, side) if isinstance(document, Mapping) else None
    records = document if list_name is None else document[list_name]
    if not _are_coco(records, side):
        return None
    if list_name not in (None, "annotations"):
        document = lists_beside(document)
    geometry = geometry_named(side.reading.geometry)
    if geometry.is_plain_box:
        geometry = shape_in_place_of_box(records) or geometry
    boxed = list(map(without_other_box, records)) if geometry.is_few_numbers else records
    columns = read_records(boxed, scored=side.scored, shape=geometry.record_key, needs_scores=side.needs_scores)
    source = _source_of(document, list_name, columns, origin, side)
    if not geometry.is_plain_box and not geometry.is_few_numbers:
        source = with_shapes(source, columns.shapes, geometry.name)
    source = dataclasses.replace(source, attributes=side.attributes_of(records, origin))
    keys = other_keys(records)
    source = _with_other_keys(source, boxed, keys, geometry, side) if keys else source
    return _with_stated_shapes(source, records, side) if geometry.is_few_numbers else source


def _with_stated_shapes(source: Source, records: Sequence[Any], side: Side) -> Source:
    from detecteval.formats.readers.json_fields import fields_of
    from detecteval.formats.readers.json_shapes import with_stated_shapes

    fields = [fields_of(record, scored=side.scored) if isinstance(record, dict | Mapping) else {} for record in records]
    return with_stated_shapes(source, fields, side)


def _with_other_keys(source: Source, records: Sequence[Any], keys: set[Any], geometry: Geometry, side: Side) -> Source:
    from detecteval.formats.readers import json_keys
    from detecteval.formats.readers.box_modes import with_box_modes

    records = [record if isinstance(record, dict | Mapping) else {} for record in records]
    if "bbox_mode" in keys:
        source = with_box_modes(source, [record.get("bbox_mode") if "bbox" in record else None for record in records])
    may_merge = not source.lists_images and json_keys.placing_keys(keys)
    of_images = (
        [(source.images[code], record) for code, record in zip(source.image, records, strict=True)] if may_merge else []
    )
    return source.with_warnings(
        *json_keys.unused_key_warnings(source, records, of_boxes=geometry.is_plain_box),
        *json_keys.warnings_of_rival_keys(keys, source.origin, scored=side.scored),
        *json_keys.warnings_of_merged_images(of_images, source.origin),
    )


def _list_name(document: Mapping[str, Any], side: Side) -> str | None:
    """The key of the records. Results may be wrapped under any, if there is only one such list."""
    if side.scored:
        lists = [key for key, value in document.items() if _are_coco(value, side) and value]
        if len(lists) == 1:
            return lists[0]
    return "annotations" if "annotations" in document else None


def _are_coco(records: Any, side: Side) -> bool:
    """One such record is enough: the others are then broken ones."""
    if not isinstance(records, list | tuple):
        return False
    return not records or any(_is_coco(record, side) for record in records)


def _is_coco(record: Any, side: Side) -> bool:
    if not isinstance(record, dict | Mapping) or (side.needs_scores and "score" not in record):
        return False
    has_image = "image_id" in record or (side.scored and "file_name" in record)
    has_class = "category_id" in record or (side.scored and "category_name" in record)
    if not has_image or not has_class:
        return False
    if "bbox" in record:
        return not isinstance(record["bbox"], Mapping) and not _are_rows(record["bbox"])
    return any(key in record for key in BOX_STAND_INS.values()) or _has_shape_without_box(record, side)


def _has_shape_without_box(record: Mapping[str, Any], side: Side) -> bool:
    """Its key is enough only where it holds a list: a dictionary's own keys are for the general reader."""
    geometry = geometry_named(side.reading.geometry)
    return geometry.is_few_numbers and not isinstance(record.get(geometry.record_key), Mapping | None)


def _are_rows(box: Any) -> bool:
    return isinstance(box, list) and bool(box) and isinstance(box[0], Sequence) and not isinstance(box[0], str)


def _source_of(document: Any, list_name: str | None, records: RecordColumns, origin: str, side: Side) -> Source:
    """Without a `list_name`, the document is the list."""
    scored = side.scored
    if list_name is None and not scored:
        raise InputError(
            f"{origin}: this is a list, as results are, but the truth must be a document with images, categories "
            "and annotations. Give the truth first and the predictions second."
        )
    title = "record " if list_name is None else list_name
    source = Source(
        origin=origin,
        format="coco",
        **records.for_source(scored=scored),
        place=lambda row: f"{origin}, {title}[{row}]",
    )
    if list_name is not None:
        source = with_lists(source, document, scored=scored)
        source = source.with_warnings(*_warnings_of_splits(document.get("images") or [], origin, side))
    return source


def _warnings_of_splits(images: Sequence[Any], origin: str, side: Side) -> list[CodedWarning]:
    if not images or images[0].keys().isdisjoint(("split", "subset")):  # spares the usual file the import
        return []
    from detecteval.formats.source.splits import warnings_of_pooled_records

    return warnings_of_pooled_records(images, origin, side)
