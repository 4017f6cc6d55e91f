"""The box of a VOC <object>, which some tools turn."""

import cmath
import math
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.builder import corners_of, is_turned

_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def upright_corners(item: Element) -> Sequence[object]:
    """Its <bndbox> as written, or else the box around its <robndbox>."""
    turned = item.find("robndbox")
    if turned is not None and item.find("bndbox") is None:
        return corners_of(_points_of(turned))
    return [item.findtext(f"bndbox/{corner}") for corner in _CORNERS]


def is_rotated(item: Element, attributes: Mapping[str, object]) -> bool:
    turned = item.find("robndbox")
    if turned is not None:
        return is_turned(_points_of(turned))
    # CVAT writes the box before it was turned, and the degrees as an attribute.
    return "rotation" in attributes and number_of(attributes["rotation"]) % 180 > 0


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
