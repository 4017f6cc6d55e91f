"""`check`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from detecteval.analysis.results.check import describe_inventory
from detecteval.analysis.results.evaluation import cap_doubts
from detecteval.api.pipeline import protocol_of, reading_of
from detecteval.api.results import Result, announced
from detecteval.detection.matching import match
from detecteval.formats.loader import Loader
from detecteval.kernels import using_threads


def check(
    truth: Any,
    predictions: Any = None,
    *,
    protocol: str = "coco",
    iou_type: str = "bbox",
    sigmas: Iterable[float] | None = None,
    iou: float | Iterable[float] | None = None,
    max_dets: int | Iterable[int] | None = None,
    groups: Any = None,
    truth_format: str | None = None,
    pred_format: str | None = None,
    truth_columns: str | Sequence[str] | None = None,
    pred_columns: str | Sequence[str] | None = None,
    box_format: str | None = None,
    names: Any = None,
    images: Any = None,
    split: str | None = None,
    class_offset: int = 0,
    rename: Mapping[Any, Any] | None = None,
    only_images: Any = None,
    only_classes: Any = None,
    skip_invalid: bool = False,
    encoding: str | None = None,
    threads: int | None = None,
) -> Result:
    """What was read, and what looks wrong, without scoring. The options are those of `evaluate`."""
    given = dict(locals())
    rules = protocol_of(given)
    with using_threads(threads):
        loader = Loader.of(truth, reading_of(given, rules))
        joined = loader.join(None) if predictions is None else loader.load(predictions)
        notices = joined.notices + cap_doubts(match(joined.truth, joined.predictions, rules))
    found = None if predictions is None else joined.predictions
    return announced(
        Result(describe_inventory(joined.truth, found, joined.formats, rules.settings() | joined.settings, notices))
    )
