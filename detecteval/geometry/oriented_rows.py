"""Rows of five numbers or of eight as quadrilaterals, and the rows that make none."""

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Flags, Floats, ReadOnlyArrays
from detecteval.geometry.base import Faults
from detecteval.geometry.corners import boxes_around, crosses_itself, measure_turned
from detecteval.geometry.oriented_gaussians import gaussians_of
from detecteval.geometry.rows import rows_of_numbers, unusable_rows
from detecteval.kernels.pieces import in_pieces
from detecteval.kernels.twins.quadrilaterals import enclosed_areas

_TURNED = 5
_CORNERS = 8
_FORMS = "the centre's x and y, the width, the height and the angle in radians, or the x and y of four corners"
_GREATEST_ANGLE = 4 * math.pi


@dataclass(frozen=True, eq=False, repr=False)
class Quadrilaterals(ReadOnlyArrays):
    corners: Floats  # the x and y of each in turn
    area: Floats  # of a rectangle, its width times its height, which the corners have rounded
    box: Floats  # the upright one around it

    @classmethod
    def of_corners(cls, corners: Floats) -> "Quadrilaterals":
        return cls(corners, enclosed_areas(corners), boxes_around(corners))

    def __getitem__(self, rows: Any) -> "Quadrilaterals":
        return Quadrilaterals(self.corners[rows], self.area[rows], self.box[rows])

    @functools.cached_property
    def gaussians(self) -> Floats:
        return gaussians_of(self.corners)


def read_rows(values: Iterable[Any], count: int, *, scored: bool) -> tuple[Quadrilaterals, Faults]:
    if isinstance(values, np.ndarray) and values.shape[1:] in ((_TURNED,), (_CORNERS,), (4, 2)):
        return _of_one_form(values.reshape(count, math.prod(values.shape[1:])).astype(float, copy=False), scored)
    numbers, length, faults = rows_of_numbers(values, count, (_TURNED, _CORNERS), _FORMS)
    corners, area, box = np.empty((count, _CORNERS)), np.empty(count), np.empty((count, 4))
    for form, rows in ((_TURNED, np.flatnonzero(length == _TURNED)), (_CORNERS, np.flatnonzero(length != _TURNED))):
        part, of_part = _of_one_form(numbers[rows, :form], scored)
        corners[rows], area[rows], box[rows] = part.corners, part.area, part.box
        faults = {int(rows[at]): fault for at, fault in of_part.items()} | faults
    return Quadrilaterals(corners, area, box), faults


def _of_one_form(numbers: Floats, scored: bool) -> tuple[Quadrilaterals, Faults]:
    with np.errstate(over="ignore", invalid="ignore"):
        shapes, faults = _of_turned(numbers, scored) if numbers.shape[1] == _TURNED else _of_corners(numbers)
    if not all(in_pieces(lambda rows: limits.are_coordinates(numbers[rows]), len(numbers))):
        faults |= unusable_rows(numbers, "box")
    return shapes, faults


def _rows_where(test: Callable[[Floats], Flags], numbers: Floats) -> list[int]:
    def find(rows: slice) -> list[int]:
        with np.errstate(over="ignore", invalid="ignore"):
            return [rows.start + row for row in np.flatnonzero(test(numbers[rows])).tolist()]

    return [row for found in in_pieces(find, len(numbers)) for row in found]


def _of_turned(turned: Floats, scored: bool) -> tuple[Quadrilaterals, Faults]:
    """A prediction with a negative side overlaps nothing, as a plain one does. Its box keeps that side, to warn of."""
    corners, area, box = measure_turned(turned)
    negative = _rows_where(lambda rows: (rows[:, 2] < 0) | (rows[:, 3] < 0), turned)
    corners[negative] = np.tile(turned[negative, :2], 4)
    area[negative] = 0
    box[negative] = turned[negative, :4]
    faults = {
        row: f"the angle of {turned[row].tolist()} is over two whole turns, so it seems to be in degrees. Give radians."
        for row in _rows_where(lambda rows: np.abs(rows[:, 4]) > _GREATEST_ANGLE, turned)
    }
    for row in () if scored else negative:
        faults[row] = f"the true box {turned[row].tolist()} has a negative width or height. Give {_FORMS}."
    return Quadrilaterals(corners, area, box), faults


def _of_corners(corners: Floats) -> tuple[Quadrilaterals, Faults]:
    faults = {
        row: f"the quadrilateral {corners[row].tolist()} crosses itself. "
        "Give its corners in their order around it, in either direction."
        for row in _rows_where(crosses_itself, corners)
    }
    return Quadrilaterals.of_corners(corners.copy()), faults  # a training loop may fill its array again
