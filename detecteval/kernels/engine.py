"""Which kernels run, and on how many threads."""

import functools
import importlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from types import ModuleType
from typing import Any

from detecteval.data.problems import InputError

_MOST_THREADS = 64
_MANY_PREDICTIONS = 100_000  # with fewer, the NumPy kernels cost under a second
_HOW_TO_GET_THEM = "Install the wheel for this platform from a release, or reinstall with a C++17 compiler."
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
        raise InputError(f"DETECTEVAL_KERNELS is native, but no kernel was built. {_HOW_TO_GET_THEM}")
    return None if wanted == "numpy" else _compiled()


def advise_if_slow(predictions: int) -> None:
    """Says how to get the compiled kernels, if they would have saved time and the user did not turn them off."""
    if predictions >= _MANY_PREDICTIONS and _compiled() is None and not os.environ.get("DETECTEVAL_KERNELS"):
        _advise_once()


@functools.cache
def _advise_once() -> None:
    """Logged, since it is no warning about the input: a result must not depend on how the package was installed."""
    import logging

    logging.getLogger("detecteval").warning(
        "detecteval: the compiled kernels are missing, so large inputs take several times as long. "
        f"{_HOW_TO_GET_THEM} DETECTEVAL_KERNELS=numpy hides this note."
    )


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


class Kernel:
    """The compiled loop of this name where there is one, otherwise that in a module of `twins`. Call it by position."""

    def __init__(self, module: str, name: str) -> None:
        self._module = module
        self._name = name

    def twin(self, *arguments: Any) -> Any:
        module = importlib.import_module(f"detecteval.kernels.twins.{self._module}")
        return getattr(module, self._name)(*arguments)

    def __call__(self, *arguments: Any) -> Any:
        compiled = getattr(native(), self._name, None)
        try:
            return self.twin(*arguments) if compiled is None else compiled(*arguments, thread_count())
        except OverflowError:
            raise InputError(
                "Over 10 million pairs of a prediction and an object overlap, and over 50 per prediction, which is the "
                "limit. Look for repeated boxes, and for many images under one id."
            ) from None
