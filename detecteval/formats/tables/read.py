"""The one way in for every table: boxes, scores, judged predictions and groups."""

import dataclasses
import functools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import InputError, quoted
from detecteval.formats.files.decoding import decode, plain_suffix, read_bytes
from detecteval.formats.tables.delimited import read_text_table
from detecteval.formats.tables.rows import Wanted
from detecteval.formats.tables.table import Coded, Table, cell_text

TextReader = Callable[[str, str], Table]  # takes the text and its origin

_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # a zip archive, and Excel's older container
_PICKLE_START = b"\x80"
_LARGEST_EXACT = 2**53  # a float holds every whole number below this


def read_table(
    given: Any,
    wanted: Wanted,
    *,
    numeric: Wanted = (),
    origin: str = "the table",
    encoding: str | None = None,
    text_reader: TextReader | None = None,
) -> Table:
    """`given` is a path, a DataFrame or a mapping of columns.

    `wanted` helps to tell the header from title rows. `numeric` are those of them that will be read as numbers.
    A caller that knows more of a text's rows than that gives its own `text_reader`.
    """
    if isinstance(given, str | os.PathLike):
        text_reader = text_reader or functools.partial(read_text_table, wanted=wanted, numeric=numeric)
        return _read_file(Path(given), str(given), wanted, encoding, text_reader)
    if not hasattr(given, "columns") and not isinstance(given, Mapping):
        raise InputError(f"{origin} is {quoted(given)}. Give a path or a DataFrame.")
    given = _with_index_as_column(given)
    names = getattr(given, "columns", given)
    return table_of_columns({str(name): given[name] for name in names}, origin)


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
    if data.startswith(_PARQUET_START) or suffix in (".parquet", ".pq"):
        from detecteval.formats.tables.workbooks import read_parquet

        return table_of_columns(read_parquet(data, origin), origin)
    if data.startswith(_WORKBOOK_STARTS):
        from detecteval.formats.tables.workbooks import read_workbook

        return read_workbook(data, origin, wanted)
    if data.startswith(_PICKLE_START) and suffix in (".pkl", ".pickle"):
        raise InputError(f"{origin}: pickles can hold code, and are never loaded. Save the table as CSV or Parquet.")
    text, warnings = decode(data, origin, encoding)
    del data  # a large file need not be in memory twice
    return dataclasses.replace(text_reader(text, origin), warnings=warnings)


def table_of_columns(columns: Mapping[str, Any], origin: str) -> Table:
    """A table of lists, arrays, Series or tensors. Rows are counted from 0, as in Python."""
    converted = [_column(values, name, origin) for name, values in columns.items()]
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


def _column(values: Any, name: str, origin: str) -> Coded | Floats:
    refusal = f"{origin}: {name} is not one column of values. Give a flat list or array, under one name."
    try:
        array = as_array(values)
    except ValueError:
        raise InputError(refusal) from None
    if array.shape[1:] == (4,) and name.lower().endswith("box"):
        return Coded.of([str(box) for box in array.tolist()])
    if array.ndim != 1:
        raise InputError(refusal)
    kind = array.dtype.kind
    if kind == "b":
        return Coded(["False", "True"], array.astype(np.int32))
    if kind == "f" or (kind in "iu" and np.abs(array).max(initial=0) < _LARGEST_EXACT):
        return np.array(array, np.float64)  # a copy: results keep columns, and the caller may reuse the array
    return Coded.of([cell_text(value) for value in array.tolist()])
