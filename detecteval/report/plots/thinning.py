"""Long curves cut down to the points that can be seen."""

import numpy as np

from detecteval.data.arrays import Array

_COLUMNS = 110


def thinned(x: Array, y: Array) -> tuple[Array, Array]:
    """The first, last, lowest and highest point of each narrow column. `x` only rises or only falls."""
    if x.size <= _COLUMNS:
        return x, y
    column = ((x - x[0]) / ((x[-1] - x[0]) or 1) * _COLUMNS).astype(np.int64)
    starts = np.flatnonzero(np.diff(column, prepend=-1)).tolist()
    kept = set()
    for start, stop in zip(starts, [*starts[1:], x.size], strict=True):
        part = y[start:stop]
        kept |= {start, stop - 1, start + int(part.argmin()), start + int(part.argmax())}
    rows = sorted(kept)
    return x[rows], y[rows]


def staircase(edges: Array, heights: Array) -> tuple[Array, Array]:
    """The visible corners of steps, each of which runs from one edge to the next."""
    return thinned(np.repeat(edges, 2)[1:-1], np.repeat(heights, 2))
