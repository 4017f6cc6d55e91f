"""The IoU of quadrilaterals, which are rows of the x and y of each corner in turn.

An upright line meets each shape's edges in pairs that run in opposite directions. The length that two shapes share on
it is half the sum of the gaps between an edge of one and an edge of the other, each signed by the edges' directions.
So the shared area is a sum over 16 pairs of edges. Nothing is clipped, and no position or concave corner is special.
"""

import itertools

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices

# The sum is a few last bits off. Rounded to 12 decimals, an IoU that lies on a threshold is that threshold.
_DECIMALS = 1e12
_NEARLY = 0.999  # leaves room for rounding in the areas
_PAIRS_AT_ONCE = 2**14

_Edge = tuple[Floats, Floats, Floats, Floats]  # the x and y of its start, and of its end


def quadrilateral_iou(
    corners: Floats,
    area: Floats,
    true_corners: Floats,
    true_area: Floats,
    crowd: Flags,
    predicted: Indices,
    objects: Indices,
    least: float,
) -> Floats:
    """Of each pair of `predicted[i]` and `objects[i]`. A crowd's overlap is a share of the prediction alone.

    Where the areas alone show that it is under `least`, it is 0. Upright rectangles get plain boxes' IoU, to the bit.
    """
    iou = np.zeros(predicted.size)
    with np.errstate(all="ignore"):
        areas = area[predicted], true_area[objects]
        hopeful = np.flatnonzero(_ratio(np.minimum(*areas), *areas, crowd[objects]) >= _NEARLY * least)
        for start in range(0, hopeful.size, _PAIRS_AT_ONCE):
            pairs = hopeful[start : start + _PAIRS_AT_ONCE]
            rows = predicted[pairs]
            true_rows = objects[pairs]
            one = corners[rows]
            other = true_corners[true_rows]
            is_crowd = crowd[true_rows]
            of_boxes = _ratio(_shared_by_boxes(one, other), area[rows], true_area[true_rows], is_crowd)
            turned = _ratio(_shared(one, other), enclosed_areas(one), enclosed_areas(other), is_crowd)
            rounded = np.rint(np.minimum(turned, 1) * _DECIMALS) / _DECIMALS
            iou[pairs] = np.where(_is_upright(one) & _is_upright(other), of_boxes, rounded)
    return iou


def enclosed_areas(corners: Floats) -> Floats:
    """Half the cross product of the diagonals."""
    x0, y0, x1, y1, x2, y2, x3, y3 = corners.T
    return np.asarray(np.abs((x2 - x0) * (y3 - y1) - (y2 - y0) * (x3 - x1)) / 2)


def _ratio(shared: Floats, area: Floats, true_area: Floats, crowd: Flags) -> Floats:
    union = np.where(crowd, area, area + true_area - shared)
    return np.where((shared > 0) & (area > 0) & (true_area > 0) & (union > 0), shared / union, 0.0)


def _is_upright(corners: Floats) -> Flags:
    x0, y0, x1, y1, x2, y2, x3, y3 = corners.T
    starts_level = (y0 == y1) & (x1 == x2) & (y2 == y3) & (x3 == x0)
    starts_upright = (x0 == x1) & (y1 == y2) & (x2 == x3) & (y3 == y0)
    return np.asarray(starts_level | starts_upright)


def _shared_by_boxes(one: Floats, other: Floats) -> Floats:
    low = np.maximum(np.minimum(one[:, :2], one[:, 4:6]), np.minimum(other[:, :2], other[:, 4:6]))
    high = np.minimum(np.maximum(one[:, :2], one[:, 4:6]), np.maximum(other[:, :2], other[:, 4:6]))
    width, height = (high - low).clip(0).T
    return np.asarray(width * height)


def _shared(one: Floats, other: Floats) -> Floats:
    origin = np.tile(one[:, :2], 4)  # far from the image's own, the gaps would lose digits
    total = np.zeros(len(one))
    for edge, other_edge in itertools.product(_edges(one - origin), _edges(other - origin)):
        total += _signed_area_between(edge, other_edge)
    return np.abs(total) / 2


def _edges(corners: Floats) -> list[_Edge]:
    x = corners.T[0::2]
    y = corners.T[1::2]
    return [(x[start], y[start], x[(start + 1) % 4], y[(start + 1) % 4]) for start in range(4)]


def _signed_area_between(edge: _Edge, other: _Edge) -> Floats:
    """Over the stretch of x that both span; negative if they run in opposite directions."""
    left = np.maximum(np.minimum(edge[0], edge[2]), np.minimum(other[0], other[2]))
    right = np.minimum(np.maximum(edge[0], edge[2]), np.maximum(other[0], other[2]))
    left_gap = _height_at(edge, left) - _height_at(other, left)
    right_gap = _height_at(edge, right) - _height_at(other, right)
    both = np.abs(left_gap) + np.abs(right_gap)
    do_cross = left_gap * right_gap < 0
    twice_mean_gap = np.where(do_cross, (left_gap * left_gap + right_gap * right_gap) / both, both)
    area = (right - left) * twice_mean_gap / 2
    run_alike = (edge[0] < edge[2]) == (other[0] < other[2])
    return np.where(left < right, np.where(run_alike, area, -area), 0.0)


def _height_at(edge: _Edge, x: Floats) -> Floats:
    start_x, start_y, end_x, end_y = edge
    return start_y + (x - start_x) / (end_x - start_x) * (end_y - start_y)
