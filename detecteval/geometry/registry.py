"""The kinds of shape. Importing this loads no NumPy, and a shape's module loads when the shape is first used."""

import functools
import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from detecteval.geometry.base import Geometry

# For protocols and advice that name a shape. No code compares with these.
TURNED_BOXES = "obb"
SOLID_BOXES = "box3d"
POINTS = "point"
KEYPOINTS = "keypoints"

# By name: the key of its values in a COCO record, its module in this package, and its class there.
_GEOMETRIES = {
    "bbox": ("", "boxes", "BoxGeometry"),
    "segm": ("segmentation", "masks", "MaskGeometry"),
    KEYPOINTS: ("keypoints", "keypoints", "KeypointGeometry"),
    TURNED_BOXES: ("obb", "oriented", "OrientedGeometry"),
    SOLID_BOXES: ("box3d", "volumes", "VolumeGeometry"),
    POINTS: ("point", "points", "PointGeometry"),
}
GEOMETRY_NAMES = tuple(_GEOMETRIES)
SHAPE_KEYS = {name: record_key for name, (record_key, _, _) in _GEOMETRIES.items()}
BOX_STAND_INS = {name: SHAPE_KEYS[name] for name in ("segm", KEYPOINTS)}  # these are read for a record's missing box


@functools.cache
def geometry_named(name: str) -> "Geometry":
    record_key, module, class_name = _GEOMETRIES[name]
    declaration: type[Geometry] = getattr(importlib.import_module(f"detecteval.geometry.{module}"), class_name)
    return declaration(name, record_key)
