"""The result of `classify`: models of two classes, or one model of many."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.analysis.averages import averages, micro_average
from detecteval.analysis.document import Document, new_document, numbers_of
from detecteval.analysis.one_vs_rest import doubts, judge, rarity
from detecteval.analysis.plan import Plan
from detecteval.analysis.units import RowUnits
from detecteval.binary.areas import paired_delong_variance
from detecteval.binary.intervals import around, quantile, two_sided_p, with_verdicts
from detecteval.binary.record import Record
from detecteval.binary.resampling import clusters_of_rarer_label, resampled_auc, variance_of
from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.problems import CodedWarning, examples


def describe_models(units: RowUnits, plan: Plan, warnings: Iterable[CodedWarning], read: dict[str, Any]) -> Document:
    """`read` holds the settings that say how the table was read."""
    judged = {name: judge(units, label, plan) for label, name in enumerate(units.names)}
    records = {name: item.record for name, item in judged.items()}
    baseline, *others = records.values()
    changes = [_change(units, label, record, baseline, plan) for label, record in enumerate(others, 1)]
    for record, change in zip(others, with_verdicts(changes, plan.reporting.ci_level), strict=True):
        record["versus_baseline"] = change
    document = new_document(
        "classify",
        read | plan.settings(nested=units.nested, resampled="group"),
        [*warnings, *doubts(judged, plan, absent_is_odd=True), *rarity(records, plan.unit)],
        notes=[note._asdict() for note in _other_scale(units, plan)],
        **({} if others else {"summary": numbers_of(baseline)}),
        scores=records,
    )
    return plan.held_to_target(document, "scores/*")


def _change(units: RowUnits, label: int, record: Record, baseline: Record, plan: Plan) -> Record:
    """The difference in AUC, by DeLong's paired test or, for nested rows, by resampling both models alike."""
    if record["auc"] is None:
        return {"difference": None, "ci": None, "p": None, "undefined": {"difference": record["undefined"]["auc"]}}
    difference, first, second = record["auc"] - baseline["auc"], units.cases(0), units.cases(label)
    fewest = clusters_of_rarer_label(first) if units.nested else min(record["positives"], record["negatives"])
    if fewest < 2:
        variance = 0.0
    elif units.nested:
        draws = plan.draws(units.clusters)
        variance = variance_of(resampled_auc(second, draws) - resampled_auc(first, draws), fewest)
    else:
        variance = paired_delong_variance(first.positive, first.scores, second.scores)
    error, freedom = math.sqrt(variance), fewest - 1 if units.nested else None
    return {
        "difference": difference,
        "ci": around(difference, error * quantile(plan.reporting.ci_level, freedom), -1) if error else None,
        "p": two_sided_p(difference, error, fewest, freedom),
        "undefined": {} if error else {"ci": "the difference has no spread to estimate"},
    }


def _other_scale(units: RowUnits, plan: Plan) -> list[CodedWarning]:
    odd = [] if plan.sets_threshold else [name for name in units.names if not units.are_shares(name)]
    message = (
        f"The scores of {examples(odd)} are not between 0 and 1, so the default threshold, 0.5, may mean little. "
        "Give --threshold or --at."
    )
    return [warning_codes.DEFAULT_THRESHOLD.saying(message)] if odd else []


def describe_classes(
    units: RowUnits, label: Indices, scores: Floats, group: Indices | None, plan: Plan, warnings: Iterable[CodedWarning]
) -> Document:
    """`scores` is [class, row]. Without a threshold, a row is called its top class, the first of equals."""
    count, top = len(units.names), scores.argmax(axis=0)
    judged = {
        name: judge(units, index, plan, None if plan.sets_threshold else units.any_row(top == index))
        for index, name in enumerate(units.names)
    }
    records = {name: item.record for name, item in judged.items()}
    overall = averages(records.values())
    overall["micro"] = micro_average(records.values(), [units.cases(index) for index in range(count)])
    # Accuracy is the share of right rows, and so has the interval of a prevalence.
    right = RowUnits({"right": (top == label, np.zeros(label.size))}, group, "row")
    accuracy = judge(right, 0, plan, top == label).record
    settings = plan.settings(nested=units.nested, resampled="group")
    document = new_document(
        "classify",
        settings | ({} if plan.sets_threshold else {"threshold": None}),
        [*warnings, *doubts(judged, plan, absent_is_odd=True)],
        notes=[note._asdict() for note in rarity(records, plan.unit)],
        summary={"accuracy": accuracy["prevalence"]}
        | {f"macro_{name}": overall["macro"][name] for name in ("auc", "average_precision", "sensitivity", "f1")},
        ci={"accuracy": accuracy["ci"]["prevalence"]},
        classes={name: {"one_vs_rest": record} for name, record in records.items()},
        one_vs_rest={"unit": plan.unit, **overall},
        confusion={
            "labels": list(units.names),
            "counts": np.bincount(label * count + top, minlength=count**2).reshape(count, count).tolist(),
        },
    )
    return plan.held_to_target(document, "classes/*/one_vs_rest")
