"""NumPy passes over long columns, a piece at a time: temporaries stay in the cache, and the cores share the work."""

import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from detecteval.kernels.engine import thread_count

if TYPE_CHECKING:
    from threading import Thread

_T = TypeVar("_T")
_ROWS = 2**16
_PIECES_PER_THREAD = 4  # fewer do not repay starting it


def in_pieces(work: Callable[[slice], _T], rows: int) -> list[_T]:
    """`work` on each slice of the rows, in order. There is always one."""
    pieces = [slice(start, start + _ROWS) for start in range(0, max(rows, 1), _ROWS)]
    done: dict[int, _T] = {}
    pending = iter(range(len(pieces)))

    def take_pieces() -> None:
        for index in pending:
            done[index] = work(pieces[index])

    def help_out() -> None:
        with contextlib.suppress(Exception):  # the caller does that piece again, and meets the error itself
            take_pieces()

    threads = min(thread_count(), len(pieces) // _PIECES_PER_THREAD)
    helpers = _started(help_out, threads - 1) if threads > 1 else []
    take_pieces()
    for helper in helpers:
        helper.join()
    return [done[index] if index in done else work(piece) for index, piece in enumerate(pieces)]


def _started(task: Callable[[], None], count: int) -> list["Thread"]:
    """Up to `count` threads that run `task`; fewer if no more can be had."""
    from threading import Thread

    threads = []
    with contextlib.suppress(RuntimeError):
        for _ in range(count):
            thread = Thread(target=task)
            thread.start()
            threads.append(thread)
    return threads
