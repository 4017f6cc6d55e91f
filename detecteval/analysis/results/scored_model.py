"""What a comparison keeps of one model, once its matches are let go."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from detecteval.analysis.calls import Calls
from detecteval.analysis.detection_intervals import add_intervals
from detecteval.analysis.found_objects import FoundObjects
from detecteval.analysis.froc import CPM
from detecteval.analysis.matched import Matched
from detecteval.analysis.measuring import Measured, Measurer
from detecteval.analysis.metrics import BESIDE_SUMMARY, Metric
from detecteval.analysis.plan import Plan
from detecteval.analysis.results.evaluation import describe_estimates
from detecteval.analysis.results.slices import parts_of
from detecteval.analysis.schema import EvaluateDocument
from detecteval.analysis.units import DetectionUnits

WATCHED = ("recall", "precision", "f1")  # what is deployed may move while the metric stays


class ScoredModel(NamedTuple):
    evaluation: EvaluateDocument
    measured: Measured
    watched: Mapping[str, Measured]
    objects: FoundObjects
    slices: Mapping[tuple[str, str], "ScoredModel"]  # by attribute and value


def score_model(
    matched: Matched,
    units: DetectionUnits,
    plan: Plan,
    metric: Metric,
    attributes: Mapping[str, Sequence[str]],
    with_calls: Callable[[Calls], None] = lambda _: None,
) -> ScoredModel:
    """`attributes` has each image's value for each attribute that the images are sliced by.

    `with_calls` is the caller's own work, which is done while the model is resampled.
    """
    evaluation = describe_estimates(matched, units, plan)
    calls = Calls.of(evaluation, matched.matches)
    measurer = Measurer(evaluation, calls, units, plan)
    watched: dict[str, Measured] = {}

    def other_work() -> None:
        watched.update({name: measurer.pooled_only(Metric.named(name, {})) for name in WATCHED})
        with_calls(calls)

    of_summary = add_intervals(evaluation, calls, units, plan, metric.overall[:1], metric.name, other_work)
    if metric.name in BESIDE_SUMMARY:
        measured = measurer.of_other(metric)
        _copy_intervals(evaluation, metric)
    elif metric.name == CPM:
        measured = measurer.of_other(metric)
    else:
        measured = measurer.of_summary(metric.name, of_summary[metric.name])
    slices = {
        key: score_model(part, part.units(part_plan), part_plan, metric, {})
        for key, part, part_plan in parts_of(evaluation, matched, plan, attributes)
    }
    return ScoredModel(evaluation, measured, watched, FoundObjects.of(calls), slices)


def _copy_intervals(evaluation: EvaluateDocument, metric: Metric) -> None:
    """So that a comparison has `ci/METRIC`, whatever its metric."""
    evaluation.setdefault("ci", {})[metric.name] = metric.interval(evaluation)
    for record in evaluation["classes"].values():
        record.setdefault("ci", {})[metric.name] = metric.interval(record, of_class=True)
