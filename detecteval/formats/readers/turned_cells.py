"""A column whose cells hold an oriented box of five or eight numbers, made into a column for each."""

import dataclasses
import re
from collections import Counter

import numpy as np

from detecteval.data.problems import quoted
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.readers.box_columns import BOX_MODE, BOX_ROLES, ONE_BOX, role_of
from detecteval.formats.tables.shape_titles import ANGLES, TURNED_CELLS, TURNED_FIELDS, corner_columns, shape_role_of
from detecteval.formats.tables.table import Table


def with_turned_cells_spread(table: Table) -> Table:
    """They come before any upright box that the table has beside them."""
    if corner_columns(table.header):
        return table
    has_mode = table.find(BOX_MODE) is not None  # which says what the numbers of a bbox are
    for column in table.columns_called(*TURNED_CELLS, *(() if has_mode else ONE_BOX)):
        rows = list(map(_numbers_in, table.text(column).values))
        lengths = Counter(len(row) for row in rows if row)
        if lengths and (length := lengths.most_common(1)[0][0]) in TURNED_FIELDS:
            return _spread(table, column, rows, TURNED_FIELDS[length])
    return table


def _numbers_in(cell: str) -> list[float] | None:
    """None if it holds anything else."""
    try:
        return [] if is_missing(cell) else [float(word) for word in re.findall(r"[^\s,;()\[\]]+", cell)]
    except ValueError:
        return None


def _spread(table: Table, column: int, rows: list[list[float] | None], fields: tuple[str, ...]) -> Table:
    cells, codes = table.text(column)
    numbers = np.full((len(rows), len(fields)), np.nan)
    is_broken = np.zeros(len(rows), bool)
    for code, row in enumerate(rows):
        if row is not None and len(row) == len(fields):
            numbers[code] = row
        else:
            is_broken[code] = row != []
    remedy = f"Give {len(fields)} numbers, as in the other rows ({', '.join(fields)})."
    faults = {
        row: f"the box is {quoted(cells[codes[row]])}. {remedy}" for row in np.flatnonzero(is_broken[codes]).tolist()
    }
    spent = table.columns_called(*TURNED_CELLS)
    header = [
        "" if other in spent or role_of(title) in BOX_ROLES or shape_role_of(title) in ANGLES else title
        for other, title in enumerate(table.header)
    ]
    return dataclasses.replace(
        table,
        header=[*header, *fields],
        columns={**table.columns, **dict(enumerate(numbers[codes].T, len(header)))},
        faults=faults | dict(table.faults),
    )
