"""faster-coco-eval's `print_function`."""

import contextlib
import io
from collections.abc import Callable, Iterator
from typing import Any

PrintFunction = Callable[[str], object]


@contextlib.contextmanager
def printing_of(speaker: Any) -> Iterator[None]:
    """Hands the lines that are printed within to the speaker's `print_function`, if it has one."""
    print_function = getattr(speaker, "print_function", None)
    if print_function is None:
        yield
        return
    printed = io.StringIO()
    try:
        with contextlib.redirect_stdout(printed):  # pycocotools' own methods know only print
            yield
    finally:
        for line in printed.getvalue().splitlines():
            print_function(line)
