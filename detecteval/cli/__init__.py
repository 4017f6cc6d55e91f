"""The command line: parse, call, render, exit."""

import gc
import os
import sys
import warnings
from collections.abc import Sequence

from detecteval.cli.parser import build_parser
from detecteval.cli.streams import write
from detecteval.data.problems import InputError, InputWarning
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
    except InputError as error:
        write(sys.stderr, f"detecteval: error: {error}\n")
        return BAD_INPUT
    except OSError as error:
        if error.filename is None:
            return _internal_error()
        write(
            sys.stderr, f"detecteval: error: {error.filename}: {error.strerror}. Check the path and its permissions.\n"
        )
        return BAD_INPUT
    except MemoryError:
        print("detecteval: error: out of memory. Free some, or split the input by image.", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        return _internal_error()


def _run(arguments: Sequence[str]) -> int:
    options = vars(build_parser(*arguments[:1]).parse_args(arguments))
    # Reading makes many objects that all stay, and collecting would only revisit them. Drawing leaves garbage.
    gc.set_threshold(100_000 if "report" in options else 1_000_000)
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

    traceback.print_exc()
    print("detecteval: internal error. Please report it with the text above.", file=sys.stderr)
    return INTERNAL_ERROR


def console_main() -> int:
    """For the installed command, whose process ends here."""
    status = main()
    if status == INTERRUPTED:
        os._exit(status)  # drafts are already removed; do not wait for a thread that is still reading
    gc.freeze()  # spares the interpreter a search for garbage on its way out
    return status
