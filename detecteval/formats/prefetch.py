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
    sides = [(truth, False)]
    if not on_workers:
        sides.append((predictions, True))
    shape = SHAPE_KEYS.get(str(iou_type), "")
    with scanning_ahead([(Path(side), scored, shape) for side, scored in sides if _is_json_file(side)]):
        yield


def _is_json_file(side: Any) -> bool:
    return isinstance(side, str | os.PathLike) and Path(side).suffix == ".json" and os.path.isfile(side)  # noqa: PTH113
