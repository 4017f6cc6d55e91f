"""Long curves cut down to the points that can be seen."""

from collections.abc import Mapping

import numpy as np

from detecteval.data.arrays import Array

_COLUMNS = 110


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point of each narrow column. `x` only rises or only falls."""
    if x.size <= _COLUMNS:
        return x, y
    extent = (x[-1] - x[0]) or 1
    column = ((x - x[0]) / extent * _COLUMNS).astype(np.int64)
    starts = np.flatnonzero(np.diff(column, prepend=-1))
    lengths = np.diff(starts, append=x.size)
    kept = np.zeros(x.size, bool)
    kept[starts] = kept[starts + lengths - 1] = True
    for extreme in (np.minimum, np.maximum):
        at_extreme = np.flatnonzero(y == extreme.reduceat(y, starts).repeat(lengths))
        kept[at_extreme[np.diff(column[at_extreme], prepend=-1) != 0]] = True
    return x[kept], y[kept]


def staircase(edges: Array, heights: Array) -> tuple[Array, Array]:
    """The visible corners of steps, each of which runs from one edge to the next."""
    return thinned(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2))


def steps_of(columns: Mapping[str, Array], height: str) -> tuple[Array, Array]:
    """Of a precision/recall curve. Each height holds over the recall that its point gained."""
    return staircase(np.r_[0, columns["recall"]], columns[height])
