"""Which keys make a box, and what they mean. The rule is the same for JSON, dictionaries in cells, and columns."""

import functools
import re
from collections.abc import Collection
from typing import NamedTuple

from detecteval.formats.readers.box_columns import COORDINATES, find_box, role_of
from detecteval.formats.tables.table import header_key

OUTLINE = "outline"  # the layout of x and y in turn, for the points that the box is around
POLYGON = "poly"
CORNERS = ("xmin", "ymin", "xmax", "ymax")
SIDES = ("x", "y", "w", "h")
_CREATE_ML = "coordinates"
_DARKNET = "relativecoordinates"
_ROBOFLOW = frozenset(("x", "y", "width", "height", "confidence", "detectionid"))
_FEWEST_POINTS = 3  # two are opposite corners
_POINT = re.compile(r"[xy](\d)")


class BoxKeys(NamedTuple):
    layout: str
    keys: tuple[str, ...]
    roles: tuple[str, ...] = ()  # of the keys; those of an outline have none


@functools.lru_cache(maxsize=256)
def box_keys(names: tuple[str, ...], under: str = "") -> BoxKeys | None:
    """`names` stand side by side, perhaps in a dictionary `under` another. All are as `header_key` gives them."""
    box = _outline(names) or _far_corner(names) or _by_roles(names)
    if box is None or box.layout == OUTLINE:
        return box
    if box.roles == SIDES and (under == _CREATE_ML or _ROBOFLOW.issubset(names)):
        return BoxKeys("cxcywh", box.keys, ("cx", "cy", "w", "h"))
    if under == _DARKNET and not box.layout.endswith("n"):
        return BoxKeys(box.layout + "n", box.keys, tuple(role + "n" for role in box.roles))
    return box


def is_coordinate(name: str) -> bool:
    return role_of(name) in COORDINATES or bool(_POINT.fullmatch(name))


def _outline(names: Collection[str]) -> BoxKeys | None:
    """Two of its points would pass for the corners of an upright box."""
    numbers = sorted({match[1] for match in map(_POINT.fullmatch, names) if match})
    points = [("x" + number, "y" + number) for number in numbers if "x" + number in names and "y" + number in names]
    if len(points) < _FEWEST_POINTS or "xmin" in names:
        return None
    return BoxKeys(OUTLINE, tuple(key for point in points for key in point))


def _far_corner(names: Collection[str]) -> BoxKeys | None:
    """Beside x0 and y0, or x and y, x1 and y1 are the far corner."""
    if "xmax" in map(role_of, names):
        return None
    near_corners = [("x0", "y0")]
    has_sides = any(role_of(name) == "w" and name != "width" for name in names)
    if not has_sides:  # with them, x and y may be the centre
        near_corners.append(("x", "y"))
    for near in near_corners:
        keys = (*near, "x1", "y1")
        if all(key in names for key in keys):
            return BoxKeys("xyxy", keys, CORNERS)
    return None


def _by_roles(names: Collection[str]) -> BoxKeys | None:
    box = find_box(set(map(role_of, names)))
    if box is None:
        return None
    layout, roles = box
    keys = tuple(next(key for key in map(header_key, COORDINATES[role]) if key in names) for role in roles)
    return BoxKeys(layout, keys, tuple(roles))
