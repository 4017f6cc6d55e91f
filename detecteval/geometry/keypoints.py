"""Keypoints as one array."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats
from detecteval.data.keypoints import box_around
from detecteval.data.problems import quoted
from detecteval.geometry.base import Geometry
from detecteval.geometry.scanned import ScannedShapes


def gather_keypoints(values: Iterable[Any], count: int) -> tuple[Floats, Floats, dict[int, str]]:
    """[row, keypoint, x y visibility], the box around each row's points, and the rows that are broken."""
    faults: dict[int, str] = {}
    points = _in_one_piece(values, count)
    points = _row_by_row(values, count, faults) if points is None else points
    if not limits.are_coordinates(points):
        for row in np.flatnonzero(~(np.abs(points) < limits.COORDINATE).all(axis=1)).tolist():
            faults[row], points[row] = "a keypoint is NaN or infinite. Give finite numbers.", 0
    triples = points.reshape(count, points.shape[1] // 3, 3)
    return triples, box_around(triples), faults


def _in_one_piece(values: Iterable[Any], count: int) -> Floats | None:
    if not isinstance(values, ScannedShapes) or not count:
        return None
    lengths = values.columns.list_length
    alike = lengths.size == count and lengths[0] % 3 == 0 and (lengths == lengths[0]).all()
    return values.columns.numbers.reshape(count, -1) if alike else None


def _row_by_row(values: Iterable[Any], count: int, faults: dict[int, str]) -> Floats:
    rows, given = [], {}
    for row, value in enumerate(values):
        try:
            rows.append(np.asarray(value, np.float64).ravel())
        except (TypeError, ValueError, OverflowError):
            rows.append(np.empty(0))
        if not rows[-1].size or rows[-1].size % 3:
            given[row] = value
    lengths = Counter(numbers.size for row, numbers in enumerate(rows) if row not in given)
    usual = max(lengths, key=lambda length: (lengths[length], length), default=0)
    points = np.zeros((count, usual))
    for row, numbers in enumerate(rows):
        if numbers.size == usual > 0:
            points[row] = numbers
        else:
            wanted = f"{usual} numbers, as in the others" if usual else "numbers"
            faults[row] = (
                f"keypoints is {quoted(given.get(row, numbers.tolist()))}. Give {wanted}: x, y and visibility for each."
            )
    return points


class KeypointGeometry(Geometry):
    plural = "keypoints"
    similarity_name = "OKS"
