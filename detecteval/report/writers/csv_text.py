"""Tables as CSV, with a byte order mark for Excel. Users' text stays text."""

import csv
import math
import re
from collections.abc import Iterable, Mapping
from types import SimpleNamespace

import numpy as np

from detecteval.data.arrays import Array
from detecteval.kernels import loops
from detecteval.kernels.twins.join_rows import FLOAT, TEXT, WHOLE

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER_OR_SPAN = re.compile(r"[-+]?[\d.,]*(?: to [-+]?[\d.,]+)?")
_END_OF_LINE = "\r\n"


def rows_as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    return "".join(lines_of([header, *rows])).encode("utf-8-sig")


def columns_as_csv(columns: Mapping[str, Array]) -> bytes:
    """For long tables of two or more columns. Each distinct text is quoted once, and a kernel does the rest."""
    kinds = [{"f": FLOAT, "i": WHOLE}.get(column.dtype.kind, TEXT) for column in columns.values()]
    cells = np.empty((len(columns), len(next(iter(columns.values())))))
    texts: list[bytes] = []
    for place, column in enumerate(columns.values()):
        cells[place] = _numbered(column, texts) if kinds[place] == TEXT else column
    starts = np.cumsum([0, *map(len, texts)])
    rows = loops.join_rows(cells, np.array(kinds, np.uint8), np.frombuffer(b"".join(texts), np.uint8), starts)
    return rows_as_csv(columns, []) + rows


def lines_of(rows: Iterable[Iterable[object]]) -> list[str]:
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator=_END_OF_LINE)  # it writes once a row
    writer.writerows(map(_safe_cell, row) for row in rows)
    return lines


def _numbered(column: Array, texts: list[bytes]) -> Array:
    """Appends the column's distinct fields to `texts`, and gives each cell's place there."""
    values = column.tolist()
    places = {value: place for place, value in enumerate(set(values), len(texts))}
    lines = lines_of((value, "") for value in places)  # a second cell keeps the writer from quoting an empty one
    texts += [line.removesuffix(f",{_END_OF_LINE}").encode() for line in lines]
    return np.fromiter(map(places.__getitem__, values), np.intp, len(values))


def _safe_cell(value: object) -> object:
    """NaN is left empty, and text that a spreadsheet would run as a formula gets a quote before it."""
    if isinstance(value, str):
        is_formula = value.startswith(_FORMULA_STARTS) and not _NUMBER_OR_SPAN.fullmatch(value)
        return f"'{value}" if is_formula else value
    return None if isinstance(value, float) and math.isnan(value) else value
