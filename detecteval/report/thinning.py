"""Long curves cut down to the points that can be seen."""

from collections.abc import Mapping

import numpy as np

from detecteval.data.arrays import Array, Flags

_COLUMNS = 110


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point of each narrow column. `x` only rises or only falls."""
    if x.size <= _COLUMNS:
        return x, y
    extent = (x[-1] - x[0]) or 1
    column = ((x - x[0]) / extent * _COLUMNS).astype(np.int64)
    kept = _starts_of_runs(column)
    starts = kept.nonzero()[0]
    kept[starts - 1] = True  # the last of each column; -1 is the last of all
    for extreme in (np.minimum, np.maximum):
        of_columns = np.empty(_COLUMNS + 1)
        of_columns[column[starts]] = extreme.reduceat(y, starts)
        at_extreme = (y == of_columns[column]).nonzero()[0]
        kept[at_extreme[_starts_of_runs(column[at_extreme])]] = True
    return x[kept], y[kept]


def _starts_of_runs(codes: Array) -> Flags:
    is_start = np.ones(codes.size, bool)
    is_start[1:] = codes[1:] != codes[:-1]
    return is_start


def staircase(edges: Array, heights: Array) -> tuple[Array, Array]:
    """The visible corners of steps, each of which runs from one edge to the next."""
    return thinned(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2))


def steps_of(columns: Mapping[str, Array], height: str) -> tuple[Array, Array]:
    """Of a precision/recall curve. Each height holds over the recall that its point gained."""
    return staircase(np.r_[0, columns["recall"]], columns[height])
