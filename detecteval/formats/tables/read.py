"""The one way in for every table: boxes, scores, judged predictions and groups."""

import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import InputError, quoted
from detecteval.formats.files.decoding import PARQUET_SUFFIXES, ZIP_MAGIC, decode, plain_suffix, read_bytes
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.delimited import read_text_table
from detecteval.formats.tables.doubts import name_warnings, without_totals
from detecteval.formats.tables.frames import is_frame, named_columns
from detecteval.formats.tables.rows import Wanted, columns_among
from detecteval.formats.tables.table import LARGEST_EXACT, Table, cell_text

TextReader = Callable[[str, str], Table]  # takes the text and its origin

_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (ZIP_MAGIC, b"\xd0\xcf\x11\xe0")  # the second is Excel's older container
_PICKLE_START = b"\x80"


def read_table(
    given: Any,
    wanted: Wanted,
    *,
    numeric: Wanted = (),
    origin: str = "the table",
    encoding: str | None = None,
    text_reader: TextReader | None = None,
    nested: bool = False,
) -> Table:
    """`given` is a path, a DataFrame or a mapping of columns.

    `wanted` helps to tell the header from title rows. `numeric` are those of them that will be read as numbers.
    A caller that knows more of a text's rows than that gives its own `text_reader`.
    With `nested`, a cell may be a list or an array.
    """
    if isinstance(given, str | os.PathLike):
        text_reader = text_reader or functools.partial(read_text_table, wanted=wanted, numeric=numeric)
        table = _read_file(Path(given), str(given), wanted, encoding, text_reader)
    else:
        table = table_of_columns(_columns_of(given, origin), origin, nested=nested)
    table = without_totals(table)
    naming = sorted(set(columns_among(table.header, wanted)) - set(columns_among(table.header, numeric)))
    return table.with_warnings(*name_warnings(table, naming))


def _columns_of(given: Any, origin: str) -> dict[str, Any]:
    if not is_frame(given) and not isinstance(given, Mapping):
        raise InputError(f"{origin} is {quoted(given)}. Give a path or a DataFrame.")
    return named_columns(_with_index_as_column(given))


def _with_index_as_column(frame: Any) -> Any:
    """A DataFrame's index holds data if it has a name of its own."""
    index = getattr(frame, "index", None)
    name = getattr(index, "name", None)
    if name is None or name in list(frame):
        return frame
    return frame.reset_index()


def _read_file(path: Path, origin: str, wanted: Wanted, encoding: str | None, text_reader: TextReader) -> Table:
    data = read_bytes(path)
    suffix = plain_suffix(path)
    if data.startswith(_PARQUET_START) or suffix in PARQUET_SUFFIXES:
        from detecteval.formats.tables.workbooks import read_parquet

        return table_of_columns(read_parquet(data, origin), origin)
    if data.startswith(_WORKBOOK_STARTS):
        from detecteval.formats.tables.workbooks import read_workbook

        return read_workbook(data, origin, wanted)
    if data.startswith(_PICKLE_START) and suffix in (".pkl", ".pickle"):
        raise InputError(f"{origin}: pickles can hold code, and are never loaded. Save the table as CSV or Parquet.")
    text, warnings = decode(data, origin, encoding)
    del data  # a large file need not be in memory twice
    return text_reader(text, origin).with_warnings(*warnings)


def table_of_columns(columns: Mapping[str, Any], origin: str, *, nested: bool = False) -> Table:
    """A table of lists, arrays, Series or tensors. Rows are counted from 0, as in Python."""
    converted = [_column(values, name, origin, nested) for name, values in columns.items()]
    lengths = [len(column.codes if isinstance(column, Coded) else column) for column in converted]
    if len(set(lengths)) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for name, length in zip(columns, lengths, strict=True))
        raise InputError(f"{origin}: the columns differ in length ({sizes}). Give one value per row in each.")
    return Table(
        origin=origin,
        header=list(columns),
        columns=dict(enumerate(converted)),
        place=lambda row: f"{origin}, row {row}",
    )


def _column(values: Any, name: str, origin: str, nested: bool) -> Coded | Floats:
    try:
        array = as_array(values)
    except (ValueError, TypeError, RuntimeError):  # lists of several lengths, or tensors that NumPy cannot take
        array = None
    if nested and (array is None or array.ndim > 1):
        return Coded.of([cell_text(value) for value in (values if array is None else array)])
    if array is None or array.ndim != 1:
        raise InputError(f"{origin}: {name} is not one column of values. Give a flat list or array, under one name.")
    kind = array.dtype.kind
    if kind == "b":
        return Coded(["False", "True"], array.astype(np.int32))
    if kind == "f" or (kind in "iu" and np.abs(array).max(initial=0) < LARGEST_EXACT):
        return np.array(array, np.float64)  # a copy: results keep columns, and the caller may reuse the array
    return Coded.of([cell_text(value) for value in array.tolist()])
