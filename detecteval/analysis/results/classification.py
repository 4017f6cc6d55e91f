"""The result of `classify`: models of two classes, or one model of many."""

from collections.abc import Iterable

import numpy as np

from detecteval.analysis.average_intervals import average_intervals
from detecteval.analysis.averages import averages, micro_average
from detecteval.analysis.column_order import exchanged_column_warnings
from detecteval.analysis.document import as_messages, header, numbers_of
from detecteval.analysis.one_vs_rest import one_vs_rest, one_vs_rest_warnings, rare_positives_warnings
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import (
    BinaryRecord,
    ClassifyClassesDocument,
    ClassifyScoresDocument,
    Settings,
)
from detecteval.analysis.score_changes import add_changes
from detecteval.analysis.units import RowUnits
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Indices, Integers
from detecteval.data.problems import CodedWarning, examples
from detecteval.data.spelling import spell

_MACRO_IN_SUMMARY = ("auc", "average_precision", "sensitivity", "f1")


# Two classes, with one score column for each model


def describe_models(
    units: RowUnits, plan: Plan, warnings: Iterable[CodedWarning], positive: str, reading: Settings
) -> ClassifyScoresDocument:
    """`positive` is the label that high scores stand for. `reading` holds the settings that chose the rows."""
    results = {name: one_vs_rest(units, column, plan) for column, name in enumerate(units.names)}
    records = {name: result.record for name, result in results.items()}
    baseline, *others = records.values()
    add_changes(units, plan, baseline, others)

    settings = {"positive": positive} | plan.settings(nested=units.nested, resampled="group") | reading
    warnings = [
        *warnings,
        *one_vs_rest_warnings(results, plan, expects_positives=True),
        *rare_positives_warnings(records, plan.unit),
    ]
    document: ClassifyScoresDocument = {
        **header("classify", settings, warnings),
        "notes": as_messages([*_default_threshold_notes(units, plan), *_decision_notes(units, are_classes=False)]),
        "summary": numbers_of(baseline),
        "scores": records,
    }
    if others:  # no one model speaks for several
        del document["summary"]
    return plan.held_to_target(document, "scores/*")


def _default_threshold_notes(units: RowUnits, plan: Plan) -> list[CodedWarning]:
    if plan.sets_threshold:
        return []
    names = [name for name in units.names if not units.are_shares(name)]
    if not names:
        return []
    message = (
        f"The scores of {examples(names)} are not between 0 and 1, so the default threshold, 0.5, may mean little. "
        f"Give {spell('threshold')} or {spell('at')}."
    )
    return [warning_codes.DEFAULT_THRESHOLD.saying(message)]


def _decision_notes(units: RowUnits, *, are_classes: bool) -> list[CodedWarning]:
    if are_classes and not all(map(units.is_two_valued, units.names)):  # one class may well be called only rarely
        return []
    names = [name for name in units.names if units.is_two_valued(name)]
    if not names:
        return []
    message = (
        f"The scores of {examples(names)} take only two values, as decisions do. The ROC curve then has one point, "
        "and the AUC is the balanced accuracy there. If the model gives probabilities, use those."
    )
    return [warning_codes.SCORES_ARE_DECISIONS.saying(message)]


# One score column for each class


def describe_classes(
    units: RowUnits,
    label: Indices,
    group: Indices | None,
    plan: Plan,
    warnings: Iterable[CodedWarning],
    reading: Settings,
) -> ClassifyClassesDocument:
    """Without a threshold, a row is called its top class, the first of equals."""
    top_class = units.top_columns()

    def called(column: int) -> Flags | None:
        return None if plan.sets_threshold else units.any_row(top_class == column)

    def calls(column: int) -> Flags | float:
        flags = called(column)
        return float(records[units.names[column]]["threshold"] or 0) if flags is None else flags

    results = {name: one_vs_rest(units, column, plan, called(column)) for column, name in enumerate(units.names)}
    records = {name: result.record for name, result in results.items()}

    overall = averages(records.values(), plan.unit)
    overall["micro"] = micro_average(records.values(), units)
    overall["ci"] = average_intervals(list(records.values()), units, calls, plan.reporting.ci_level)
    macro = {f"macro_{name}": overall["macro"][name] for name in _MACRO_IN_SUMMARY}
    of_macro = {f"macro_{name}": overall["ci"]["macro"][name] for name in _MACRO_IN_SUMMARY}
    right_rows = _describe_right_rows(top_class == label, group, plan)

    settings = plan.settings(nested=units.nested, resampled="group") | reading
    if not plan.sets_threshold:
        settings["threshold"] = None
    counts = _confusion_counts(len(units.names), label, top_class)
    warnings = [
        *warnings,
        *exchanged_column_warnings(units, label, counts),
        *one_vs_rest_warnings(results, plan, expects_positives=True),
    ]
    document: ClassifyClassesDocument = {
        **header("classify", settings, warnings),
        "notes": as_messages([*rare_positives_warnings(records, plan.unit), *_decision_notes(units, are_classes=True)]),
        "summary": {"accuracy": right_rows["prevalence"], **macro},
        "ci": {"accuracy": right_rows["ci"]["prevalence"], **of_macro},
        "classes": {name: {"one_vs_rest": record} for name, record in records.items()},
        "one_vs_rest": overall,
        "confusion": {"labels": list(units.names), "counts": counts.tolist()},
    }
    return plan.held_to_target(document, "classes/*/one_vs_rest")


def _describe_right_rows(is_right: Flags, group: Indices | None, plan: Plan) -> BinaryRecord:
    """Accuracy is the prevalence of right rows, and so has the interval of a prevalence."""
    no_scores = np.zeros(is_right.size)
    units = RowUnits({"right": (is_right, no_scores)}, group, "row")
    return one_vs_rest(units, 0, plan, is_right).record


def _confusion_counts(classes: int, label: Indices, top_class: Indices) -> Integers:
    return np.bincount(label * classes + top_class, minlength=classes**2).reshape(classes, classes)
