"""Boxes around keypoints, and how far predicted ones lie from true ones. Arrays are [row, keypoint, x y visibility]."""

import numpy as np

from detecteval.data.arrays import Floats, Indices

_VISIBILITY = 2


def keypoint_boxes(keypoints: Floats, labelled_only: bool) -> Floats:
    """The xywh box around each row's points; zeros where there is none."""
    counts = keypoints[..., _VISIBILITY:] > 0 if labelled_only else True
    low = keypoints[..., :2].min(axis=1, initial=np.inf, where=counts)
    high = keypoints[..., :2].max(axis=1, initial=-np.inf, where=counts)
    return np.where(low[:, :1] > high[:, :1], 0.0, np.hstack([low, high - low]))


def keypoint_errors(
    keypoints: Floats,
    true_keypoints: Floats,
    true_box: Floats,
    true_area: Floats,
    variances: Floats,
    predicted: Indices,
    objects: Indices,
) -> Floats:
    """By [pair, keypoint], the exponent of COCO's similarity, without its sign.

    For an object without labelled points, distances are to its tripled box.
    """
    points = keypoints[predicted, :, :2]
    true_points = true_keypoints[objects]
    offset = points - true_points[..., :2]
    unlabelled = ~(true_points[..., _VISIBILITY] > 0).any(axis=1)
    offset[unlabelled] = _outside_tripled(points[unlabelled], true_box[objects[unlabelled]])
    squared_distance = offset[..., 0] ** 2 + offset[..., 1] ** 2
    return np.asarray(squared_distance / variances / true_area[objects, None] / 2)


def _outside_tripled(points: Floats, box: Floats) -> Floats:
    corner = box[:, None, :2]
    sides = box[:, None, 2:]
    before = np.maximum(0, corner - sides - points)
    beyond = np.maximum(0, points - (corner + sides * 2))
    return np.asarray(before + beyond)
