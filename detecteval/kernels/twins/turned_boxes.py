"""From turned rectangles to their corners, and from corners to the upright boxes around them."""

import numpy as np

from detecteval.data.arrays import Floats


def turn_boxes(rows: Floats, cosine: Floats, sine: Floats) -> tuple[Floats, Floats, Floats]:
    """Corners, areas and upright boxes. Rows are the centre's x and y, the width, the height and the angle.

    The angle's cosine and sine are given, since libraries differ in their last bits.
    """
    centre_x, centre_y, width, height, _ = rows.T
    corners = np.empty((len(rows), 8))
    with np.errstate(over="ignore", invalid="ignore"):
        axes = ((centre_x, width * cosine, -height * sine), (centre_y, width * sine, height * cosine))
        for axis, (centre, along, across) in enumerate(axes):
            # Going on from the first corner rounds as an upright box's x + width does.
            first = centre - (along + across) / 2
            second = first + along
            corners.T[axis::2] = first, second, second + across, first + across
        return corners, width * height, boxes_around(corners)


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
