"""Which files a run read, however it came to them, so that no output replaces one."""

import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

_marks: ContextVar[set[int] | None] = ContextVar("marks", default=None)


@contextmanager
def recording() -> Iterator[set[int]]:
    """A mark for each file that is read within. An outer recording gets them too."""
    marks: set[int] = set()
    token = _marks.set(marks)
    try:
        yield marks
    finally:
        _marks.reset(token)
        note_marks(marks)


def note_read(file: int | str | os.PathLike[str]) -> None:
    """`file` is a path or a descriptor."""
    if (marks := _marks.get()) is not None:
        with suppress(OSError, ValueError):  # its reader says what is wrong
            marks.add(_mark(os.stat(file)))  # noqa: PTH116


def note_marks(others: Iterable[int]) -> None:
    if (marks := _marks.get()) is not None:
        marks.update(others)


def was_read(path: str | os.PathLike[str], marks: Collection[int]) -> bool:
    return os.path.isfile(path) and _mark(os.stat(path)) in marks  # noqa: PTH113, PTH116


def _mark(status: os.stat_result) -> int:
    """The same under every name and link, and on every machine that mounts the file; a later file has another."""
    return hash((status.st_ino, status.st_size, status.st_mtime_ns))
