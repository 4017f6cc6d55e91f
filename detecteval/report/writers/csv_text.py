"""Tables as CSV, with a byte order mark for Excel. Users' text stays text."""

import csv
import itertools
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from types import SimpleNamespace

import msgspec
import numpy as np

from detecteval.data.arrays import Array

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER_OR_SPAN = re.compile(r"[-+]?[\d.,]*(?: to [-+]?[\d.,]+)?")
_END_OF_LINE = "\r\n"


def rows_as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    return "".join(_written([header, *rows])).encode("utf-8-sig")


def columns_as_csv(columns: Mapping[str, Array]) -> bytes:
    """For long tables of two or more columns, several times as fast as `rows_as_csv`."""
    return rows_as_csv(columns, []) + _END_OF_LINE.join([*lines_of(columns), ""]).encode()


def lines_of(columns: Mapping[str, Array]) -> Iterator[str]:
    """Each row, without the end of its line."""
    parts: list[list[str]] = []
    for kind, group in itertools.groupby(columns.values(), _kind_of_numbers):
        alike = list(group)
        parts += [_numbers(np.column_stack(alike))] if kind else map(_texts, alike)
    return map(",".join, zip(*parts, strict=True))


def _kind_of_numbers(column: Array) -> str:
    """Empty unless JSON can hold them."""
    return column.dtype.kind if column.size and column.dtype.kind in "if" and not np.isinf(column).any() else ""


def _numbers(table: Array) -> list[str]:
    """A row of numbers is the same in JSON as in CSV, and msgspec writes every digit faster than repr does."""
    has_one_column = table.shape[1] == 1
    text = msgspec.json.encode((table.ravel() if has_one_column else table).tolist()).decode().replace("null", "")
    return text[1:-1].split(",") if has_one_column else text[2:-2].split("],[")


def _texts(column: Array) -> list[str]:
    values = column.tolist()
    distinct = set(values)
    lines = _written((value, None) for value in distinct)  # a second cell keeps the writer from quoting an empty one
    fields = {value: line.removesuffix(f",{_END_OF_LINE}") for value, line in zip(distinct, lines, strict=True)}
    return list(map(fields.__getitem__, values))


def _written(rows: Iterable[Iterable[object]]) -> list[str]:
    lines: list[str] = []
    writer = csv.writer(SimpleNamespace(write=lines.append), lineterminator=_END_OF_LINE)  # it writes once a row
    writer.writerows(map(_safe_cell, row) for row in rows)
    return lines


def _safe_cell(value: object) -> object:
    """NaN is left empty, and text that a spreadsheet would run as a formula gets a quote before it."""
    if isinstance(value, str):
        is_formula = value.startswith(_FORMULA_STARTS) and not _NUMBER_OR_SPAN.fullmatch(value)
        return f"'{value}" if is_formula else value
    return None if isinstance(value, float) and math.isnan(value) else value
