"""Turned boxes, solid boxes and points from JSON records, be they COCO's or not."""

import dataclasses
import functools
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data.problems import quoted
from detecteval.formats.readers.box_columns import measured_role_of
from detecteval.formats.readers.depth_roles import ends_in_depth
from detecteval.formats.readers.json_fields import Fields, is_column, plain_value
from detecteval.formats.readers.json_measures import (
    POINT_KEYS,
    SOLID_KEYS,
    TURNED_KEY,
    Measures,
    Unclear,
    flat_numbers,
    marked_names,
)
from detecteval.formats.readers.json_turned import TURNED_KEYS, are_masks_corners, turned_about_centre, turned_box
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes_alone
from detecteval.formats.source.source import Source
from detecteval.formats.tables.shape_titles import IN_DEPTH, RADII
from detecteval.formats.tables.table import header_key
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named

_CENTRES = (("cx", "cy"), ("x", "y"))
_AS_SOLID = f"Give {SOLID_KEYS[0]}: [xmin, ymin, zmin, xmax, ymax, zmax], or zmin and zmax beside a plain box."


def with_stated_shapes(source: Source, records: Sequence[Fields], side: Side) -> Source:
    """`source` has the records' plain boxes, or NaN. If those say all, it is left to the join to make shapes."""
    geometry = geometry_named(side.reading.geometry)
    stated = side.stated_layout
    scales_shapes = stated and is_fractional(stated) and not geometry.takes_depth
    if stated and records and not scales_shapes and _need_no_box(source, records, geometry):
        raise side.refusal_of_layout(source.origin)
    layout = stated or source.layout
    boxes = to_xywh(source.box, layout).tolist()
    shape_of = _reader(geometry, records, side)
    shapes: list[Sequence[float] | None] = []
    faults = {}
    for row, (fields, box) in enumerate(zip(records, boxes, strict=True)):
        record = Measures(fields, box, layout, scored=side.scored)
        shape = None
        try:
            shape = shape_of(record)
            if shape is None and not record.has_box:
                raise Unclear(f"it has neither {geometry.record_key} nor bbox. Add one.")
        except Unclear as fault:
            faults[row] = str(fault)
        shapes.append(shape)
    source = dataclasses.replace(source, faults=faults | dict(source.faults))
    if geometry.takes_boxes and not any(shapes):
        return source
    values = [shape or _of_plain_box(box, geometry) for shape, box in zip(shapes, boxes, strict=True)]
    return with_shapes_alone(source, values, geometry.name)


def _need_no_box(source: Source, records: Sequence[Fields], geometry: Geometry) -> bool:
    return bool(np.isnan(source.box).all()) or all(fields.get(geometry.record_key) is not None for fields in records)


def _reader(geometry: Geometry, records: Sequence[Fields], side: Side) -> Callable[[Measures], Sequence[float] | None]:
    if geometry.takes_corners:
        masks_are_corners = are_masks_corners(records)
        return functools.partial(turned_box, masks_are_corners=masks_are_corners)
    if geometry.takes_depth:
        return _solid_box
    return functools.partial(_point, needs_radius=side.needs_radii)


def _of_plain_box(box: list[float], geometry: Geometry) -> list[float]:
    upright = turned_about_centre(box, 0)
    return upright if geometry.takes_corners else upright[:2]


def _solid_box(record: Measures) -> list[float]:
    if solid := _listed_solid(record):
        return solid
    depth = ends_in_depth(record.has, record.number, record.layout)
    if depth is None or not record.has_box:
        raise Unclear(f"it has no solid box. {_AS_SOLID}")
    left, top, width, height = record.box
    return [left, top, depth[0], left + width, top + height, depth[1]]


def _listed_solid(record: Measures) -> list[float] | None:
    given = record.listed(SOLID_KEYS[0]) or (None if record.has_box else record.listed("boxes"))  # a batch's form
    if given is None:
        if unsure := record.listed(*SOLID_KEYS, *(() if record.has_box else ("bbox", "box", "bboxes"))):
            raise Unclear(f"{unsure[0]} is {quoted(unsure[1])}, and tools differ in what that means. {_AS_SOLID}")
        return None
    if len(given[1]) != 6:
        raise Unclear(f"{given[0]} is {quoted(given[1])}. {_AS_SOLID}")
    return given[1]


