"""Standard output and standard error."""

import json
import os
import shutil
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from detecteval.analysis.document import Document
from detecteval.cli.streams import write
from detecteval.data.progress import listening
from detecteval.report.blocks import Block, printable, warning_lines
from detecteval.report.writers.files import json_bytes

_PATIENCE = 0.5  # seconds before progress shows
_REFRESH = 0.1  # seconds between two looks at the present step
_NARROWEST = 40
_WIDEST = 120


def _width() -> int:
    columns = shutil.get_terminal_size().columns
    return max(_NARROWEST, min(columns, _WIDEST))


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    """`| head` closes the pipe early, which is no error and must not change the exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        nowhere = os.open(os.devnull, os.O_WRONLY)
        os.dup2(nowhere, sys.stdout.fileno())


def show(blocks: Iterable[Block]) -> None:
    from detecteval.report.writers.terminal import as_text

    show_text(as_text(blocks, _width(), styled=_shows_styles()))


def _shows_styles() -> bool:
    if os.environ.get("NO_COLOR") or os.name == "nt":
        return False
    return sys.stdout.isatty()


def show_text(text: str) -> None:
    with _reader_may_leave():
        write(sys.stdout, text)


def show_json(document: Document) -> None:
    text = json_bytes(document).decode()
    encoding = (sys.stdout.encoding or "").lower()
    if not text.isascii() and encoding not in ("utf-8", "utf8"):
        text = json.dumps(document, indent=2) + "\n"  # escapes survive any console
    show_text(text)


def show_warnings(document: Document) -> None:
    for line in map(printable, warning_lines(document)):
        if sys.stderr.isatty():
            from detecteval.report.writers.terminal import wrapped

            line = wrapped(line, _width(), indent="  ")
        write(sys.stderr, line + "\n")


@contextmanager
def progress() -> Iterator[None]:
    """A spinner with the present step, on terminals and for long runs only."""
    if not sys.stderr.isatty():
        yield
        return
    steps = ["Working"]
    finished = threading.Event()
    spinner = threading.Thread(target=_spin, args=(steps, finished), daemon=True)
    spinner.start()
    try:
        with listening(steps.append):
            yield
    finally:
        finished.set()
        spinner.join()


def _spin(steps: list[str], finished: threading.Event) -> None:
    """Show the last of `steps`, which another thread appends to, until that thread has finished."""
    if finished.wait(_PATIENCE):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(steps[-1]), spinner="line") as status:
        while not finished.wait(_REFRESH):
            status.update(Text(steps[-1]))
