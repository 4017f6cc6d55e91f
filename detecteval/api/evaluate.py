"""`evaluate`."""

from collections.abc import Iterable
from typing import Any

from detecteval.analysis.curves import DetectionCurves
from detecteval.analysis.evaluation import describe_evaluation
from detecteval.analysis.units import ImageUnits
from detecteval.api.results import Result, announced
from detecteval.data.options import number
from detecteval.detection.matching import match
from detecteval.detection.protocols import choose_protocol
from detecteval.formats.join import join
from detecteval.formats.read import read_side
from detecteval.kernels import using_threads


def evaluate(
    truth: Any,
    predictions: Any,
    *,
    protocol: str = "coco",
    iou: float | Iterable[float] | None = None,
    max_dets: int | Iterable[int] | None = None,
    threshold: float = 0.5,
    threads: int | None = None,
) -> Result:
    """Per class: the precision/recall curve, AP and one-vs-rest statistics. Overall: mAP."""
    rules = choose_protocol(protocol, iou, max_dets)
    threshold = number("threshold", threshold)
    with using_threads(threads):
        joined = join(read_side(truth, scored=False), read_side(predictions, scored=True))
        matches = match(joined.truth, joined.predictions, rules)
        document = describe_evaluation(matches, threshold, joined.notices)
    return announced(Result(document, DetectionCurves(matches, ImageUnits(matches))))
