"""Which measures say where a solid begins and ends in depth. The rule is the same for columns and for JSON's keys."""

from collections.abc import Callable
from typing import TypeVar

from detecteval.data.arrays import Floats

_Z = TypeVar("_Z", float, Floats)
_ENDS = (("zmin", "zmax"), ("z1", "z2"), ("z0", "z1"), ("z", "zmax"), ("z", "z1"))
_STARTS = ("cz", "zmin", "z0", "z1", "z")


def ends_in_depth(has: Callable[..., bool], read: Callable[[str], _Z], layout: str) -> tuple[_Z, _Z] | None:
    """`has` and `read` take roles. `layout` is the plain box's, or empty: a point has no depth."""
    for near, far in _ENDS:
        if has(near, far):
            return read(near), read(far)
    start = next((role for role in _STARTS if has(role, "d")), None)
    if start is None or not layout:
        return None
    z = read(start)
    depth = read("d")
    is_centre = start == "cz" or (start == "z" and layout.startswith("cx"))
    return (z - depth / 2, z + depth / 2) if is_centre else (z, z + depth)
