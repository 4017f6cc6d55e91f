"""COCO annotations and results as columns: by the scanner where it can, otherwise record by record."""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.keys import Key, keys_of, to_id, to_name
from detecteval.data.problems import quoted
from detecteval.formats.files.numbers import to_flag, to_number
from detecteval.kernels import scan

_NO_BOX = (math.nan,) * 4
_NOBODY = Key(None)


class Records(NamedTuple):
    images: list[Key]
    classes: list[Key]
    image: Indices
    label: Indices
    box: Floats
    score: Floats  # empty for the truth
    area: Floats  # this and the flags are empty for predictions
    crowd: Flags
    difficult: Flags
    faults: dict[int, str]
    shapes: Iterable[Any] = ()  # each record's value under the key `shape`


class _Fault(Exception):
    """One record cannot be read."""


def scan_records(
    source: Path | bytes, *, scored: bool, shape: str = "", block_size: int = scan.BLOCK_SIZE
) -> tuple[Any, Records] | None:
    """The document around the records, and the records; None where the general reader must decide."""
    found = scan.scan_coco(source, scored=scored, shape=shape, block_size=block_size)
    if found is None:
        return None
    try:
        document = json.loads(found.rest.decode("utf-8-sig"))
    except (ValueError, RecursionError):
        return None
    if (document if isinstance(document, list) else document.get("annotations")) != scan.SCANNED:
        return None
    images, classes = _parse_keys(found.images), _parse_keys(found.classes)
    if any(key.id is None for key in images + classes):
        return None
    if not shape:
        return document, Records(images, classes, *found[3:-1], {})
    from detecteval.geometry.scanned import ScannedShapes

    return document, Records(images, classes, *found[3:-1], {}, ScannedShapes(found.shapes, shape == "keypoints"))


def _parse_keys(texts: list[bytes]) -> list[Key]:
    if b"".join(texts).isdigit():
        return keys_of(map(int, texts), [None] * len(texts))
    parts = json.loads(b"[[" + b"],[".join(texts) + b"]]") if texts else []
    return [Key(to_id(part[0]), to_name(part[1]) if len(part) > 1 else None) for part in parts]


def read_records(records: Sequence[Any], *, scored: bool, shape: str = "") -> Records:
    images: dict[Key, int] = {}
    classes: dict[Key, int] = {}
    rows, faults = [], {}
    for row, record in enumerate(records):
        try:
            if not isinstance(record, dict | Mapping):
                raise _Fault(f'{quoted(record)} is not an object. Write each record as {{"image_id": ...}}.')
            image = _key(record, "image_id", "file_name" if scored else "")
            label = _key(record, "category_id", "category_name" if scored else "")
            values = (*(_NO_BOX if shape and not _has_box(record) else _box(record)), *_details(record, scored))
        except _Fault as fault:
            faults[row], image, label, values = str(fault), _NOBODY, _NOBODY, (*_NO_BOX, math.nan, False, False)
        rows.append((images.setdefault(image, len(images)), classes.setdefault(label, len(classes)), *values))
    table = np.array(rows, np.float64).reshape(-1, 9)
    image_code, label_code = table[:, :2].T.astype(np.int32, order="C")
    score, details = (table[:, 6], table[:0]) if scored else (table[:0, 6], table)
    shapes = (record.get(shape) if isinstance(record, Mapping) else None for record in records)
    flags = (details[:, 7] > 0, details[:, 8] > 0)
    columns = (table[:, 2:6].copy(), score.copy(), details[:, 6].copy(), *flags)
    return Records(list(images), list(classes), image_code, label_code, *columns, faults, shapes)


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
    return box is not None and not (isinstance(box, list) and not box)


def shape_in_place_of_box(records: Sequence[Any]) -> str:
    """The geometry that the records have if they come without boxes."""
    if records and isinstance(first := records[0], Mapping) and not _has_box(first):
        return "segm" if "segmentation" in first else "keypoints" if "keypoints" in first else "bbox"
    return "bbox"


def _box(record: Mapping[str, Any]) -> tuple[float, ...]:
    given = record.get("bbox")
    if given is None:
        raise _Fault("bbox is missing. Add [x, y, width, height].")
    try:
        if len(given) == 4 and not isinstance(given, str | dict):
            return tuple(map(to_number, given))
    except (TypeError, ValueError):
        pass
    raise _Fault(f"bbox is {quoted(given)}. Give four numbers: [x, y, width, height].")


def _details(record: Mapping[str, Any], scored: bool) -> tuple[float, bool, bool]:
    """Score or area, crowd and difficult."""
    if scored:
        if record.get("score") is None:
            raise _Fault("score is missing. Predictions need a confidence to be ranked by.")
        return _finite(record, "score"), False, False
    area = math.nan if record.get("area") is None else _finite(record, "area")
    return area, _flag(record, "iscrowd"), _flag(record, "difficult") | _flag(record, "ignore")


def _finite(record: Mapping[str, Any], field: str) -> float:
    try:
        if math.isfinite(number := to_number(record[field])):
            return number
    except ValueError:
        pass
    raise _Fault(f"{field} is {quoted(record[field])}. Give a finite number.")


def _flag(record: Mapping[str, Any], field: str) -> bool:
    try:
        return field in record and to_flag(record[field])
    except ValueError:
        raise _Fault(f"{field} is {quoted(record[field])}. Give 0 or 1.") from None
