"""The command line: parse, call, render, exit."""

import contextlib
import gc
import os
import signal
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from detecteval.cli.parser import parse, refuse_missing_flags
from detecteval.cli.streams import fill_closed_descriptors, write
from detecteval.data.problems import InputError, InputWarning, printable
from detecteval.data.spelling import naming_flags
from detecteval.formats.prefetch import reading_ahead
from detecteval.kernels import using_threads
from detecteval.options.values import count

DONE, NOT_MET, BAD_INPUT, INTERNAL_ERROR, INTERRUPTED = 0, 1, 2, 3, 130


def main(arguments: Sequence[str] | None = None) -> int:
    # NumPy's linear algebra threads would spin on the cores that the kernels need.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with naming_flags():
            return _run(sys.argv[1:] if arguments is None else arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        cause = _outside_cause(error)
        if cause is None:
            return _internal_error()
        _complain(f"detecteval: error: {printable(cause)}\n")
        return BAD_INPUT


def _outside_cause(error: Exception) -> str | None:
    """What the user can mend. None for a fault of this program."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "out of memory. Free some, or split the input by image."
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}. Check the path and its permissions."
    if isinstance(error, OSError) and error.errno is not None:
        return f"the system refused: {error.strerror}. Check the disk and the limits of this process."
    if isinstance(error, RuntimeError) and str(error).startswith("Symlink loop"):  # pathlib's, before Python 3.13
        return f"{error}. Mend the links."
    return None


def _complain(text: str) -> None:
    with contextlib.suppress(InputError):  # there is nowhere left to say so
        write(sys.stderr, text)


def _run(arguments: Sequence[str]) -> int:
    options = parse(arguments)
    if "config" not in options:
        return _run_with(options)
    from detecteval.cli.config import configured

    with configured(options) as with_file:
        return _run_with(with_file)


def _run_with(options: dict[str, Any]) -> int:
    refuse_missing_flags(options)
    # Reading makes many objects that all stay, and collecting would only revisit them. Drawing leaves garbage.
    gc.set_threshold(100_000 if "report" in options and options.get("figures") != "none" else 1_000_000)
    threads = count("threads", options["threads"]) if "threads" in options else None
    sides = options.get("truth"), options.get("predictions")
    with (
        using_threads(threads),
        reading_ahead(*sides, options.get("iou_type"), on_workers="scheduler" in options),
        warnings.catch_warnings(),
    ):
        from detecteval.cli.run import run

        warnings.simplefilter("ignore", InputWarning)  # they are printed with the result
        return DONE if run(options) else NOT_MET


def _internal_error() -> int:
    import traceback

    _complain(printable(traceback.format_exc(), keep="\n"))
    _complain("detecteval: internal error. Please report it with the text above.\n")
    return INTERNAL_ERROR


class _Terminated(BaseException):
    """Lets drafts and scratch folders be removed before SIGTERM takes its course."""


def _unwind(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise _Terminated


def console_main() -> int:
    """`main`, for a process that does nothing else."""
    fill_closed_descriptors()
    if signal.getsignal(signal.SIGTERM) == signal.SIG_DFL:
        signal.signal(signal.SIGTERM, _unwind)
    try:
        status = main()
    except _Terminated:
        signal.raise_signal(signal.SIGTERM)
        raise
    if status == INTERRUPTED:
        os._exit(status)  # drafts are already removed; do not wait for a thread that is still reading
    return status
