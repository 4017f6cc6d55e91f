"""Ways to write a box with four numbers."""

from typing import get_args

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.options.inputs import BoxLayout

LAYOUTS: tuple[str, ...] = get_args(BoxLayout)


def is_fractional(layout: str) -> bool:
    return layout.endswith("n")


def to_xywh(box: Floats, layout: str, sizes: Floats | None = None) -> Floats:
    """x, y, width and height. Fractions are scaled by each row's image `sizes`, where those are given."""
    with np.errstate(over="ignore", invalid="ignore"):
        if sizes is not None and is_fractional(layout):
            box = box * np.tile(sizes, 2)
        if layout.startswith("xywh"):
            return box
        converted = box.copy()
        if layout.startswith("xyxy"):
            converted[:, 2:] -= box[:, :2]
        else:  # from the centre
            converted[:, :2] -= box[:, 2:] / 2
    return converted


def box_areas(xywh: Floats) -> Floats:
    return xywh[:, 2] * xywh[:, 3]
