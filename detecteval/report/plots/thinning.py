"""Long curves cut down to the points that can be seen."""

import itertools

import numpy as np

from detecteval.data.arrays import Array

_COLUMNS = 110


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point of each narrow column. `x` only rises or only falls."""
    if x.size <= _COLUMNS:
        return x, y
    extent = (x[-1] - x[0]) or 1
    column = ((x - x[0]) / extent * _COLUMNS).astype(np.int64)
    starts = np.flatnonzero(np.diff(column, prepend=-1)).tolist()
    kept = set()
    for start, stop in itertools.pairwise([*starts, x.size]):
        part = y[start:stop]
        lowest = start + int(part.argmin())
        highest = start + int(part.argmax())
        kept |= {start, stop - 1, lowest, highest}
    rows = sorted(kept)
    return x[rows], y[rows]


def staircase(edges: Array, heights: Array) -> tuple[Array, Array]:
    """The visible corners of steps, each of which runs from one edge to the next."""
    return thinned(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2))
