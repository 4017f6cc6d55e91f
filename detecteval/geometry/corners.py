"""Quadrilaterals as rows of eight numbers: the x and y of each corner in turn."""

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.kernels import loops
from detecteval.kernels.pieces import in_pieces
from detecteval.kernels.twins.turned_boxes import boxes_around

__all__ = ["boxes_around", "corners_of_boxes", "corners_of_turned", "crosses_itself", "measure_turned"]

_STRAIGHT = 1e-3  # a turn under this share of the squared extent is what rounding makes of a straight line


def corners_of_turned(rows: Floats) -> Floats:
    """From the centre's x and y, the width, the height and the angle in radians, which is clockwise on screen."""
    corners, _, _ = measure_turned(rows)
    return corners


def measure_turned(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """The corners, the areas, and the upright boxes around them."""
    cosine, sine = np.empty((2, len(rows)))

    def fill(piece: slice) -> None:
        with np.errstate(invalid="ignore"):
            np.cos(rows[piece, 4], out=cosine[piece])
            np.sin(rows[piece, 4], out=sine[piece])

    in_pieces(fill, len(rows))
    return loops.turn_boxes(np.ascontiguousarray(rows, np.float64), cosine, sine)


def corners_of_boxes(xywh: Floats) -> Floats:
    left, top, width, height = xywh.T
    right = left + width
    bottom = top + height
    return np.column_stack([left, top, right, top, right, bottom, left, bottom])


def crosses_itself(corners: Floats) -> Flags:
    """Such a quadrilateral turns twice each way. A convex one turns one way, and a concave one once the other."""
    x = corners[:, 0::2]
    y = corners[:, 1::2]
    across = np.roll(x, -1, axis=1) - x
    down = np.roll(y, -1, axis=1) - y
    turn = across * np.roll(down, -1, axis=1) - down * np.roll(across, -1, axis=1)
    least = _STRAIGHT * (across**2 + down**2).max(axis=1, keepdims=True)
    return np.asarray(((turn > least).sum(axis=1) == 2) & ((turn < -least).sum(axis=1) == 2))
