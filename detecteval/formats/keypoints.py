"""Keypoints as one array."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.data.problems import quoted


def gather_keypoints(values: Iterable[Any], count: int) -> tuple[Floats, Floats, dict[int, str]]:
    """[row, keypoint, x y visibility], the box around each row's points, and the rows that are broken."""
    points, faults = np.zeros((count, 0)), {}
    for row, value in enumerate(values):
        try:
            if not points.shape[1] and np.size(value) and np.size(value) % 3 == 0:
                points = np.zeros((count, np.size(value)))
            numbers = np.asarray(value, np.float64).ravel()
            if numbers.size != points.shape[1] or not numbers.size:
                raise ValueError
            points[row] = numbers
        except (TypeError, ValueError, OverflowError):
            wanted = f"{points.shape[1]} numbers, as in the others" if points.shape[1] else "numbers"
            faults[row] = f"keypoints is {quoted(value)}. Give {wanted}: x, y and visibility for each."
    for row in np.flatnonzero(~(np.abs(points) < 1e100).all(axis=1)).tolist():
        faults[row], points[row] = "a keypoint is NaN or infinite. Give finite numbers.", 0
    triples = points.reshape(count, points.shape[1] // 3, 3)
    if not triples.shape[1]:
        return triples, np.zeros((count, 4)), faults
    low = triples[..., :2].min(axis=1)
    return triples, np.hstack([low, triples[..., :2].max(axis=1) - low]), faults
