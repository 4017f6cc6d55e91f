"""Starting on COCO files while Python keeps one core busy, above all with loading NumPy. So nothing here loads it."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from detecteval.geometry.registry import SHAPE_KEYS
from detecteval.kernels.scan import scanning_ahead


@contextlib.contextmanager
def reading_ahead(truth: Any, predictions: Any, iou_type: str | None, *, on_workers: bool) -> Iterator[None]:
    """The arguments need not have been checked, since a wrong guess costs only time."""
    if isinstance(predictions, list) and predictions:
        predictions = predictions[0]
    record_key = SHAPE_KEYS.get(str(iou_type), "")
    requests = []
    if _is_json_file(truth):
        requests.append((Path(truth), False, record_key))
    if not on_workers and _is_json_file(predictions):
        requests.append((Path(predictions), True, record_key))
    with scanning_ahead(requests):
        yield


def _is_json_file(side: Any) -> bool:
    if not isinstance(side, str | os.PathLike) or Path(side).suffix != ".json":
        return False
    return os.path.isfile(side)  # noqa: PTH113 (unlike Path.is_file, it accepts a name that is too long)
