"""Ways to write a box with four numbers."""

from typing import get_args

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.options.inputs import PixelLayout

PIXEL_LAYOUTS: tuple[str, ...] = get_args(PixelLayout)
LARGEST_FRACTION = 1.5  # boxes may reach a little beyond their image
SURELY_PIXELS = 2  # a coordinate above it is no fraction, even of a box that leaves its image

_X_FIRST = {"yxhw": "xywh", "yxyx": "xyxy", "cycxhw": "cxcywh"}


def is_fractional(layout: str) -> bool:
    return layout.endswith("n")


def is_y_first(layout: str) -> bool:
    return layout.removesuffix("n") in _X_FIRST


def look_like_fractions(box: Floats) -> bool:
    return bool(np.abs(box).max(initial=0) <= LARGEST_FRACTION)


def to_xywh(box: Floats, layout: str, sizes: Floats | None = None) -> Floats:
    """x, y, width and height. Fractions are scaled by each row's image `sizes`, where those are given."""
    order = layout.removesuffix("n")
    if order in _X_FIRST:
        order = _X_FIRST[order]
        box = box.take([1, 0, 3, 2], axis=1)
    with np.errstate(over="ignore", invalid="ignore"):
        if sizes is not None and is_fractional(layout):
            box = box * np.tile(sizes, 2)
        if order == "xywh":
            return box
        converted = box.copy()
        if order == "xyxy":
            converted[:, 2:] -= box[:, :2]
        else:  # from the centre
            converted[:, :2] -= box[:, 2:] / 2
    return converted


def box_areas(xywh: Floats) -> Floats:
    return xywh[:, 2] * xywh[:, 3]
