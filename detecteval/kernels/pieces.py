"""NumPy passes over long columns, a piece at a time: temporaries stay in the cache, and the cores share the work."""

import contextlib
import threading
from collections.abc import Callable
from typing import TypeVar

import numpy as np

from detecteval.data.arrays import Array
from detecteval.kernels.engine import thread_count

_T = TypeVar("_T")
_ROWS = 2**16
_PIECES_PER_THREAD = 4  # fewer do not repay starting it


def in_pieces(work: Callable[[slice], _T], rows: int) -> list[_T]:
    """`work` on each slice of the rows, in order. There is always one."""
    pieces = [slice(start, start + _ROWS) for start in range(0, max(rows, 1), _ROWS)]
    done: dict[int, _T] = {}
    pending = iter(range(len(pieces)))

    def help_out() -> None:
        with contextlib.suppress(Exception):  # the caller does that piece again, and meets the error itself
            for index in pending:
                done[index] = work(pieces[index])

    helpers = []
    with contextlib.suppress(RuntimeError):  # no more threads can be had
        for _ in range(min(thread_count(), len(pieces) // _PIECES_PER_THREAD) - 1):
            (helper := threading.Thread(target=help_out)).start()
            helpers.append(helper)
    for index in pending:
        done[index] = work(pieces[index])
    for helper in helpers:
        helper.join()
    return [done[index] if index in done else work(piece) for index, piece in enumerate(pieces)]


def look_up(table: Array, codes: Array) -> Array:
    """`table[codes]` for a flat table, without first widening all of the codes."""
    found = np.empty(codes.size, table.dtype)
    in_pieces(lambda rows: table.take(codes[rows], out=found[rows]), codes.size)
    return found


def count_codes(codes: Array, count: int) -> Array:
    """`np.bincount`, likewise."""
    total, lock = np.zeros(count, np.int64), threading.Lock()

    def add(rows: slice) -> None:
        part = np.bincount(codes[rows], minlength=count)
        with lock:
            np.add(total, part, out=total)

    in_pieces(add, codes.size)
    return total
