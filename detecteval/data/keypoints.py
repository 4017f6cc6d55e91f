"""Keypoints are one array: [row, keypoint, x y visibility]."""

import numpy as np

from detecteval.data.arrays import Floats

_ROWS_AT_ONCE = 1024


def box_around(keypoints: Floats) -> Floats:
    """Of all of each row's points, visible or not."""
    box = np.zeros((len(keypoints), 4))
    for start in range(0, len(keypoints) if keypoints.size else 0, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        points = keypoints[rows, :, :2].T.copy()  # NumPy reduces long rows several times faster than short ones
        low = points.min(axis=1)
        box[rows, :2], box[rows, 2:] = low.T, (points.max(axis=1) - low).T
    return box
