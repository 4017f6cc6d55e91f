"""Boxes that a table gives by all four corners, as oriented detectors write them."""

import dataclasses

import numpy as np

from detecteval.data.arrays import Flags, Floats
from detecteval.formats.tables.table import Table
from detecteval.formats.tables.unused import ANGLE

_NUMBERINGS = ("1234", "0123")


def with_upright_boxes(table: Table) -> Table:
    """Two of the corners would pass for those of an upright box, which is rather the one around all four."""
    for numbering in _NUMBERINGS:
        corners = [table.columns_called(axis + number) for axis in "xy" for number in numbering]
        if all(corners) and not table.columns_called("xmin"):
            return _around_corners(table, [columns[0] for columns in corners])
    return table


def _around_corners(table: Table, corners: list[int]) -> Table:
    numbers, faults = zip(*map(table.numbers_and_faults, corners), strict=True)
    x, y = np.array(numbers[:4]), np.array(numbers[4:])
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
