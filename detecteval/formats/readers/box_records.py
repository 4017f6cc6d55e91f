"""The boxes that one cell holds: a list of numbers, a dictionary, a list of those, or a string of words."""

import re
from typing import NamedTuple

from detecteval.formats.files.numbers import is_missing
from detecteval.formats.readers.box_columns import ONE_BOX, WHOLE_BOX, role_of
from detecteval.formats.tables.literals import Literal, is_literal, parse_literal
from detecteval.formats.tables.table import header_key

Record = list[str] | dict[str, str]  # the fields of one box

_NO_BOX = ("no_box", "none")
_SHORT_KEYS = {"width": "w", "height": "h"}  # beside the cell, these are the image's


class Content(NamedTuple):
    """Either `records` or `words`, which only the number of fields in a box can cut into records."""

    records: list[Record]
    words: list[str]
    is_list: bool = False  # of boxes, so that lists in the cells beside it have an item for each

    def cut(self, width: int) -> list[Record]:
        if not self.words:
            return self.records
        return [self.words[start : start + width] for start in range(0, len(self.words), width)]


_UNREADABLE = Content([[]], [])  # a record without fields fits no box


def content_of(cell: str, *, one_box: bool) -> Content:
    """With `one_box`, bare numbers are a single box however many they are, since eight may be a polygon."""
    if is_missing(cell) or cell.lower() in _NO_BOX:
        return Content([], [])
    if not is_literal(cell):
        if one_box:
            return Content([re.split(r"[\s,;]+", cell)], [])
        return Content([], re.sub(r"[;|]|, ", " ", cell).split())
    try:
        return _content_of_literal(parse_literal(cell))
    except ValueError:
        return _UNREADABLE


def _content_of_literal(value: Literal) -> Content:
    if isinstance(value, dict):
        value = _transposed(value) if _has_lists_of_boxes(value) else [value]
    if isinstance(value, str):
        raise ValueError(value)
    if not any(isinstance(item, str) for item in value):
        return Content([_record(item) for item in value], [], is_list=True)
    is_blank = len(value) == 1 and is_missing(str(value[0]))
    return Content([] if is_blank else [_record(value)], [])


def _has_lists_of_boxes(value: dict[str, Literal]) -> bool:
    boxes = (item for key, item in value.items() if role_of(key) == WHOLE_BOX)
    return any(isinstance(item, list) and all(isinstance(box, list) for box in item) for item in boxes)


def _transposed(lists: dict[str, Literal]) -> list[Literal]:
    """From a list for each key, as Hugging Face's data sets have them, to a dictionary for each box."""
    columns = {key: items for key, items in lists.items() if isinstance(items, list)}
    return [dict(zip(columns, items, strict=True)) for items in zip(*columns.values(), strict=True)]


def _record(value: Literal) -> Record:
    if isinstance(value, dict):
        return _fields(value)
    if not all(isinstance(item, str) for item in value):
        raise ValueError(value)
    return list(map(str, value))


def _fields(value: dict[str, Literal]) -> dict[str, str]:
    """A box inside the dictionary gives its own fields to it."""
    fields = {}
    for key, item in value.items():
        if isinstance(item, str):
            fields[_SHORT_KEYS.get(key.lower(), key)] = item
        elif role_of(key) == WHOLE_BOX and isinstance(item, dict):
            fields |= _fields(item)
        elif header_key(key) in ONE_BOX:
            fields |= zip("xywh", _record(item), strict=True)
    return fields
