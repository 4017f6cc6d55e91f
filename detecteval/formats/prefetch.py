"""Starting on COCO files while Python keeps one core busy, above all with loading NumPy. So nothing here loads it."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from detecteval.kernels import using_threads
from detecteval.kernels.scan import scanning_ahead

SHAPE_KEYS = {"bbox": "", "segm": "segmentation", "keypoints": "keypoints"}


@contextlib.contextmanager
def reading_ahead(given: Mapping[str, Any]) -> Iterator[None]:
    """`given` holds a command's arguments, not yet checked. A wrong guess costs only time."""
    predictions = given.get("predictions")
    if isinstance(predictions, list) and predictions:
        predictions = predictions[0]
    if given.get("executor") is not None or given.get("scheduler") is not None:
        predictions = None  # workers read them
    shape = SHAPE_KEYS.get(str(given.get("iou_type")), "")
    sides: tuple[tuple[Any, bool], ...] = (given.get("truth"), False), (predictions, True)
    with (
        using_threads(given.get("threads")),
        scanning_ahead([(Path(side), scored, shape) for side, scored in sides if _is_json_file(side)]),
    ):
        yield


def _is_json_file(side: Any) -> bool:
    return isinstance(side, str | os.PathLike) and Path(side).suffix == ".json" and os.path.isfile(side)  # noqa: PTH113