def _point(record: Measures, *, needs_radius: bool) -> list[float] | None:
    """x, y, z and the radius. None: it is the centre of its plain box, and no more."""
    given = _coordinates(record)
    centre = given or turned_about_centre(record.box, 0)[:2]
    x, y, z, radius = [*centre, math.nan, math.nan][:4]
    if math.isnan(z):
        z = _centre_in_depth(record)
    if needs_radius and record.has("radius"):
        radius = record.number("radius")
    elif needs_radius and record.has("diameter"):
        radius = record.number("diameter") / 2
    record.refuse_mixed_units()
    says_more = given or (record.has_box and not (math.isnan(z) and math.isnan(radius)))
    return [x, y, z, radius] if says_more else None


def _coordinates(record: Measures) -> list[float] | None:
    if listed := record.listed(POINT_KEYS[0]) or (None if record.has_box else record.listed(*POINT_KEYS, "points")):
        name, numbers = listed
        if len(numbers) not in (2, 3, 4) or not all(map(math.isfinite, numbers)):
            raise Unclear(f"{name} is {quoted(numbers)}. Give x and y, or x, y and z, as finite numbers.")
        return numbers
    if solid := _listed_solid(record):
        return [(low + high) / 2 for low, high in zip(solid[:3], solid[3:], strict=True)]
    for pair in _CENTRES:
        is_corner = record.has_box and pair[0] == "x" and not record.fields.keys() & {"bbox", POINT_KEYS[0]}
        if record.has(*pair) and not is_corner:
            return [record.number(role) for role in pair]
    turned = None if record.has_box else record.listed(TURNED_KEY)
    return turned[1][:2] if turned and len(turned[1]) == 5 else None


def _centre_in_depth(record: Measures) -> float:
    if record.has("cz"):
        return record.number("cz")
    if ends := ends_in_depth(record.has, record.number, record.layout):
        return (ends[0] + ends[1]) / 2
    if record.has("z"):
        return record.number("z")
    if lone := next((role for role in IN_DEPTH if role != "d" and record.has(role)), None):
        raise Unclear(f"{record.name_of(lone)} is only one end of a depth. Give z, or zmin and zmax.")
    return math.nan


def adds_to_a_listed_shape(key: str, geometry: Geometry, *, scored: bool) -> bool:
    """Whether this key matters in a record that has its shape under the geometry's own."""
    is_rival = header_key(key) in marked_names(scored=scored)
    return is_rival or (geometry.takes_points and measured_role_of(key) in IN_DEPTH | RADII)


class ShapeSpotter:
    """Tells the records that hold a shape of this geometry from those around them."""

    def __init__(self, geometry: Geometry, *, scored: bool) -> None:
        self._takes_points = geometry.takes_points
        self._keys: tuple[str, ...] = TURNED_KEYS if geometry.takes_corners else SOLID_KEYS
        if geometry.takes_points:
            self._keys = (*POINT_KEYS, "points", *SOLID_KEYS, TURNED_KEY)
        self._keys += tuple(form for form, name in marked_names(scored=scored).items() if name in self._keys)

    def has_one(self, fields: Fields) -> bool:
        if any(map(_is_list_of_records, fields.values())):
            return False
        shapes = (fields[name] for name in self._keys if name in fields)
        return any(isinstance(shape, Mapping) or flat_numbers(shape) for shape in shapes) or bool(self._plane(fields))

    def has_a_list(self, fields: Fields) -> bool:
        """Of one shape for each object."""
        columns = [*(fields[name] for name in self._keys if name in fields), *self._plane(fields)]
        return any(is_column(column) and not _is_list_of_records(column) for column in columns)

    def _plane(self, fields: Fields) -> list[Any]:
        """The values of a point's x and y."""
        values = {measured_role_of(name): value for name, value in fields.items()} if self._takes_points else {}
        return next(([values[x], values[y]] for x, y in _CENTRES if x in values and y in values), [])


def _is_list_of_records(value: Any) -> bool:
    """Corners, which have only x and y, are none."""
    items = plain_value(value)
    return isinstance(items, list | tuple) and bool(items) and isinstance(items[0], Mapping) and len(items[0]) > 2
