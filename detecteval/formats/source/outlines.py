"""Outlines as files give them: the upright box around one, and whether that loses a rotation."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning, counted
from detecteval.formats.files.numbers import number_of
from detecteval.geometry.corners import corners_of_turned

_UPRIGHT_WITHIN = 0.001  # of a box's longer side, since files round their numbers


def corners_of(points: Sequence[Any]) -> list[float]:
    """The box around x, y pairs; NaN where they are not such."""
    array = np.array(pairs_of(points) or [(math.nan, math.nan)])
    return [*array.min(axis=0).tolist(), *array.max(axis=0).tolist()]


def pairs_of(points: Sequence[Any]) -> list[tuple[float, float]]:
    """None at all where one of them is no pair."""
    try:
        return [(number_of(x), number_of(y)) for x, y in points]
    except (TypeError, ValueError):
        return []


def is_turned(points: Sequence[Any]) -> bool:
    """Whether some of a rectangle's corners are not those of the upright box around it."""
    pairs = pairs_of(points)
    return bool(pairs) and bool(are_turned(np.array([pairs]))[0])


def are_turned(points: Floats) -> Flags:
    """`is_turned` of each rectangle, given as [rectangle, corner, x y]."""
    corners = np.ascontiguousarray(points.T)  # NumPy is slow along short rows
    low = corners.min(axis=1, keepdims=True)
    high = corners.max(axis=1, keepdims=True)
    with np.errstate(invalid="ignore", over="ignore"):
        slack = _UPRIGHT_WITHIN * (high - low).max(axis=0)
        return np.asarray((np.minimum(corners - low, high - corners) > slack).any(axis=(0, 1)))


def turned_points(x: float, y: float, width: float, height: float, radians: float) -> list[list[float]]:
    """The corners of a rectangle that is turned about its centre."""
    points: list[list[float]] = corners_of_turned(np.array([[x, y, width, height, radians]])).reshape(4, 2).tolist()
    return points


def warnings_of_turned(count: int, origin: str) -> list[CodedWarning]:
    if not count:
        return []
    message = (
        f"{origin} has {counted(count, 'rotated box')}. Each counts as the upright box around it, "
        "so the numbers are not those of an oriented scorer."
    )
    return [warning_codes.TURNED_BOXES.saying(message)]
