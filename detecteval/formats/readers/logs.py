"""Telling the logs in a folder from its predictions, where both may be JSON Lines."""

import json
from collections.abc import Collection
from pathlib import Path
from typing import Any

from detecteval.data.keys import has_image_suffix
from detecteval.formats.files.decoding import first_text, plain_suffix, read_text
from detecteval.formats.files.json_text import JSON_LINES_SUFFIXES
from detecteval.formats.readers.box_columns import WHOLE_BOX, find_box, role_of
from detecteval.formats.readers.box_sides import SHAPE_FIELDS
from detecteval.formats.readers.json_fields import BOX_KEYS, plain_names
from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import SHAPE_KEYS

_SHAPE_KEYS = (*BOX_KEYS, *plain_names(*SHAPE_FIELDS))


def logs_among(paths: Collection[Path]) -> set[Path]:
    """`paths` might all hold boxes. If none does, none is a log, so that its reader says what is wrong."""
    of_lines = [path for path in paths if plain_suffix(path) in JSON_LINES_SUFFIXES and path.is_file()]
    empty = {path for path in of_lines if not path.stat().st_size}
    logs = {path for path in of_lines if path not in empty and _is_log(path)}
    if len(logs) + len(empty) == len(paths):
        return logs if empty else set()
    # Beside its like, an empty file is what a detector leaves when it finds nothing.
    return logs | empty if len(logs) + len(empty) == len(of_lines) else logs


def _is_log(path: Path) -> bool:
    """Every line is sound and without boxes. The last of several may be cut short, as it is while a log is written."""
    whole_lines_of_start = first_text(path).split("\n")[:-1]
    if not all(map(_is_line_of_log, whole_lines_of_start)):  # spares a large part the rest
        return False
    text, _ = read_text(path, "latin-1")  # the keys that matter are ASCII
    *lines, last = text.split("\n")
    is_unfinished = any(map(str.strip, lines)) and not any(key in _SHAPE_KEYS for key in plain_names(*last.split('"')))
    return all(map(_is_line_of_log, lines)) and (is_unfinished or _is_line_of_log(last))


def _is_line_of_log(line: str) -> bool:
    if not line.strip():
        return True
    records: list[dict[str, Any]] = []

    def noted(record: dict[str, Any]) -> dict[str, Any]:
        records.append(record)
        return record

    try:
        value = json.loads(line, object_hook=noted)
    except (ValueError, RecursionError):
        return False
    return isinstance(value, dict) and not any(map(_is_of_detections, records))


def _is_of_detections(record: dict[str, Any]) -> bool:
    """A log has such keys as bbox and predictions too, but with a metric or a count under them."""
    roles = set(map(role_of, record))
    if find_box(roles) or ("image" in roles and roles & {"class", "score"}):
        return True
    has_shape = {"x", "y"} <= roles or any(isinstance(record.get(key), list) for key in SHAPE_KEYS.values())
    if has_shape and {"class", "score"} <= roles:
        return True
    return any(map(_holds_shapes, record, record.values()))


def _holds_shapes(key: str, value: Any) -> bool:
    if isinstance(value, list | str) and (header_key(key) in _SHAPE_KEYS or role_of(key) == WHOLE_BOX):
        return True
    return isinstance(value, list) and has_image_suffix(key)
