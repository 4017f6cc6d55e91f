"""Reading the truth and the predictions at the same time. Each has steps that keep only one core busy."""

import contextvars
import os
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError
from detecteval.formats.loader import Loader
from detecteval.formats.read import read_side
from detecteval.formats.reading import Reading
from detecteval.kernels import native, thread_count


def read_both(truth: Any, predictions: Any, reading: Reading) -> tuple[Loader, Any]:
    """The loader, and what to hand it as the predictions. A fault in the truth is reported first, as always."""
    # Only for COCO JSON does reading the predictions not depend on the truth.
    is_json = (
        isinstance(predictions, str | os.PathLike)
        and Path(predictions).suffix == ".json"
        and Path(predictions).is_file()
    )
    if not is_json or reading.pred_format not in (None, "coco") or thread_count() == 1 or native() is None:
        return Loader.of(truth, reading), predictions
    loader = _in_background(lambda: Loader.of(truth, reading))
    try:
        source = read_side(predictions, reading.side(scored=True))
    except InputError:
        loader()
        raise
    return loader(), source


def _in_background(work: Callable[[], Loader]) -> Callable[[], Loader]:
    """Starts `work`, and returns the way to wait for it."""
    outcome: list[Loader | Exception] = []

    def run() -> None:
        try:
            outcome.append(work())
        except Exception as error:
            outcome.append(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=(run,))
    thread.start()

    def wait() -> Loader:
        thread.join()
        if isinstance(outcome[0], Exception):
            raise outcome[0]
        return outcome[0]

    return wait
