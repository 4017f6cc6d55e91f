"""Passes over a long column of codes. NumPy would first widen them, which takes longer than the pass."""

import numpy as np

from detecteval.data.arrays import Array, Indices, Integers


def look_up(table: Array, codes: Indices) -> Array:
    """For a flat table of indices or of bytes."""
    return table.take(codes)


def count_codes(codes: Indices, count: int) -> Integers:
    """How often each of `count` codes occurs."""
    return np.bincount(codes, minlength=count)
