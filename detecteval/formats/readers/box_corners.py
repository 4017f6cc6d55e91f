"""Giving the columns of a table's box the roles that their titles have together, which may not be each one's own."""

import dataclasses

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.formats.readers.box_columns import role_of
from detecteval.formats.readers.box_keys import OUTLINE, box_keys
from detecteval.formats.source.request import Side
from detecteval.formats.tables.shape_titles import corner_columns
from detecteval.formats.tables.table import Table, header_key
from detecteval.formats.tables.unused import ANGLE
from detecteval.geometry.registry import geometry_named


def with_usual_corners(table: Table, side: Side) -> Table:
    geometry = geometry_named(side.reading.geometry)
    if geometry.takes_corners and corner_columns(table.header):
        return table
    names = tuple(map(header_key, table.header))
    box = box_keys(names)
    if box is None:
        return table
    if box.layout == OUTLINE:
        around = _around_corners(table, list(map(names.index, box.keys)))
        # The box around a turned rectangle has the same centre.
        return dataclasses.replace(around, warnings=table.warnings) if geometry.takes_points else around
    new_roles = {key: role for key, role in zip(box.keys, box.roles, strict=True) if role_of(key) != role}
    return dataclasses.replace(table, header=list(map(new_roles.get, names, table.header)))


def _around_corners(table: Table, corners: list[int]) -> Table:
    numbers, faults = zip(*map(table.numbers_and_faults, corners), strict=True)
    x, y = np.array(numbers[::2]), np.array(numbers[1::2])
    sides = {"xmin": x.min(axis=0), "ymin": y.min(axis=0), "xmax": x.max(axis=0), "ymax": y.max(axis=0)}
    header = ["" if column in corners else title for column, title in enumerate(table.header)]
    table = dataclasses.replace(
        table,
        header=[*header, *sides],
        columns={**table.columns, **dict(enumerate(sides.values(), len(header)))},
        faults={row: fault for some in (*faults, table.faults) for row, fault in some.items()},
    )
    if not (_lies_between(x) | _lies_between(y)).any():
        return table
    return table.with_warnings(ANGLE.code.saying(f"{table.origin} gives four corners. {ANGLE.consequence}"))


def _lies_between(coordinates: Floats) -> Flags:
    """Every corner of an upright box is at one end or the other."""
    return np.asarray((coordinates > coordinates.min(axis=0)) & (coordinates < coordinates.max(axis=0)))
