"""The columns of a table in memory: of pandas, Polars or Arrow, none of which is imported, or of a mapping."""

from typing import Any

import numpy as np


def named_columns(frame: Any) -> dict[str, Any]:
    if hasattr(type(frame), "collect_schema") and hasattr(type(frame), "collect"):  # Polars' LazyFrame
        frame = frame.collect()
    if hasattr(type(frame), "column_names"):
        return {name: _arrow_column(frame.column(index)) for index, name in enumerate(frame.column_names)}
    if hasattr(type(frame), "get_columns"):
        return {column.name: _polars_column(column) for column in frame.get_columns()}
    return {str(name): frame[name] for name in getattr(frame, "columns", frame)}


def is_frame(given: Any) -> bool:
    """The class is asked first, since a LazyFrame warns when its columns are looked at."""
    return hasattr(type(given), "columns") or hasattr(given, "columns")


def _arrow_column(column: Any) -> Any:
    is_float = str(column.type) in ("halffloat", "float", "double")
    is_plain = str(column.type).startswith(("int", "uint", "bool")) and not column.null_count
    return np.asarray(column) if is_float or is_plain else _cells(column.to_pylist())


def _polars_column(column: Any) -> Any:
    is_plain = column.dtype.is_integer() and not column.null_count()
    return column.to_numpy() if column.dtype.is_float() or is_plain else _cells(column.to_list())


def _cells(values: list[Any]) -> Any:
    """As they are: NumPy would make floats of whole numbers with gaps, which rounds long ids, and rows of lists."""
    return np.fromiter(values, object, len(values))
