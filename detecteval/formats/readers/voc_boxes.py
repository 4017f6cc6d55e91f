"""The box of a VOC <object>, which some tools turn."""

import math
from collections.abc import Mapping, Sequence
from xml.etree.ElementTree import Element

from detecteval.formats.files.numbers import number_of
from detecteval.formats.source.outlines import corners_of, is_turned, turned_points

Points = Sequence[Sequence[float]]

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_TAGS_OF_ANGLES = ("angle", "rotation", "theta")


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


def turned_outline(item: Element, attributes: Mapping[str, object]) -> Points | None:
    """The points of an object that is more than an upright <bndbox>."""
    turned = item.find("robndbox")
    if turned is not None:
        return _points_of(turned)
    for tag in ("polygon", "bndbox"):
        holder = item.find(tag)
        if holder is not None and holder.find("x3") is not None:
            return _points_of([child for child in holder if child.tag not in _CORNERS])
    degrees = number_of(attributes.get("rotation") or 0)
    if degrees == 0:
        return None
    left, top, right, bottom = map(number_of, upright_corners(item))
    return turned_points((left + right) / 2, (top + bottom) / 2, right - left, bottom - top, math.radians(degrees))


def tag_of_stray_angle(item: Element) -> str | None:
    """For an upright <bndbox>, beside which an angle has no agreed unit or direction."""
    tags = (*item, *item.iterfind("bndbox/*"))
    return next((tag.tag for tag in tags if tag.tag in _TAGS_OF_ANGLES and abs(number_of(tag.text)) > 0), None)


def _points_of(box: Element | list[Element]) -> Points:
    """From roLabelImg's centre, sides and radians, or from tags such as x0 or x_left_top, which name the corners."""
    value_of = {child.tag: number_of(child.text) for child in box}
    if "cx" not in value_of:
        return [(x, value_of.get(f"y{tag[1:]}", math.nan)) for tag, x in value_of.items() if tag.startswith("x")]
    x, y, width, height, angle = (value_of.get(tag, math.nan) for tag in ("cx", "cy", "w", "h", "angle"))
    if not math.isfinite(angle):
        return []
    return turned_points(x, y, width, height, angle)
