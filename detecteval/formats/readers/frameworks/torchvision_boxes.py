"""A dict whose boxes are torchvision's `BoundingBoxes`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.data.problems import InputError
from detecteval.formats.readers.frameworks.restated import Restated, rows_of

_UPRIGHT = ("xyxy", "xywh", "cxcywh")
_TURNED = ("xywhr", "cxcywhr")
_CORNERS = "xyxyxyxy"
_AROUND = np.array([(0, 0), (1, 0), (1, 1), (0, 1)])  # the corners, in widths and heights from the first


def recognises(given: Any) -> bool:
    boxes = given.get("boxes") if isinstance(given, Mapping) else None
    return hasattr(boxes, "canvas_size") and hasattr(boxes, "format")


def restate(given: Mapping[str, Any]) -> Restated:
    boxes = given["boxes"]
    item = Restated({**given, "orig_size": tuple(boxes.canvas_size)})
    item.own_format = str(getattr(boxes.format, "name", boxes.format)).lower()
    if item.own_format in _UPRIGHT:
        item.layout = item.own_format
        return item
    corners = _corners(boxes, item.own_format)
    item.update(obb=corners, boxes=np.hstack([corners.min(axis=1), corners.max(axis=1)]))
    return item


def _corners(boxes: Any, own_format: str) -> Floats:
    """[box, corner, x y]. The angle is in degrees, and counter-clockwise as the image is seen."""
    if own_format == _CORNERS:
        return rows_of(boxes, 8, "the boxes").reshape(-1, 4, 2)
    if own_format not in _TURNED:
        raise InputError(f"the format {own_format.upper()} of its boxes is unknown. Convert them to XYXY or XYXYXYXY.")
    x, y, width, height, degrees = rows_of(boxes, 5, "the boxes").T[..., None]
    along, across = (_AROUND - (0.5 if own_format == "cxcywhr" else 0)).T
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    along, across = along * width, across * height
    return np.stack([x + along * cos + across * sin, y - along * sin + across * cos], axis=-1)
