"""The points and solid boxes in a table's columns."""

import dataclasses
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import COORDINATES, find_box, measured_role_of, role_of
from detecteval.formats.readers.depth_roles import ends_in_depth
from detecteval.formats.readers.shape_header import BEYOND_THE_PLANE, refuse_rivals
from detecteval.formats.readers.shape_titles import IN_DEPTH, RADII, measure_of
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.formats.tables.table import Table
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named

_CENTRES = (("cx", "cy"), ("cxn", "cyn"))
_POSITIONS = (("x", "y"), ("xn", "yn"))


class TableShapes(NamedTuple):
    values: Floats  # a row for each, as the geometry gathers them
    is_blank: Flags
    in_fractions: bool = False
    warnings: Collection[CodedWarning] = ()

    @property
    def stand_ins(self) -> Floats:
        """Boxes that say roughly where the shapes are, and which rows have none."""
        box = np.nan_to_num(np.tile(self.values[:, :2], 2))
        box[self.is_blank] = np.nan
        return box

    def added_to(self, source: Source, geometry: str) -> Source:
        """A blank row is no fault yet, since it may mark an empty image."""
        bare = dataclasses.replace(
            source, box=np.full_like(source.box, np.nan), layout="xywhn" if self.in_fractions else "xywh"
        )
        shaped = with_shapes(bare, self.values, geometry)
        faults = {row: fault for row, fault in shaped.faults.items() if row in source.faults or not self.is_blank[row]}
        box = np.where(self.is_blank[:, None], np.nan, shaped.box)
        return dataclasses.replace(shaped, box=box, faults=faults).with_warnings(*self.warnings)


class ShapeColumns:
    """A table's columns of numbers by role. It notes which roles were read."""

    def __init__(self, table: Table, numbers_at: Callable[[int], Floats], side: Side) -> None:
        self.table = table
        self.side = side
        self._numbers_at = numbers_at
        self._roles = list(map(measured_role_of, table.header))
        self._read: set[str] = set()
        self.box = find_box(set(map(role_of, table.header)))

    def has(self, *roles: str) -> bool:
        return all(role in self._roles for role in roles)

    def titles(self, *roles: str) -> list[str]:
        return [title for title, role in zip(self.table.header, self._roles, strict=True) if role in roles]

    def numbers(self, role: str) -> Floats:
        self._read.add(role)
        if role in COORDINATES:
            return self._numbers_at(self.table.need(*COORDINATES[role]))
        refuse_rivals(self.table, self.titles(role), self.side)
        return self._numbers_at(self._roles.index(role))

    def plain_box(self) -> tuple[str, Floats]:
        """Its layout and its numbers."""
        assert self.box is not None
        layout, roles = self.box
        return layout, np.column_stack([self.numbers(role) for role in roles])

    def titles_read(self) -> list[str]:
        return self.titles(*self._read)

    def rest(self) -> Table:
        """Without the titles that say nothing more: those that were read, and those that only shapes have."""

        def kept(title: str, role: str | None) -> str:
            is_spent = role in self._read or role in RADII or role not in (None, *BEYOND_THE_PLANE)
            return "" if is_spent and role_of(title) is None else title

        return dataclasses.replace(self.table, header=list(map(kept, self.table.header, self._roles)))

    def refusal(self, cause: str, names: str) -> InputError:
        titles = [title for title in self.table.header if title]
        return InputError(
            f"{self.table.origin}: {cause}; the header has {examples(titles, most=12)}. Name them {names}; "
            f"or give their order with {spell(self.side.columns_option)}."
        )


def shapes_in(columns: ShapeColumns) -> TableShapes | None:
    """None where plain boxes are all that the table has, and will do."""
    geometry = geometry_named(columns.side.reading.geometry)
    if geometry.takes_points:
        return _points(columns)
    if geometry.takes_depth:
        return _solid_boxes(columns)
    return None


def are_blank(*numbers: Floats) -> Flags:
    return np.asarray(np.isnan(np.column_stack(numbers)).all(axis=1))


