"""Upright boxes."""

from detecteval.geometry.base import Geometry


class BoxGeometry(Geometry):
    plural = "boxes"
    is_plain_box = True
