"""`evaluate`."""

from collections.abc import Iterable
from typing import Any

from detecteval.analysis.curves import DetectionCurves
from detecteval.analysis.evaluation import describe_evaluation
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import DetectionUnits
from detecteval.api.results import Result, announced
from detecteval.detection.matching import match
from detecteval.detection.protocols import choose_protocol
from detecteval.detection.similarity import find_overlaps
from detecteval.formats.image_tables import read_groups
from detecteval.formats.join import join
from detecteval.formats.read import read_side
from detecteval.formats.stored_results import read_thresholds
from detecteval.kernels import using_threads


def evaluate(
    truth: Any,
    predictions: Any,
    *,
    protocol: str = "coco",
    iou: float | Iterable[float] | None = None,
    max_dets: int | Iterable[int] | None = None,
    groups: Any = None,
    unit: str | None = None,
    localized: bool = False,
    threshold: float | None = None,
    at: str | None = None,
    thresholds_from: Any = None,
    target: str | None = None,
    prevalence: float | None = None,
    max_fpr: float | None = None,
    ci_level: float = 0.95,
    interval: str = "wilson",
    bootstrap: int | None = None,
    seed: int = 0,
    threads: int | None = None,
) -> Result:
    """Per class: the precision/recall curve, AP and one-vs-rest statistics. Overall: mAP."""
    rules = choose_protocol(protocol, iou, max_dets)
    thresholds_from = read_thresholds(thresholds_from)
    plan = Plan.of(locals(), ("image", "object"), grouped=groups is not None)
    with using_threads(threads):
        table = None if groups is None else read_groups(groups, None)
        joined = join(read_side(truth, scored=False), read_side(predictions, scored=True), table)
        matches = match(joined.truth, joined.predictions, rules)
        overlaps = None
        if plan.unit == "object":
            overlaps = find_overlaps(
                *joined[:2], matches.ranking, rules, least=rules.thresholds[0], across_classes=True
            )
        units = DetectionUnits(matches, plan.unit, plan.localized, overlaps)
        document = describe_evaluation(matches, units, plan, joined.notices)
    return announced(Result(document, DetectionCurves(units, matches)))
