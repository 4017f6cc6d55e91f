"""Adding to an evaluation the intervals that it has only on request."""

import dataclasses
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from detecteval.analysis.at_threshold import BoxRecords
from detecteval.analysis.average_intervals import average_intervals
from detecteval.analysis.bootstrap import Resampled, Spread, object_bases, resampling_classes
from detecteval.analysis.calls import Calls
from detecteval.analysis.document import as_messages
from detecteval.analysis.froc import CPM, CPM_RULES, froc, pooled_scores, scores_of_class
from detecteval.analysis.froc_intervals import FrocCases
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import EvaluateDocument, Froc, Interval
from detecteval.analysis.units import DetectionUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell
from detecteval.detection.matches import Matches

_HEADLINE_KEYS = ("AP", "AP50", "AP75")
_FEW_CLUSTERS = 5
_LEAST_BIAS = 0.02  # a large set has so short an interval that a slight allowance, which it covers, would warn
_TOLERABLE_BIAS = 1.5  # the allowance for it, over the reach that the interval has without


def add_intervals(
    document: EvaluateDocument,
    calls: Calls,
    units: DetectionUnits,
    plan: Plan,
    sections: Collection[str],
    also: str = "AP",
    other_work: Callable[[], None] = lambda: None,
) -> dict[str, Resampled]:
    """Gives intervals to the summary's headline keys and the key `also`, and to the `sections`.

    Returns the resamples of the summary's keys. `other_work` is done while the kernel makes them.
    """
    if plan.unscored:
        _add_threshold_intervals(document, calls, units, plan, sections)
        other_work()
        return {}
    keys = [key for key in document["summary"] if key in (*_HEADLINE_KEYS, also) and key != CPM]
    with resampling_classes(calls.matches, keys, plan.draws(units.clusters)) as resampled:
        _add_threshold_intervals(document, calls, units, plan, sections)
        if "froc" in sections:
            _add_froc_intervals(document, FrocCases(calls.matches, units, plan))
        other_work()
        of_summary = _add_summary_intervals(document, calls.matches, plan, resampled())
    if CPM in document["summary"]:
        _add_cpm_intervals(document, calls.matches, units, plan)
    return of_summary


def _add_cpm_intervals(document: EvaluateDocument, matches: Matches, units: DetectionUnits, plan: Plan) -> None:
    cases = FrocCases(matches, units, dataclasses.replace(plan, froc=CPM_RULES))

    def interval(label: int | None, own: Froc) -> Interval | None:
        if plan.froc == CPM_RULES and "ci" in own:  # spares a second resampling
            return own["ci"]["mean"]
        boxes = pooled_scores(matches) if label is None else scores_of_class(matches, label, units.objects(label))
        return cases.intervals(label, froc(boxes, CPM_RULES, len(matches.images)))["mean"]

    document["ci"][CPM] = interval(None, document["froc"])
    for label, record in enumerate(document["classes"].values()):
        record["ci"][CPM] = interval(label, record["froc"])


def _add_threshold_intervals(
    document: EvaluateDocument, calls: Calls, units: DetectionUnits, plan: Plan, sections: Collection[str]
) -> None:
    records = list(document["classes"].values())
    if "at_threshold" in sections:
        boxes = BoxRecords(calls, units, plan)
        document["at_threshold"]["ci"] = boxes.intervals(None)
        for label, record in enumerate(records):
            record["at_threshold"]["ci"] = boxes.intervals(label)
    if "one_vs_rest" in sections:
        of_units = [record["one_vs_rest"] for record in records]
        threshold_of = calls.thresholds.tolist().__getitem__
        document["one_vs_rest"]["ci"] = average_intervals(of_units, units, threshold_of, plan.reporting.ci_level)


def _add_froc_intervals(document: EvaluateDocument, cases: FrocCases) -> None:
    document["froc"]["ci"] = cases.intervals(None, document["froc"])
    for label, record in enumerate(document["classes"].values()):
        record["froc"]["ci"] = cases.intervals(label, record["froc"])


def _add_summary_intervals(
    document: EvaluateDocument, matches: Matches, plan: Plan, of_keys: Mapping[str, Floats]
) -> dict[str, Resampled]:
    level = plan.reporting.ci_level
    records = list(document["classes"].values())
    numbers: list[Mapping[str, Any]] = list(records)
    measures = matches.protocol.measures()
    usual_bases, _ = object_bases(matches)
    document["ci"] = {}
    for record in records:
        record["ci"] = {}

    resampled = {}
    for key, resamples in of_keys.items():
        bases = usual_bases if key in _HEADLINE_KEYS else object_bases(matches, measures[key])[0]
        estimates = np.array([own[key] for own in numbers], float)
        resampled[key] = Resampled(estimates, resamples, bases, is_biased=not measures[key].recall)
        spread = Spread(resampled[key])
        document["ci"][key] = spread.interval(range(len(records)), level)
        for label, record in enumerate(records):
            record["ci"][key] = spread.interval([label], level)
        if key == "AP":
            document["warnings"] += as_messages(_bias_warnings(spread, level))
    rare = [
        name for name, basis in zip(matches.classes, usual_bases, strict=True) if 0 < basis.clusters < _FEW_CLUSTERS
    ]
    document["notes"] += as_messages(_rare_class_notes(rare, document["settings"]["resampled"]))
    return resampled


def _bias_warnings(spread: Spread, level: float) -> list[CodedWarning]:
    rows = spread.defined(range(spread.estimates.size))
    if not rows:
        return []
    excess = float(spread.excess[rows].mean())
    low, _ = spread.interval_without_bias(rows, level)
    if excess <= _TOLERABLE_BIAS * (spread.estimates[rows].mean() - low) or excess < _LEAST_BIAS:
        return []
    message = (
        f"The classes have so few objects that mAP is probably too high, perhaps by {excess:.2f}: a larger set from "
        "the same source would give less. The interval is widened for that, but no method holds for certain here. "
        f"Evaluate on more objects of the rare classes, or use {spell('only_classes')} or {spell('merge_classes')}."
    )
    return [warning_codes.AP_BIASED.saying(message)]


def _rare_class_notes(names: list[str], cluster_name: str) -> list[CodedWarning]:
    if not names:
        return []
    message = (
        f"With objects in under {_FEW_CLUSTERS} {cluster_name}s, the AP of {counted(len(names), 'class')} "
        f"({examples(names)}) says little, and may widen the interval of the mean a lot. "
        f"{spell('only_classes')} leaves classes out."
    )
    return [warning_codes.RARE_CLASSES.saying(message)]
