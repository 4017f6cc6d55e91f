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


def _width() -> int:
    return max(40, min(shutil.get_terminal_size().columns, 120))


@contextmanager
def _reader_may_leave() -> Iterator[None]:
    """`| head` closes the pipe early, which is no error and must not change the exit status."""
    try:
        yield
        sys.stdout.flush()
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def show(blocks: Iterable[Block]) -> None:
    from detecteval.report.writers.terminal import as_text

    styled = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.name != "nt"
    show_text(as_text(blocks, _width(), styled=styled))


def show_text(text: str) -> None:
    with _reader_may_leave():
        write(sys.stdout, text)


def show_json(document: Document) -> None:
    text = json_bytes(document).decode()
    if not text.isascii() and (sys.stdout.encoding or "").lower().replace("-", "") != "utf8":
        text = json.dumps(document, indent=2) + "\n"  # escapes survive any console
    show_text(text)


def show_warnings(document: Document) -> None:
    for line in map(printable, warning_lines(document)):
        if sys.stderr.isatty():
            from detecteval.report.writers.terminal import wrapped

            line = wrapped(line, _width(), "  ")
        write(sys.stderr, line + "\n")


@contextmanager
def progress() -> Iterator[None]:
    """A spinner with the present step, on terminals and for long runs only."""
    if not sys.stderr.isatty():
        yield
        return
    steps, finished = ["Working"], threading.Event()

    def spin() -> None:
        if finished.wait(_PATIENCE):
            return
        from rich.console import Console
        from rich.text import Text

        with Console(stderr=True).status(Text(steps[-1]), spinner="line") as status:
            while not finished.wait(0.1):
                status.update(Text(steps[-1]))

    spinner = threading.Thread(target=spin, daemon=True)
    spinner.start()
    try:
        with listening(steps.append):
            yield
    finally:
        finished.set()
        spinner.join()
