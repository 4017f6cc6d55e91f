"""The one way in for every table: boxes, scores, judged predictions and groups."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import InputError, quoted
from detecteval.formats.files.decoding import decode, plain_suffix, read_bytes
from detecteval.formats.tables.delimited import Wanted, read_text_table
from detecteval.formats.tables.table import Coded, Table, cell_text


def read_table(
    given: Any,
    wanted: Wanted,
    *,
    numeric: Wanted = (),
    origin: str = "the table",
    encoding: str | None = None,
    lenient: bool = False,
) -> Table:
    """`given` is a path, a DataFrame or a mapping of columns.

    `wanted` helps to tell the header from title rows. `numeric` are those of them that will be read as numbers.
    With `lenient`, the caller deals with the table's `faults`.
    """
    if not isinstance(given, str | os.PathLike):
        if not hasattr(given, "columns") and not isinstance(given, Mapping):
            raise InputError(f"{origin} is {quoted(given)}. Give a path or a DataFrame.")
        if getattr(getattr(given, "index", None), "name", None) not in (None, *given):
            given = given.reset_index()
        return table_of_columns({str(name): given[name] for name in getattr(given, "columns", given)}, origin)
    data, origin = read_bytes(Path(given)), str(given)
    suffix = plain_suffix(Path(given))
    if data.startswith(b"PAR1") or suffix in (".parquet", ".pq"):
        from detecteval.formats.tables.workbooks import read_parquet

        return table_of_columns(read_parquet(data, origin), origin)
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from detecteval.formats.tables.workbooks import read_workbook

        return read_workbook(data, origin, wanted)
    if data.startswith(b"\x80") and suffix in (".pkl", ".pickle"):
        raise InputError(f"{origin}: pickles can hold code, and are never loaded. Save the table as CSV or Parquet.")
    text, warnings = decode(data, origin, encoding)
    del data
    return dataclasses.replace(read_text_table(text, origin, wanted, numeric, lenient=lenient), warnings=warnings)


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
    try:
        array = as_array(values)
    except ValueError:
        array = np.empty((0, 0))
    if array.ndim == 2 and array.shape[1] == 4 and name.lower().endswith("box"):
        return Coded.of([str(box) for box in array.tolist()])
    if array.ndim != 1:
        raise InputError(f"{origin}: {name} is not one column of values. Give a flat list or array, under one name.")
    if array.dtype.kind == "b":
        return Coded(["False", "True"], array.astype(np.int32))
    if array.dtype.kind == "f" or (array.dtype.kind in "iu" and np.abs(array).max(initial=0) < 2**53):
        return np.array(array, np.float64)  # a copy: results keep columns, and the caller may reuse the array
    return Coded.of([cell_text(value) for value in array.tolist()])
