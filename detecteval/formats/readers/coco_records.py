"""COCO annotations and results as columns: by the scanner where it can, otherwise record by record."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices
from detecteval.data.keys import Key, keys_of, to_id, to_name
from detecteval.data.problems import quoted
from detecteval.data.spelling import spell
from detecteval.formats.files.numbers import number_of, to_flag, to_number
from detecteval.formats.source.object_ids import ids_of_records, scanned_ids
from detecteval.geometry.base import Faults, Geometry
from detecteval.geometry.registry import BOX_STAND_INS, SOLID_BOXES, TURNED_BOXES, geometry_named
from detecteval.kernels import scan

Details = tuple[float, bool, bool]  # score or area, crowd and difficult
_NO_BOX = (math.nan,) * 4
_NO_DETAILS = (math.nan, False, False)
_NOBODY = Key(None)
_LISTS = (list, tuple, np.ndarray)

# The general reader makes one row of numbers for each record. These are its columns.
_IMAGE = 0
_LABEL = 1
_BOX = slice(2, 6)
_SCORE_OR_AREA = 6
_CROWD = 7
_DIFFICULT = 8
_ROW_LENGTH = 9


class RecordColumns(NamedTuple):
    images: list[Key]
    classes: list[Key]
    image: Indices
    label: Indices
    box: Floats
    score: Floats  # empty for the truth
    area: Floats  # this, the flags and the ids are empty for predictions
    crowd: Flags
    difficult: Flags
    ids: Array
    faults: Faults
    shapes: Iterable[Any] = ()  # each record's value under the key `shape`
    shape_rows: Floats | None = None  # the same, where the scanner found flat lists of one length

    def for_source(self, *, scored: bool) -> dict[str, Any]:
        """The columns that a Source of that side has."""
        details = ("score",) if scored else ("area", "crowd", "difficult", "ids")
        names = ("images", "classes", "image", "label", "box", "faults", *details)
        return {name: getattr(self, name) for name in names}


class _Fault(Exception):
    """One record cannot be read."""


def scan_records(
    source: Path | bytes, *, scored: bool, shape: str = "", block_size: int = scan.BLOCK_SIZE
) -> tuple[Any, RecordColumns] | None:
    """The document around the records, and the records; None where the general reader must decide."""
    scanned = scan.scan_coco(source, scored=scored, shape=shape, block_size=block_size)
    if scanned is None:
        return None
    try:
        document = json.loads(scanned.rest.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    in_place_of_records = document if isinstance(document, list) else document.get("annotations")
    if in_place_of_records != scan.SCANNED:
        return None
    images = _parse_keys(scanned.images)
    classes = _parse_keys(scanned.classes)
    if images is None or classes is None:
        return None
    records = RecordColumns(
        images=images,
        classes=classes,
        image=scanned.image,
        label=scanned.label,
        box=scanned.box,
        score=scanned.score,
        area=scanned.area,
        crowd=scanned.crowd,
        difficult=scanned.difficult,
        ids=scanned_ids(scanned),
        faults={},
    )
    if shape:
        from detecteval.geometry.scanned import ScannedShapes

        shapes = ScannedShapes(scanned.shapes, shape)
        records = records._replace(shapes=shapes, shape_rows=shapes.as_rows())
    return document, records


def _parse_keys(texts: list[bytes]) -> list[Key] | None:
    """Each text is the JSON of an id, or of an id, a comma and a name. None if an id cannot be one."""
    if not texts:
        return []
    if b"".join(texts).isdigit():
        return keys_of(map(int, texts), [None] * len(texts))
    keys = []
    for identifier, *name in json.loads(b"[[" + b"],[".join(texts) + b"]]"):
        keys.append(Key(to_id(identifier), to_name(name[0]) if name else None))
    return None if any(key.id is None for key in keys) else keys


def read_records(
    records: Sequence[Any], *, scored: bool, shape: str = "", named: bool = False, needs_scores: bool = True
) -> RecordColumns:
    """Results may give names beside or in place of ids; so may any records that are `named`."""
    images: dict[Key, int] = {}
    classes: dict[Key, int] = {}
    rows = []
    faults = {}
    details = _true_details
    if scored:
        details = _score if needs_scores else _score_if_any
    for row, record in enumerate(records):
        try:
            image, label, numbers = _read_record(record, details, shape, scored or named)
        except _Fault as fault:
            faults[row] = str(fault)
            image = label = _NOBODY
            numbers = _NO_BOX + _NO_DETAILS
        image_code = images.setdefault(image, len(images))
        class_code = classes.setdefault(label, len(classes))
        rows.append((image_code, class_code, *numbers))
    table = np.array(rows, np.float64).reshape(-1, _ROW_LENGTH)
    prediction_rows = table if scored else table[:0]
    true_rows = table[:0] if scored else table
    return RecordColumns(
        images=list(images),
        classes=list(classes),
        image=table[:, _IMAGE].astype(np.int32),
        label=table[:, _LABEL].astype(np.int32),
        box=table[:, _BOX].copy(),
        score=prediction_rows[:, _SCORE_OR_AREA].copy(),
        area=true_rows[:, _SCORE_OR_AREA].copy(),
        crowd=true_rows[:, _CROWD] > 0,
        difficult=true_rows[:, _DIFFICULT] > 0,
        ids=ids_of_records([] if scored else records),
        faults=faults,
        shapes=(record.get(shape) if isinstance(record, Mapping) else None for record in records),
    )


def _read_record(
    record: Any, details: Callable[[Mapping[str, Any]], Details], shape: str, named: bool
) -> tuple[Key, Key, tuple[float, ...]]:
    """Its image, its class, and the numbers of its box and details."""
    if not isinstance(record, dict | Mapping):  # a plain dict is recognised much faster
        raise _Fault(f'{quoted(record)} is not an object. Write each record as {{"image_id": ...}}.')
    image = _key(record, "image_id", "file_name" if named else "")
    label = _key(record, "category_id", "category_name" if named else "")
    box = _NO_BOX if shape and not _has_box(record) else _box(record)
    return image, label, box + details(record)


def _key(record: Mapping[str, Any], id_field: str, name_field: str) -> Key:
    given = record.get(id_field)
    key = Key(to_id(given), to_name(record.get(name_field)) if name_field else None)
    if key.id is None and given is not None:
        raise _Fault(f"{id_field} is {quoted(given)}. Give a whole number or text.")
    if key == _NOBODY:
        raise _Fault(f"{id_field} is missing. Add it to every record.")
    return key


def _has_box(record: Mapping[str, Any]) -> bool:
    box = record.get("bbox")
    if isinstance(box, np.ndarray) and isinstance(record.get("area"), np.uint32) and "segmentation" in record:
        return False  # pycocotools' loadRes put both there, and goes on measuring the result by its mask
    if isinstance(box, list):
        return bool(box)
    return box is not None


def is_plain_box(numbers: Any) -> bool:
    return len(numbers) == 4 and not isinstance(numbers[0], _LISTS)


def without_other_box(record: Any) -> Any:
    """For shapes that may stand under the key of a plain box. Then it is not theirs to read as one."""
    box = record.get("bbox") if isinstance(record, dict | Mapping) else None
    if not isinstance(box, _LISTS) or is_plain_box(box):
        return record
    rest = dict(record)
    del rest["bbox"]
    return rest


def shape_in_place_of_box(records: Sequence[Any]) -> Geometry | None:
    """The geometry that the records have if they come without boxes."""
    first = records[0] if records else None
    if not isinstance(first, Mapping) or _has_box(first):
        return None
    for name, record_key in BOX_STAND_INS.items():
        if record_key in first:
            return geometry_named(name)
    return None


def _box(record: Mapping[str, Any]) -> tuple[float, ...]:
    given = record.get("bbox")
    if given is None:
        raise _Fault("bbox is missing. Add [x, y, width, height].")
    try:
        if len(given) == 4 and not isinstance(given, str | dict):
            return tuple(map(to_number, given))
    except (TypeError, ValueError):
        pass
    remedy = "Give four numbers: [x, y, width, height]."
    if isinstance(given, list) and len(given) > 4:
        remedy += (
            f" An angle needs {spell('iou_type', TURNED_BOXES)}, a depth {spell('iou_type', SOLID_BOXES)}, "
            "and a score a key of its own."
        )
    raise _Fault(f"bbox is {quoted(given)}. {remedy}")


def _score(record: Mapping[str, Any]) -> Details:
    if record.get("score") is None:
        raise _Fault(f"score is missing. Give a confidence to rank by or, if there is none, {spell('unscored', True)}.")
    return _finite(record, "score"), False, False


def _score_if_any(record: Mapping[str, Any]) -> Details:
    return number_of(record.get("score")), False, False


def _true_details(record: Mapping[str, Any]) -> Details:
    area = math.nan if record.get("area") is None else _finite(record, "area")
    return area, _flag(record, "iscrowd"), _flag(record, "difficult") | _flag(record, "ignore")


def _finite(record: Mapping[str, Any], field: str) -> float:
    try:
        number = to_number(record[field])
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise _Fault(f"{field} is {quoted(record[field])}. Give a finite number.")
    return number


def _flag(record: Mapping[str, Any], field: str) -> bool:
    try:
        return field in record and to_flag(record[field])
    except ValueError:
        raise _Fault(f"{field} is {quoted(record[field])}. Give 0 or 1.") from None
