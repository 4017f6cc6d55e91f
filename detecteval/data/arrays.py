"""Array types, and small operations on sorted columns."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, SupportsFloat, TypeAlias, TypeVar

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray
else:  # importing numpy.typing would take a fiftieth of a COCO-sized run
    NDArray = np.ndarray[Any, np.dtype[TypeVar("Scalar")]]

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.int32]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Signs: TypeAlias = NDArray[np.int8]
Bytes: TypeAlias = NDArray[np.uint8]
Array: TypeAlias = NDArray[Any]

_BITS_OF_A_KEY = 63


class ReadOnlyArrays:
    """Base of frozen dataclasses that hold arrays, since freezing alone is shallow."""

    def __post_init__(self) -> None:
        for name, value in list(vars(self).items()):
            if isinstance(value, np.ndarray) and value.flags.writeable:
                view = value.view()  # the caller's own array stays as it was
                view.flags.writeable = False
                object.__setattr__(self, name, view)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.__post_init__()


def take_rows(record: Any, rows: Array, *columns: str) -> dict[str, Any]:
    """The named columns of a dataclass at `rows`, for `dataclasses.replace`. Absent columns stay None."""
    assert dataclasses.is_dataclass(record)
    taken = {}
    for name in columns:
        column = getattr(record, name)
        taken[name] = None if column is None else column[rows]
    return taken


def positions_among(kept: Flags) -> Indices:
    """For each kept item, its position once the others are gone."""
    return np.asarray(kept.cumsum(dtype=np.int32) - 1)


def starts_of(codes: Array, count: int) -> Integers:
    """Where each of `count` codes starts once `codes` is sorted, and where the last one ends."""
    ends = np.bincount(codes, minlength=count).cumsum()
    return np.concatenate([[0], ends]).astype(np.int64)


def spans_of(lengths: Array) -> Integers:
    """Where each of these pieces begins and ends once they are laid end to end."""
    ends = lengths.cumsum(dtype=np.int64)
    return np.column_stack([ends - lengths, ends])


def codes_of(starts: Integers) -> Indices:
    """The sorted codes that `starts` describes."""
    return np.repeat(np.arange(starts.size - 1, dtype=np.int32), np.diff(starts))


def expand_ranges(first: Array, last: Array) -> tuple[Integers, Integers]:
    """For each range [first, last), its own index and each of its members."""
    lengths = last - first
    owner = np.repeat(np.arange(first.size), lengths)
    start_in_output = lengths.cumsum() - lengths
    members = np.arange(owner.size) + (first - start_in_output)[owner]
    return owner, members


def stable_order(*codes: Array) -> Integers:
    """The order by the first column of codes, then the next, then position. No code may be negative.

    Sorting keys with the position packed into them is several times faster than a stable argsort.
    """
    count = codes[0].size
    widths = [int(column.max(initial=0)).bit_length() for column in codes]
    position_width = count.bit_length()
    if sum(widths) + position_width > _BITS_OF_A_KEY:
        return np.lexsort(codes[::-1])
    keys = np.zeros(count, np.int64)
    for column, width in zip(codes, widths, strict=True):
        keys <<= width
        keys |= column
    keys <<= position_width
    keys |= np.arange(count)
    if not (keys[1:] > keys[:-1]).all():  # files often are in order already
        keys.sort()
    keys &= (1 << position_width) - 1
    return keys


def first_of_each(codes: Array) -> Integers:
    """The positions at which each distinct code first appears, rising."""
    _, firsts = np.unique(codes, return_index=True)
    return np.sort(firsts)


def defined(value: SupportsFloat | None) -> float | None:
    """A number for a record: NaN, which arrays use for "undefined", becomes None."""
    return None if value is None or math.isnan(value) else float(value)


def mean_of_defined(values: Array) -> Any:
    """The mean over the last axis, leaving NaN out; NaN where nothing is left."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0.0).sum(axis=-1) / known.sum(axis=-1)


def as_array(values: Any) -> Any:
    """A NumPy array from a list, a Series, or a tensor on any device."""
    if hasattr(values, "detach"):
        values = values.detach().cpu()
        if values.is_floating_point():
            values = values.double()  # NumPy has no bfloat16
    return np.asarray(values)


def as_floats(values: Any) -> Floats | None:
    """Likewise, or None unless they are numbers in rows of one length."""
    try:
        return np.asarray(as_array(values), np.float64)
    except (TypeError, ValueError, OverflowError):
        return None


def stacked_tables(tables: Sequence[Mapping[str, Array]]) -> dict[str, Array]:
    """The rows of tables that have the same columns."""
    return {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}
