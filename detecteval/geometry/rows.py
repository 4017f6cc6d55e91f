"""Shapes that are a few numbers each."""

from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats, Integers, as_floats
from detecteval.data.problems import quoted
from detecteval.geometry.base import Faults


def rows_of_numbers(
    values: Iterable[Any], count: int, lengths: Collection[int], wanted: str
) -> tuple[Floats, Integers, Faults]:
    """The values as rows that are filled up with NaN, how many numbers each had, and those of other `lengths`."""
    rows = np.full((count, max(lengths)), np.nan)
    if isinstance(values, np.ndarray) and values.ndim == 2 and values.shape[1] in lengths:
        rows[:, : values.shape[1]] = values
        return rows, np.full(count, values.shape[1]), {}
    length = np.zeros(count, np.int64)
    faults = {}
    for row, value in enumerate(values):
        numbers = flat_numbers(value)
        if numbers.size in lengths:
            rows[row, : numbers.size] = numbers
            length[row] = numbers.size
        else:
            faults[row] = f"the shape is {'missing' if value is None else quoted(value)}. Give {wanted}."
    return rows, length, faults


def flat_numbers(value: Any) -> Floats:
    """None at all, unless it holds numbers alone."""
    numbers = as_floats(value)
    return np.empty(0) if numbers is None else numbers.ravel()


def unusable_rows(coordinates: Floats, what: str) -> Faults:
    rows = np.flatnonzero(~np.all(np.abs(coordinates) < limits.COORDINATE, axis=1)).tolist()
    return {
        row: f"the {what} {coordinates[row].tolist()} holds a blank, NaN or infinite number. Give finite numbers."
        for row in rows
    }
