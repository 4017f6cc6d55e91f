"""What one JSON record says of a shape that is a few numbers, wherever in the record it stands."""

import functools
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from detecteval.data.arrays import as_floats
from detecteval.data.problems import examples, quoted
from detecteval.formats.files.numbers import number_of
from detecteval.formats.readers.box_columns import measured_role_of
from detecteval.formats.readers.box_sides import side_marks
from detecteval.formats.readers.json_fields import BOX_KEYS, Fields, box_of, fields_of, is_nested, plain_value
from detecteval.formats.tables.shape_titles import measure_of
from detecteval.geometry.layouts import to_xywh
from detecteval.geometry.registry import POINTS, SHAPE_KEYS, SOLID_BOXES, TURNED_BOXES

TURNED_KEY = SHAPE_KEYS[TURNED_BOXES]
SOLID_KEYS = (SHAPE_KEYS[SOLID_BOXES], "bbox3d")
POINT_KEYS = (SHAPE_KEYS[POINTS], "center", "centre", "centroid", "position")
_TURNED_KEYS = (TURNED_KEY, "rbox")
_HOLDERS = frozenset((*BOX_KEYS, *_TURNED_KEYS, *SOLID_KEYS, *POINT_KEYS))  # may be dictionaries of measures


class Unclear(Exception):
    """A record's shape cannot be read. The message has cause and remedy."""


class Measures:
    """`box` is the record's plain one as x, y, width and height, or NaN. `layout` is how it was written."""

    def __init__(self, fields: Fields, box: list[float], layout: str, *, scored: bool) -> None:
        self.box = box
        self.has_turned_dictionary = False
        self.fields = _without_marks(fields, scored=scored)
        for name in sorted(_HOLDERS.intersection(self.fields)):
            if isinstance(self.fields[name], Mapping):
                inner = fields_of(self.fields[name], scored=scored)
                self.fields = self.fields | inner
                self.has_turned_dictionary |= name in _TURNED_KEYS
                if name in _TURNED_KEYS or name in SOLID_KEYS:
                    self.box, layout = _sure_box(inner, scored=scored)
        self.layout = layout if self.has_box else ""
        attributes = fields.get("attributes")
        self._values = self.fields
        if isinstance(attributes, Mapping):
            self._values = fields_of(attributes, scored=scored) | self.fields
        self._names = _names_by_role(tuple(self._values))
        self._read: list[str] = []

    @property
    def has_box(self) -> bool:
        return not math.isnan(self.box[0])

    def listed(self, *names: str) -> tuple[str, list[float]] | None:
        """The first of these keys that holds a list, and its numbers."""
        for name in names:
            value = self.fields.get(name)
            if value is None or isinstance(value, Mapping):
                continue
            numbers = flat_numbers(value)
            if numbers is None:
                raise Unclear(f"{name} is {quoted(value)}. Give a list of numbers.")
            if numbers:
                return name, numbers
        return None

    def has(self, *roles: str) -> bool:
        return all(role in self._names and self._values[self._names[role]] is not None for role in roles)

    def name_of(self, role: str) -> str:
        return self._names[role]

    def number(self, role: str) -> float:
        name = self._names[role]
        number = number_of(plain_value(self._values[name]))
        if not math.isfinite(number):
            raise Unclear(f"{name} is {quoted(self._values[name])}. Give a finite number.")
        self._read.append(name)
        return number

    def refuse_mixed_units(self) -> None:
        """Of the numbers that were read."""
        if _have_several_units(tuple(self._read)):
            raise Unclear(f"{examples(self._read)} are in different units. Convert them to one.")


def _sure_box(fields: Fields, *, scored: bool) -> tuple[list[float], str]:
    """Of the dictionary of a turned or solid box. There, a bare x and y are as often the centre as a corner."""
    box = box_of(fields, scored=scored)
    if box is None or box.is_list or box.layout not in ("xyxy", "cxcywh"):
        return [math.nan] * 4, ""
    return to_xywh(np.array([list(map(number_of, box.numbers))]), box.layout)[0].tolist(), box.layout


def flat_numbers(value: Any) -> list[float] | None:
    """From a list of numbers or of pairs, or of dictionaries of x and y."""
    value = plain_value(value)
    if not is_nested(value):
        return None
    try:
        if value and isinstance(value[0], Mapping):
            value = [(corner["x"], corner["y"]) for corner in value]
    except (TypeError, LookupError):
        return None
    numbers = as_floats(value)
    return None if numbers is None else numbers.ravel().tolist()


def _without_marks(fields: Fields, *, scored: bool) -> Fields:
    """A shape that is marked as this side's, as pred_obb is, comes before an unmarked one."""
    marked = marked_names(scored=scored)
    return fields | {marked[name]: fields[name] for name in fields if name in marked}


@functools.cache
def marked_names(*, scored: bool) -> dict[str, str]:
    """The plain name of each."""
    names = (*_TURNED_KEYS, *SOLID_KEYS, *POINT_KEYS)
    return {form: name for name in names for mark in side_marks(scored=scored) for form in (mark + name, name + mark)}


@functools.lru_cache(maxsize=256)
def _names_by_role(names: Iterable[str]) -> dict[str, str]:
    return {role: name for name in names if (role := measured_role_of(name))}


@functools.lru_cache(maxsize=256)
def _have_several_units(names: Iterable[str]) -> bool:
    return len({measure_of(name).unit for name in names} - {None}) > 1
