"""What the columns of points, solid boxes and turned boxes may be called, beyond those of a plain box."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from detecteval.formats.tables.table import header_key
from detecteval.geometry.registry import SHAPE_KEYS, TURNED_BOXES


def _centre_on(axis: str) -> tuple[str, ...]:
    words = ("center", "centre", "centroid", "coord", "coordinate", "world")
    return ("c" + axis, axis + "c", *(word + axis for word in words), *(axis + word for word in words))


def _position_on(axis: str) -> tuple[str, ...]:
    return tuple(form.format(axis) for form in ("{}", "pos_{}", "{}_pos", "position_{}", "{}_position", "point_{}"))


IN_PLANE = {"x": _position_on("x"), "y": _position_on("y"), "cx": _centre_on("x"), "cy": _centre_on("y")}
IN_DEPTH = {
    "z": (*_position_on("z"), "bbox_z", "box_z"),
    "cz": _centre_on("z"),
    "zmin": ("zmin", "bbox_zmin"),
    "zmax": ("zmax", "bbox_zmax"),
    "z0": ("z0",),
    "z1": ("z1", "bbox_z1"),
    "z2": ("z2", "bbox_z2"),
    "d": ("d", "depth", "bbox_depth", "bbox_d", "box_depth", "box_d"),
}
RADII = {"radius": ("radius", "r"), "diameter": ("diameter", "diam")}
_ANGLE_WORDS = ("angle", "rotation", "theta", "rotation_angle")
DEGREES = "angle_deg"
RADIANS = "angle_rad"


def _angles_in(*units: str) -> tuple[str, ...]:
    forms = ("{}_{}", "{}_in_{}", "{} ({})", "{} [{}]")
    return (*units, *(form.format(word, unit) for word in _ANGLE_WORDS for unit in units for form in forms))


ANGLES = {
    DEGREES: _angles_in("deg", "degree", "degrees", "°"),
    RADIANS: _angles_in("rad", "radian", "radians"),
    "angle": _ANGLE_WORDS,
}
CORNERS = tuple(axis + number for number in "1234" for axis in "xy")
_CORNER_ENDINGS = ("", "n", "norm")  # the last two for fractions
CORNER_TITLES = frozenset(title + ending for title in ("x0", "y0", *CORNERS) for ending in _CORNER_ENDINGS)
TURNED_CELLS = (
    SHAPE_KEYS[TURNED_BOXES],
    "rbox",
    "rbbox",
    "rotated_box",
    "xywhr",
    "xyxyxyxy",
    "corners",
    "poly",
    "polygon",
    "points",
)
TURNED_FIELDS: dict[int, tuple[str, ...]] = {5: ("cx", "cy", "w", "h", "angle"), 8: CORNERS}  # by their number
_FEWEST_CORNERS = 3  # two are those of an upright box
BEYOND_THE_PLANE = IN_DEPTH | RADII | ANGLES
SHAPE_ROLES = IN_PLANE | BEYOND_THE_PLANE
_ROLE_OF = {header_key(name): role for role, names in SHAPE_ROLES.items() for name in names}

_UNITS = {
    "mm": ("mm",),
    "cm": ("cm",),
    "µm": ("um", "μm", "micron", "microns"),
    "nm": ("nm",),
    "pixels": ("px", "pixel", "pixels", "vox", "voxel", "voxels"),
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings}
_WITH_UNIT = re.compile(rf"(.+?)[(\[]?({'|'.join(_UNIT_OF)})[)\]]?")


class Measure(NamedTuple):
    """A title such as x_mm or "Diameter (mm)", taken apart."""

    name: str
    unit: str | None


def measure_of(title: str) -> Measure:
    key = header_key(title)
    match = _WITH_UNIT.fullmatch(key)
    return Measure(key, None) if match is None else Measure(match[1], _UNIT_OF[match[2]])


def shape_role_of(title: str) -> str | None:
    name = measure_of(title).name
    return _ROLE_OF.get(name) or (name if name in CORNER_TITLES else None)


def corner_columns(titles: Sequence[str]) -> tuple[list[int], bool] | None:
    """Where x1, y1, x2 and so on stand, in turn, and whether they are fractions."""
    keys = list(map(header_key, titles))
    for ending in _CORNER_ENDINGS:
        pairs = [(f"x{number}{ending}", f"y{number}{ending}") for number in range(10)]
        found = [keys.index(key) for pair in pairs if set(pair) <= set(keys) for key in pair]
        if len(found) >= 2 * _FEWEST_CORNERS:
            return found, bool(ending)
    return None
