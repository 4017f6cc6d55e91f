"""Running compiled code while Python, which can use only one core, does something else."""

import contextvars
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from detecteval.kernels.engine import thread_count

_R = TypeVar("_R")


@contextmanager
def meanwhile(steps: Iterable[Callable[[], _R]]) -> Iterator[Callable[[], list[_R]]]:
    """Gives a function that waits for the steps' results. An interrupt waits only for the step that is under way."""
    if thread_count() == 1:
        yield lambda: [step() for step in steps]
        return
    from concurrent.futures import ThreadPoolExecutor

    pool = ThreadPoolExecutor(1)
    try:
        futures = [pool.submit(contextvars.copy_context().run, step) for step in steps]
        yield lambda: [future.result() for future in futures]
    finally:
        pool.shutdown(cancel_futures=True)
