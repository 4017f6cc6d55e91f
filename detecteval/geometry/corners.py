"""Quadrilaterals as rows of eight numbers: the x and y of each corner in turn."""

import numpy as np

from detecteval.data.arrays import Flags, Floats

_STRAIGHT = 1e-3  # a turn under this share of the squared extent is what rounding makes of a straight line


def corners_of_turned(rows: Floats) -> Floats:
    """From the centre's x and y, the width, the height and the angle in radians, which is clockwise on screen."""
    centre_x, centre_y, width, height, angle = rows.T
    corners = np.empty((8, len(rows)))
    with np.errstate(over="ignore", invalid="ignore"):
        cosine = np.cos(angle)
        sine = np.sin(angle)
        axes = ((centre_x, width * cosine, -height * sine), (centre_y, width * sine, height * cosine))
        for axis, (centre, along, across) in enumerate(axes):
            # Going on from the first corner rounds as an upright box's x + width does.
            first = centre - (along + across) / 2
            second = first + along
            corners[axis::2] = first, second, second + across, first + across
    return corners.T


def corners_of_boxes(xywh: Floats) -> Floats:
    left, top, width, height = xywh.T
    right = left + width
    bottom = top + height
    return np.column_stack([left, top, right, top, right, bottom, left, bottom])


def boxes_around(corners: Floats) -> Floats:
    """As x, y, width and height."""
    box = np.empty((len(corners), 4))
    for axis in (0, 1):
        first, second, third, fourth = corners.T[axis::2]
        low = np.minimum(np.minimum(first, second), np.minimum(third, fourth))
        high = np.maximum(np.maximum(first, second), np.maximum(third, fourth))
        box[:, axis] = low
        box[:, axis + 2] = high - low
    return box


def crosses_itself(corners: Floats) -> Flags:
    """Such a quadrilateral turns twice each way. A convex one turns one way, and a concave one once the other."""
    x = corners[:, 0::2]
    y = corners[:, 1::2]
    across = np.roll(x, -1, axis=1) - x
    down = np.roll(y, -1, axis=1) - y
    turn = across * np.roll(down, -1, axis=1) - down * np.roll(across, -1, axis=1)
    least = _STRAIGHT * (across**2 + down**2).max(axis=1, keepdims=True)
    return np.asarray(((turn > least).sum(axis=1) == 2) & ((turn < -least).sum(axis=1) == 2))
