"""The box of a VOC <object>, which some tools turn."""

import cmath
import itertools
import math
from collections.abc import Sequence
from xml.etree.ElementTree import Element

from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.builder import corners_of

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_SLACK = 0.5  # pixels by which a side of an upright box may slant


def upright_corners(item: Element) -> Sequence[object]:
    """Its <bndbox> as written, or else the box around its <robndbox>."""
    turned = item.find("robndbox")
    if turned is not None and item.find("bndbox") is None:
        return corners_of(_points_of(turned))
    return [item.findtext(f"bndbox/{corner}") for corner in _CORNERS]


def is_turned(item: Element) -> bool:
    turned = item.find("robndbox")
    if turned is not None:
        sides = itertools.pairwise(_points_of(turned))
        return any(min(abs(x - next_x), abs(y - next_y)) > _SLACK for (x, y), (next_x, next_y) in sides)
    attributes = item.find("attributes")
    if attributes is None:
        return False
    # CVAT writes the box before it was turned, and the degrees as an attribute.
    degrees = (entry.findtext("value") for entry in attributes if entry.findtext("name") == "rotation")
    return any(number_of(value) % 180 > 0 for value in degrees)


def _points_of(box: Element) -> list[tuple[float, float]]:
    """From roLabelImg's centre, sides and radians, or from tags such as x0 or x_left_top, which name the corners."""
    value_of = {child.tag: number_of(child.text) for child in box}
    if "cx" not in value_of:
        return [(x, value_of.get(f"y{tag[1:]}", math.nan)) for tag, x in value_of.items() if tag.startswith("x")]
    x, y, width, height, angle = (value_of.get(tag, math.nan) for tag in ("cx", "cy", "w", "h", "angle"))
    if not math.isfinite(angle):
        return []
    offsets = (complex(across * width, down * height) / 2 for across, down in ((-1, -1), (1, -1), (1, 1), (-1, 1)))
    points = (complex(x, y) + offset * cmath.rect(1, angle) for offset in offsets)
    return [(point.real, point.imag) for point in points]
