"""Running tasks here, one after another, or on an executor's workers."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, Self, TypeVar

from detecteval.data.files_read import note_marks, note_read, recording
from detecteval.data.problems import InputError
from detecteval.data.spelling import names_flags, naming_flags
from detecteval.kernels import using_threads
from detecteval.options.inputs import Executor

if TYPE_CHECKING:
    from concurrent.futures import Future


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
    if executor is None and scheduler is None:
        yield None
    elif scheduler is None:
        yield _as_executor(executor)
    else:
        from detecteval.api.cluster import connect

        with connect(scheduler) as client:
            yield _as_executor(client)


def _as_executor(given: Any) -> Any:
    from detecteval.api.cluster import Cluster

    if not hasattr(given, "submit"):
        raise InputError("executor must be a concurrent.futures executor or a Dask client.")
    return Cluster(given) if hasattr(given, "get_executor") else given


def run_tasks(
    executor: Executor | None, function: Callable[..., _Outcome], shared: Shared, tasks: Sequence[tuple[Any, ...]]
) -> Iterator[_Outcome]:
    """`function(shared, *task)` for each task, in order. Each carries all it needs, so a lost one can run again.

    A task starts with its input, which may be a path.
    """
    for given, *_ in tasks:
        if isinstance(given, str | os.PathLike):
            note_read(given)  # the scanners open files by themselves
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
            yield _outcome_of(pending.pop(), executor)  # and forgotten, since an outcome is large
    finally:
        for future in pending:
            future.cancel()


def _outcome_of(future: "Future[tuple[_Outcome, set[int]]]", executor: Executor) -> _Outcome:
    from detecteval.api.cluster import Cluster

    outcome, marks = executor.outcome_of(future) if isinstance(executor, Cluster) else future.result()
    note_marks(marks)
    return outcome


def _with_absolute_path(task: tuple[Any, ...]) -> tuple[Any, ...]:
    """A worker may have another working directory."""
    given, *rest = task
    return (Path(given).absolute(), *rest) if isinstance(given, str | os.PathLike) else task


def _on_worker(
    function: Callable[..., _Outcome], packed: bytes, task: bytes, as_flags: bool
) -> tuple[_Outcome, set[int]]:
    """The arguments are bytes that this program pickled, so that Dask does not search them for tasks."""
    import pickle

    shared: Shared = pickle.loads(packed)
    with using_threads(shared.threads), naming_flags(as_flags), recording() as marks:
        return function(shared, *pickle.loads(task)), marks
