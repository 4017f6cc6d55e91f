"""Running tasks here, one after another, or on an executor's workers."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

from detecteval.data.problems import InputError
from detecteval.data.spelling import names_flags, naming_flags, spell
from detecteval.kernels import using_threads
from detecteval.options.inputs import Executor


class Shared(Protocol):
    """What all tasks of a run need."""

    @property
    def threads(self) -> int | None: ...

    def portable(self) -> Self: ...


_Outcome = TypeVar("_Outcome")


@contextlib.contextmanager
def connected(executor: Executor | None, scheduler: str | None) -> Iterator[Executor | None]:
    """A `concurrent.futures` executor, or None to work here."""
    if executor is not None and scheduler is not None:
        raise InputError("Give an executor or a scheduler's address, not both.")
    if scheduler is not None:
        with _dask_client(scheduler) as client:
            yield _as_executor(client)
    else:
        yield None if executor is None else _as_executor(executor)


def _as_executor(given: Any) -> Any:
    if not hasattr(given, "submit"):
        raise InputError("executor must be a concurrent.futures executor or a Dask client.")
    # Not pure: a file may have changed since Dask last read it.
    return given.get_executor(pure=False) if hasattr(given, "get_executor") else given


def _dask_client(address: str) -> Any:
    try:
        from distributed import Client

        return Client(address, set_as_default=False)
    except ImportError:
        raise InputError(f"{spell('scheduler')} needs Dask. Install it with: pip install 'dask[distributed]'") from None
    except (OSError, ValueError) as error:
        raise InputError(f"{spell('scheduler', address)}: cannot connect ({error}). Check the address.") from None


def run_tasks(
    executor: Executor | None, function: Callable[..., _Outcome], shared: Shared, tasks: Sequence[tuple[Any, ...]]
) -> Iterator[_Outcome]:
    """`function(shared, *task)` for each task, in order. Each carries all it needs, so a lost one can run again.

    A task starts with its input, which may be a path.
    """
    if executor is None or not tasks:
        yield from (function(shared, *task) for task in tasks)
        return
    import pickle

    packed = pickle.dumps(shared.portable())
    pending = [
        executor.submit(_on_worker, function, packed, pickle.dumps(_with_absolute_path(task)), names_flags())
        for task in tasks
    ]
    pending.reverse()
    try:
        while pending:
            yield pending.pop().result()  # and forgotten, since an outcome is large
    finally:
        for future in pending:
            future.cancel()


def _with_absolute_path(task: tuple[Any, ...]) -> tuple[Any, ...]:
    """A worker may have another working directory."""
    given, *rest = task
    return (Path(given).absolute(), *rest) if isinstance(given, str | os.PathLike) else task


def _on_worker(function: Callable[..., _Outcome], packed: bytes, task: bytes, as_flags: bool) -> _Outcome:
    """The arguments are bytes that this program pickled, so that Dask does not search them for tasks."""
    import pickle

    shared: Shared = pickle.loads(packed)
    with using_threads(shared.threads), naming_flags(as_flags):
        return function(shared, *pickle.loads(task))
