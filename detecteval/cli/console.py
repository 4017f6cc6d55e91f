"""Standard output and standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from detecteval.analysis.document import Document
from detecteval.cli.streams import is_terminal, write
from detecteval.data.problems import printable
from detecteval.data.progress import listening
from detecteval.report.blocks import Block, warning_lines
from detecteval.report.writers.files import json_bytes

if TYPE_CHECKING:
    from threading import Event

_PATIENCE = 0.5  # seconds before progress shows
_REFRESH = 0.1  # seconds between two looks at the present step
_NARROWEST = 40
_WIDEST = 120
_DELETE = "\x7f"


def _width() -> int:
    import shutil

    columns = shutil.get_terminal_size().columns
    return max(_NARROWEST, min(columns, _WIDEST))


def show(blocks: Iterable[Block]) -> None:
    from detecteval.report.writers.terminal import as_text

    show_text(as_text(blocks, _width(), styled=_shows_styles()))


def _shows_styles() -> bool:
    if os.environ.get("NO_COLOR") or os.name == "nt":
        return False
    return is_terminal(sys.stdout)


def show_text(text: str) -> None:
    write(sys.stdout, text)


def show_json(document: Document) -> None:
    text = json_bytes(document).decode()
    encoding = (getattr(sys.stdout, "encoding", None) or "").lower()
    if text.isascii():
        is_fit = _DELETE not in text  # JSON escapes the other controls
    else:
        is_fit = encoding in ("utf-8", "utf8") and text.replace("\n", "").isprintable()
    if not is_fit:
        text = json.dumps(document, indent=2) + "\n"  # escapes survive any console, and none obeys them
    show_text(text)


def show_warnings(document: Document) -> None:
    for line in warning_lines(document):
        if is_terminal(sys.stderr):
            from detecteval.report.writers.terminal import wrapped

            line = wrapped(line, _width(), indent="  ")
        write(sys.stderr, line + "\n")


@contextmanager
def progress() -> Iterator[None]:
    """A spinner with the present step, on terminals and for long runs only."""
    if not is_terminal(sys.stderr):
        yield
        return
    import threading

    steps = ["Working"]
    finished = threading.Event()
    spinner = threading.Thread(target=_spin, args=(steps, finished), daemon=True)
    spinner.start()
    try:
        with listening(lambda step: steps.append(printable(step))):
            yield
    finally:
        finished.set()
        spinner.join()


def _spin(steps: list[str], finished: "Event") -> None:
    """Show the last of `steps`, which another thread appends to, until that thread has finished."""
    if finished.wait(_PATIENCE):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(Text(steps[-1]), spinner="line") as status:
        while not finished.wait(_REFRESH):
            status.update(Text(steps[-1]))