def _solid_boxes(columns: ShapeColumns) -> TableShapes:
    depth = None if columns.box is None else _ends_in_depth(columns)
    if depth is None:
        raise columns.refusal(
            f"{spell('iou_type', columns.side.reading.geometry)} needs six columns that make a solid box",
            "xmin, ymin, zmin, xmax, ymax, zmax or x, y, z, w, h, d or cx, cy, cz, w, h, d",
        )
    layout, box = columns.plain_box()
    if is_fractional(layout):
        raise columns.refusal("solid boxes cannot be fractions of the image", "without the n, if they are lengths")
    corners = box
    if layout != "xyxy":
        sides = to_xywh(box, layout)
        corners = np.hstack([sides[:, :2], sides[:, :2] + sides[:, 2:]])
    near, far = depth
    return TableShapes(np.column_stack([corners[:, :2], near, corners[:, 2:], far]), are_blank(box, near, far))


def _ends_in_depth(columns: ShapeColumns) -> tuple[Floats, Floats] | None:
    layout, _ = columns.box or ("", [])
    return ends_in_depth(columns.has, columns.numbers, layout)


def _points(columns: ShapeColumns) -> TableShapes | None:
    pair = _pair_of_coordinates(columns)
    if pair is None and columns.box is None:
        raise columns.refusal("no columns make a point or a box", "x, y and, in three dimensions, z")
    z = _centre_in_depth(columns)
    radius = _radius(columns)
    if pair is not None:
        in_fractions = pair[0].endswith("n")
        plane = np.column_stack([columns.numbers(role) for role in pair])
        is_blank = are_blank(plane)
    elif z is None and radius is None:
        return None
    else:
        layout, box = columns.plain_box()
        in_fractions = is_fractional(layout)
        sides = to_xywh(box, layout)
        plane = sides[:, :2] + sides[:, 2:] / 2
        is_blank = are_blank(box)
    _refuse_mixed_units(columns)
    absent = np.full(len(plane), np.nan)
    z = absent if z is None else z
    values = np.column_stack([plane, z, absent if radius is None else radius])
    return TableShapes(values, is_blank & np.isnan(z), in_fractions)


def _pair_of_coordinates(columns: ShapeColumns) -> tuple[str, str] | None:
    """The roles that give the point outright. None where it is the centre of a box."""
    _, of_box = columns.box or ("", [])
    may_be_corner = columns.box is not None and bool(columns.titles("w", "wn"))
    pairs = _CENTRES if may_be_corner else _CENTRES + _POSITIONS
    return next((pair for pair in pairs if columns.has(*pair) and pair[0] not in of_box), None)


def _centre_in_depth(columns: ShapeColumns) -> Floats | None:
    ends = _ends_in_depth(columns)
    if columns.has("cz"):
        return columns.numbers("cz")
    if ends is not None:
        return (ends[0] + ends[1]) / 2
    if columns.has("z"):
        return columns.numbers("z")
    if columns.titles(*IN_DEPTH.keys() - {"d"}):
        raise columns.refusal("the columns of depth are incomplete", "z, or zmin and zmax")
    return None


def _radius(columns: ShapeColumns) -> Floats | None:
    """Read only where it decides the hits, so that a cell such as "<3" is otherwise no fault."""
    side = columns.side
    reach = side.reading.reach
    if side.scored or (reach is not None and reach.distance is not None):
        return None
    if columns.has("radius"):
        return columns.numbers("radius")
    if columns.has("diameter"):
        return columns.numbers("diameter") / 2
    if columns.box is None and [measure_of(title).name for title in columns.titles("d")] == ["d"]:
        return columns.numbers("d") / 2  # a point has no depth
    return None


def _refuse_mixed_units(columns: ShapeColumns) -> None:
    titles = [title for title in columns.titles_read() if measure_of(title).unit]
    if len({measure_of(title).unit for title in titles}) > 1:
        raise InputError(
            f"{columns.table.origin}: {examples(titles)} are in different units, so no distance can be taken. "
            "Convert them to one."
        )
