"""Keypoints are one array: [row, keypoint, x y visibility]."""

import numpy as np

from detecteval.data.arrays import Floats

_ROWS_AT_ONCE = 1024


def box_around(keypoints: Floats, *, labelled_only: bool = False) -> Floats:
    """Zeros where there is no point. COCO puts a true object's unlabelled ones at the origin."""
    box = np.zeros((len(keypoints), 4))
    for start in range(0, len(keypoints) if keypoints.size else 0, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        points = keypoints[rows, :, :2].T.copy()  # NumPy reduces long rows several times faster than short ones
        if labelled_only:
            points[:, keypoints[rows, :, 2].T <= 0] = np.nan
        low = np.fmin.reduce(points, axis=1)
        box[rows, :2], box[rows, 2:] = low.T, (np.fmax.reduce(points, axis=1) - low).T
    return np.nan_to_num(box) if labelled_only else box
