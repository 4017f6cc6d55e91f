"""Tables as CSV, with a byte order mark for Excel. Users' text stays text."""

import csv
import io
import math
import re
from collections.abc import Iterable, Mapping

import msgspec

from detecteval.data.arrays import Array

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER_OR_SPAN = re.compile(r"[-+]?[\d.,]*(?: to [-+]?[\d.,]+)?")
_END_OF_LINE = "\r\n"
_ENCODING = "utf-8-sig"


def rows_as_csv(header: Iterable[str], rows: Iterable[Iterable[object]]) -> bytes:
    return _lines([header, *rows]).encode(_ENCODING)


def columns_as_csv(columns: Mapping[str, Array]) -> bytes:
    """For long tables of two or more columns. Column by column is ten times as fast as cell by cell."""
    rows = map(",".join, zip(*map(fields_of, columns.values()), strict=True))
    return (_lines([columns]) + _END_OF_LINE.join([*rows, ""])).encode(_ENCODING)


def safe_cell(value: object) -> object:
    """NaN is left empty, and text that a spreadsheet would run as a formula gets a quote before it."""
    if isinstance(value, float):
        return None if math.isnan(value) else value
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS) and not _NUMBER_OR_SPAN.fullmatch(value):
        return f"'{value}"
    return value


def _lines(rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=_END_OF_LINE).writerows(map(safe_cell, row) for row in rows)
    return text.getvalue()


def fields_of(column: Array) -> list[str]:
    """Each cell as it stands between the commas."""
    values = column.tolist()
    if values and column.dtype.kind in "if" and not (abs(column) == math.inf).any():
        return msgspec.json.encode(values).decode()[1:-1].replace("null", "").split(",")  # every digit, as repr has
    # A second cell keeps the writer from quoting an empty one.
    fields = {value: _lines([(value, "")]).removesuffix(f",{_END_OF_LINE}") for value in set(values)}
    return list(map(fields.__getitem__, values))
