"""What the columns of points, solid boxes and turned boxes may be called, beyond those of a plain box."""

import re
from typing import NamedTuple

from detecteval.formats.tables.table import header_key


def _centre_on(axis: str) -> tuple[str, ...]:
    words = ("center", "centre", "centroid", "coord", "coordinate", "world")
    return ("c" + axis, axis + "c", *(word + axis for word in words), *(axis + word for word in words))


def _position_on(axis: str) -> tuple[str, ...]:
    words = ("pos", "position", "point")
    return (axis, *(word + axis for word in words), *(axis + word for word in words))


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
CORNER_TITLES = ("x0", "y0", *CORNERS)
SHAPE_ROLES = IN_PLANE | IN_DEPTH | RADII | ANGLES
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
