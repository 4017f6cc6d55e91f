"""What a comparison keeps of one model, once its matches are let go."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detecteval.analysis.detection_intervals import add_intervals, calls_of
from detecteval.analysis.found_objects import FoundObjects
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
    matched: Matched, units: DetectionUnits, plan: Plan, metric: Metric, attributes: Mapping[str, Sequence[str]]
) -> ScoredModel:
    """`attributes` has each image's value for each attribute that the images are sliced by."""
    evaluation = describe_estimates(matched, units, plan)
    calls = calls_of(evaluation, matched.matches)
    of_summary = add_intervals(evaluation, calls, units, plan, sections=metric.overall[:1], also=metric.name)
    measurer = Measurer(evaluation, calls, units, plan)
    if metric.name in BESIDE_SUMMARY:
        measured = measurer.of_other(metric)
        _copy_intervals(evaluation, metric)
    else:
        measured = measurer.of_summary(metric.name, of_summary[metric.name])
    watched = {name: measurer.pooled_only(Metric.named(name, {})) for name in WATCHED}
    slices = {
        key: score_model(part, part.units(part_plan), part_plan, metric, {})
        for key, part, part_plan in parts_of(evaluation, matched, plan, attributes)
    }
    return ScoredModel(evaluation, measured, watched, FoundObjects.of(matched, calls), slices)


def _copy_intervals(evaluation: EvaluateDocument, metric: Metric) -> None:
    """So that a comparison has `ci/METRIC`, whatever its metric."""
    evaluation.setdefault("ci", {})[metric.name] = metric.interval(evaluation)
    for record in evaluation["classes"].values():
        record.setdefault("ci", {})[metric.name] = metric.interval(record, of_class=True)
