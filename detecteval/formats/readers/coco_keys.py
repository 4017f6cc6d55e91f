"""Finding out cheaply whether COCO records have keys beyond COCO's. Most have none, and need no more."""

import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from detecteval.geometry.base import Geometry

# With no other key than these, nothing need be looked up, or imported.
_OF_RECORDS = frozenset(
    "id image_id category_id file_name category_name bbox score area iscrowd difficult ignore "  # noqa: SIM905
    "segmentation keypoints num_keypoints".split()
)
_AROUND_RECORDS = frozenset(
    "info description url version year contributor date_created licenses name images license coco_url flickr_url "  # noqa: SIM905
    "height width date_captured annotations counts size categories supercategory".split()
)
_EXCERPTS = 16
_EXCERPT_BYTES = 8192
_OVERLAP_BYTES = 64  # so that no key of a small file is cut in two
_KEY = re.compile(rb'"([\w -]{1,40})"\s*:')
_NOTHING = rb"(?:0(?:\.0+)?|false|null|\[\s*0\s*,\s*0\s*\])\s*[,}]"
_IN_ATTRIBUTES = rb'"attributes"\s*:\s*\{[^{}]*'
_AS_COCO = rb"1\s*[,}]"  # the bbox_mode of x, y, width and height


def other_keys(records: Iterable[Any]) -> set[Any]:
    return set().union(*(record for record in records if isinstance(record, dict | Mapping))) - _OF_RECORDS


def may_have_telling_keys(given: Path | bytes, *, scored: bool, geometry: Geometry) -> bool:
    """For text that the scanner reads, which passes over other keys. If so, it must be parsed to be sure.

    A second pass would cost as much as the scan. So only where excerpts show a reason is the whole text searched.
    """
    of_boxes = geometry.is_plain_box
    try:
        seen = _keys_in(_excerpts(given))
        others = seen - _OF_RECORDS - _AROUND_RECORDS - {geometry.record_key}
        if not others:
            return False
        from detecteval.formats.readers import json_keys

        if geometry.is_few_numbers and _may_add_to_shapes(others, geometry, scored=scored):
            return True
        if json_keys.rival_keys(others, scored=scored) or ("images" not in seen and json_keys.placing_keys(others)):
            return True
        if not ("attributes" in others or "bbox_mode" in others or json_keys.bearing_keys(others, of_boxes=of_boxes)):
            return False
        text = given.read_bytes() if isinstance(given, Path) else given
    except OSError:
        return False  # the reader says what is wrong
    keys = _keys_in(text)
    usual_values = dict.fromkeys(json_keys.bearing_keys(keys, of_boxes=of_boxes), _NOTHING) | {"bbox_mode": _AS_COCO}
    return any(_has_other_value(text, key, usual) for key, usual in usual_values.items() if key in keys)


def _may_add_to_shapes(keys: set[str], geometry: Geometry, *, scored: bool) -> bool:
    from detecteval.formats.readers.json_shapes import adds_to_a_listed_shape

    return any(adds_to_a_listed_shape(key, geometry, scored=scored) for key in keys)


def _has_other_value(text: bytes, key: str, usual: bytes) -> bool:
    start = _IN_ATTRIBUTES if key in _OF_RECORDS else b""  # in the record itself, the scanner reads it
    return bool(re.search(rb'%s"%s"\s*:(?!\s*%s)' % (start, re.escape(key.encode()), usual), text))


def _keys_in(text: bytes) -> set[str]:
    return {key.decode() for key in set(_KEY.findall(text))}


def _excerpts(given: Path | bytes) -> bytes:
    """Evenly spread from the start to the end. They cover the whole of a small file."""
    with given.open("rb", buffering=0) if isinstance(given, Path) else io.BytesIO(given) as file:
        last_start = max(0, file.seek(0, io.SEEK_END) - _EXCERPT_BYTES)
        step = max(_EXCERPT_BYTES - _OVERLAP_BYTES, last_start // _EXCERPTS)
        excerpts = []
        for start in (*range(0, last_start, step), last_start):
            file.seek(start)
            excerpts.append(file.read(_EXCERPT_BYTES))
    return b"\n".join(excerpts)
