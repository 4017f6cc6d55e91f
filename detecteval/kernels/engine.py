"""Which kernels run, and on how many threads."""

import functools
import importlib
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import ParamSpec, TypeVar, cast

from detecteval.data.problems import InputError

_P = ParamSpec("_P")
_R = TypeVar("_R")
_MOST_THREADS = 64
_threads: ContextVar[int | None] = ContextVar("threads", default=None)


@functools.cache
def _compiled() -> ModuleType | None:
    try:
        return importlib.import_module("detecteval.kernels._native")
    except ImportError:
        return None


def native() -> ModuleType | None:
    """The compiled kernels, unless they were not built or DETECTEVAL_KERNELS=numpy turns them off."""
    wanted = os.environ.get("DETECTEVAL_KERNELS", "")
    if wanted not in ("", "native", "numpy"):
        raise InputError(f"DETECTEVAL_KERNELS is {wanted!r}. Set it to native or numpy, or unset it.")
    if wanted == "native" and _compiled() is None:
        raise InputError("DETECTEVAL_KERNELS is native, but no kernel was built. Reinstall with a C++17 compiler.")
    return None if wanted == "numpy" else _compiled()


def thread_count() -> int:
    return min(_threads.get() or _available_cores(), _MOST_THREADS)


def _available_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@contextmanager
def using_threads(count: int | None) -> Iterator[None]:
    """Limit the kernels to `count` threads inside the block; None leaves the limit as it is."""
    token = _threads.set(count or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def dispatched(twin: Callable[_P, _R]) -> Callable[_P, _R]:
    """The compiled kernel of the same name as `twin` where there is one, otherwise `twin`. Call it by position."""

    @functools.wraps(twin)
    def kernel(*args: _P.args, **kwargs: _P.kwargs) -> _R:
        compiled = getattr(native(), twin.__name__, None)
        try:
            if compiled is None:
                return twin(*args, **kwargs)
            return cast(_R, compiled(*args, thread_count(), **kwargs))
        except OverflowError:
            raise InputError(
                "Over 10 million pairs of a prediction and an object overlap, and over 50 per prediction, which is the "
                "limit. Look for repeated boxes, and for many images under one id."
            ) from None

    return kernel
