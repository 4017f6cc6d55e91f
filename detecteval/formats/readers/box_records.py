"""The boxes that one cell holds: a list of numbers, a dictionary, a list of those, or a string of words."""

import re
from typing import NamedTuple

from detecteval.formats.files.numbers import is_missing
from detecteval.formats.readers.box_columns import BOX_MODE, ONE_BOX, WHOLE_BOX, fields_in_title, role_of, singular
from detecteval.formats.readers.box_keys import POLYGON, is_coordinate
from detecteval.formats.readers.json_fields import Box, Fields, box_of, fields_of, flags_of
from detecteval.formats.tables.literals import Literal, is_literal, parse_literal

Record = list[str] | dict[str, str]  # the fields of one box

_NO_BOX = ("no_box", "none")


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


class CellReader(NamedTuple):
    """Reads the cells of one column. A dictionary means what it would as a record of JSON."""

    title: str
    scored: bool
    by_key: bool  # otherwise the user has named the fields, by their positions

    def content(self, cell: str) -> Content:
        if is_missing(cell) or cell.lower() in _NO_BOX:
            return Content([], [])
        if not is_literal(cell):
            if self.title in ONE_BOX:  # a single box however many the numbers are, since eight may be a polygon
                return Content([re.split(r"[\s,;]+", cell)], [])
            return Content([], re.sub(r"[;|]|, ", " ", cell).split())
        try:
            return self._content_of_literal(parse_literal(cell))
        except ValueError:
            return _UNREADABLE

    def _content_of_literal(self, value: Literal) -> Content:
        if isinstance(value, str):
            raise ValueError(value)
        if self.title == POLYGON and value:
            value = {POLYGON: value}
        if isinstance(value, dict):
            fields = fields_of(value, scored=self.scored)
            value = _transposed(fields) if _has_lists_of_boxes(fields) else [value]
        if not any(isinstance(item, str) for item in value):
            return Content([self._record(item) for item in value], [], is_list=True)
        is_blank = len(value) == 1 and is_missing(str(value[0]))
        return Content([] if is_blank else [self._record(value)], [])

    def _record(self, value: Literal) -> Record:
        if isinstance(value, dict):
            return self._by_title(value) if self.by_key else _values(value)
        if not all(isinstance(item, str) for item in value):
            raise ValueError(value)
        return list(map(str, value))

    def _by_title(self, value: dict[str, Literal]) -> dict[str, str]:
        """With the box and the flags under the titles that a table would have for them."""
        fields = fields_of(value, scored=self.scored)
        words = {name: item for name, item in fields.items() if isinstance(item, str)}
        box = box_of(fields, scored=self.scored, under=self.title)
        if box is None:
            return words
        replaced = ("crowd", "difficult") if box.is_list else ("crowd", "difficult", BOX_MODE)
        others = {name: word for name, word in words.items() if not (is_coordinate(name) or role_of(name) in replaced)}
        return {name: str(item) for name, item in (others | _columns_of(box) | flags_of(fields)).items()}


def _columns_of(box: Box) -> Fields:
    if box.outline is None:
        roles = fields_in_title(box.layout)
        if len(box.numbers) != len(roles):  # the table then refuses the row, and shows the list
            return dict.fromkeys(roles, f"[{', '.join(map(str, box.numbers))}]")
        return dict(zip(roles, box.numbers, strict=True))
    points = enumerate(box.outline, 1)
    return {f"{axis}{number}": item for number, point in points for axis, item in zip("xy", point, strict=True)}


def _has_lists_of_boxes(fields: Fields) -> bool:
    boxes = (item for name, item in fields.items() if role_of(name) == WHOLE_BOX and name != POLYGON)
    return any(isinstance(item, list) and all(isinstance(box, list) for box in item) for item in boxes)


def _transposed(fields: Fields) -> list[Literal]:
    """From a list for each key, as Hugging Face's data sets have them, to a dictionary for each box."""
    columns = {singular(name): items for name, items in fields.items() if isinstance(items, list)}
    modes = {name: item for name, item in fields.items() if role_of(name) == BOX_MODE}
    return [modes | dict(zip(columns, items, strict=True)) for items in zip(*columns.values(), strict=True)]


def _values(value: dict[str, Literal]) -> list[str]:
    """A box inside the dictionary gives its own values to it."""
    values = []
    for key, item in value.items():
        if isinstance(item, str):
            values.append(item)
        elif role_of(key) == WHOLE_BOX:
            values += _values(item) if isinstance(item, dict) else map(str, item)
    return values
