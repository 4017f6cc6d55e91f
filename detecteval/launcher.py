"""The installed command. It spares Python two chores, which weigh on a small run."""

import atexit
import contextlib
import gc
import os
import sys
from typing import NoReturn


def run_and_exit() -> NoReturn:
    """Nothing searches for garbage while the modules load, and nothing takes them apart at the end."""
    gc.disable()
    from detecteval.cli import console_main
    from detecteval.cli.streams import write
    from detecteval.data.problems import InputError

    gc.freeze()
    gc.enable()
    statuses: list[int] = []

    def leave_at_once() -> None:
        if statuses:
            with contextlib.suppress(InputError):
                write(sys.stdout, "")  # flushes what a plug-in or a library has printed
            os._exit(statuses[0])

    atexit.register(leave_at_once)  # first, so that it runs after the libraries have cleaned up
    statuses.append(console_main())
    sys.exit(statuses[0])
