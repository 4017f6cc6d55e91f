"""What the readers of points, solid boxes and turned boxes in a table share."""

import dataclasses
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.readers.box_columns import COORDINATES, find_box, measured_role_of, role_of
from detecteval.formats.readers.depth_roles import ends_in_depth
from detecteval.formats.readers.other_columns import ALONG_DEPTH, READER
from detecteval.formats.readers.shape_header import refuse_rivals
from detecteval.formats.source.request import Side
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.formats.tables.shape_titles import ANGLES, IN_DEPTH, measure_of
from detecteval.formats.tables.table import Table, header_key
from detecteval.geometry.layouts import to_xywh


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


def are_blank(*numbers: Floats) -> Flags:
    return np.asarray(np.isnan(np.column_stack(numbers)).all(axis=1))


def centres_of(box: Floats, layout: str) -> Floats:
    if layout.startswith("cx"):
        return box[:, :2]
    sides = to_xywh(box, layout)
    return sides[:, :2] + sides[:, 2:] / 2


class ShapeColumns:
    """A table's columns of numbers by role. It notes which roles were read."""

    def __init__(self, table: Table, numbers_at: Callable[[int], Floats], side: Side) -> None:
        self.table = table
        self.side = side
        self.numbers_at = numbers_at
        self.box = find_box(set(map(role_of, table.header)))
        self._roles = list(map(measured_role_of, table.header))
        self._read: set[str] = set()
        self._idle: set[str] = set()

    def has(self, *roles: str) -> bool:
        return all(role in self._roles for role in roles)

    def titles(self, *roles: str) -> list[str]:
        return [title for title, role in zip(self.table.header, self._roles, strict=True) if role in roles]

    def numbers(self, role: str) -> Floats:
        self._read.add(role)
        if role in COORDINATES:
            # Where it is a copy under a usual title, a fault should name the column that the file has.
            cells = self.table.columns[self.table.need(*COORDINATES[role])]
            return self.numbers_at(min(column for column, other in self.table.columns.items() if other is cells))
        refuse_rivals(self.table, self.titles(role), self.side)
        return self.numbers_at(self._roles.index(role))

    def plain_box(self) -> tuple[str, Floats]:
        """Its layout and its numbers."""
        assert self.box is not None
        layout, roles = self.box
        return layout, np.column_stack([self.numbers(role) for role in roles])

    def ends_in_depth(self) -> tuple[Floats, Floats] | None:
        layout, _ = self.box or ("", [])
        return ends_in_depth(self.has, self.numbers, layout)

    def titles_read(self) -> list[str]:
        return self.titles(*self._read)

    def pass_over(self, roles: Collection[str]) -> None:
        """These add nothing to the shape, so no warning need name them."""
        self._idle.update(roles)

    def rest(self) -> Table:
        """For finding the class and what was not used: without the titles that the shape accounts for."""
        return dataclasses.replace(self.table, header=list(map(self._title_left, self.table.header, self._roles)))

    def _title_left(self, title: str, role: str | None) -> str:
        if role is None:
            has_depth = not self._read.isdisjoint(IN_DEPTH)
            return "" if has_depth and header_key(title) in map(header_key, ALONG_DEPTH) else title
        if role_of(title) or (header_key(title) in READER and role not in self._read):
            return title
        if role in self._read or role in self._idle or role not in (*IN_DEPTH, *ANGLES):
            return ""
        return title if measure_of(title).unit is None else role

    def refusal(self, cause: str, names: str) -> InputError:
        return InputError(
            f"{self.table.origin}: {cause}; the header has {examples(self.table.titles, most=12)}. Name them {names}; "
            f"or give their order with {spell(self.side.columns_option)}."
        )
