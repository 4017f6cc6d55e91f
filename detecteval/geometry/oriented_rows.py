"""Rows of five numbers or of eight as quadrilaterals, and the rows that make none."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats
from detecteval.geometry.base import Faults
from detecteval.geometry.corners import boxes_around, corners_of_turned, crosses_itself
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.rows import rows_of_numbers, unusable_rows
from detecteval.kernels.pieces import in_pieces
from detecteval.kernels.twins.quadrilaterals import enclosed_areas

_TURNED = 5
_CORNERS = 8
_FORMS = "the centre's x and y, the width, the height and the angle in radians, or the x and y of four corners"
_GREATEST_ANGLE = 4 * math.pi


class Measured(NamedTuple):
    corners: Floats
    area: Floats
    box: Floats

    @classmethod
    def blank(cls, count: int) -> "Measured":
        return cls(np.empty((count, _CORNERS)), np.empty(count), np.empty((count, 4)))

    def put(self, rows: Any, part: "Measured") -> None:
        for column, values in zip(self, part, strict=True):
            column[rows] = values


def read_rows(values: Iterable[Any], count: int, *, scored: bool) -> tuple[Measured, Faults]:
    if isinstance(values, np.ndarray) and values.shape[1:] in ((_TURNED,), (_CORNERS,), (4, 2)):
        return _of_one_form(values.reshape(count, math.prod(values.shape[1:])).astype(float, copy=False), scored)
    numbers, length, faults = rows_of_numbers(values, count, (_TURNED, _CORNERS), _FORMS)
    measured = Measured.blank(count)
    for form, rows in ((_TURNED, np.flatnonzero(length == _TURNED)), (_CORNERS, np.flatnonzero(length != _TURNED))):
        part, of_part = _of_one_form(numbers[rows, :form], scored)
        measured.put(rows, part)
        faults = {int(rows[at]): fault for at, fault in of_part.items()} | faults
    return measured, faults


def _of_one_form(numbers: Floats, scored: bool) -> tuple[Measured, Faults]:
    measured = Measured.blank(len(numbers))

    def fill(rows: slice) -> Faults:
        piece = numbers[rows]
        with np.errstate(over="ignore", invalid="ignore"):
            part, faults = _of_turned(piece, scored) if piece.shape[1] == _TURNED else _of_corners(piece)
        measured.put(rows, part)
        if not limits.are_coordinates(piece):
            faults |= unusable_rows(piece, "box")
        return {rows.start + row: fault for row, fault in faults.items()}

    return measured, {row: fault for faults in in_pieces(fill, len(numbers)) for row, fault in faults.items()}


def _of_turned(given: Floats, scored: bool) -> tuple[Measured, Faults]:
    """A prediction with a negative side overlaps nothing, as a plain one does. Its box keeps that side, to warn of."""
    turned = np.array(given, order="F")
    negative = np.flatnonzero((turned[:, 2] < 0) | (turned[:, 3] < 0))
    turned[negative, 2:4] = 0
    corners = corners_of_turned(turned)
    box = boxes_around(corners)
    box[negative, 2:] = given[negative, 2:4]
    faults = {
        row: f"the angle of {given[row].tolist()} is over two whole turns, so it seems to be in degrees. Give radians."
        for row in np.flatnonzero(np.abs(turned[:, 4]) > _GREATEST_ANGLE).tolist()
    }
    for row in () if scored else negative.tolist():
        faults[row] = f"the true box {given[row].tolist()} has a negative width or height. Give {_FORMS}."
    return Measured(corners, box_areas(turned), box), faults


def _of_corners(corners: Floats) -> tuple[Measured, Faults]:
    faults = {
        row: f"the quadrilateral {corners[row].tolist()} crosses itself. "
        "Give its corners in their order around it, in either direction."
        for row in np.flatnonzero(crosses_itself(corners)).tolist()
    }
    return Measured(corners, enclosed_areas(corners), boxes_around(corners)), faults
