"""Nested records as flat rows, for DataFrames, CSV files and loggers."""

import re
from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import numbers_of
from detecteval.analysis.schema import BinaryRecord, Calibration, Change, DetectionClass, ErrorBreakdown, Evaluation

FlatRow = dict[str, Any]
ALL_CLASSES = "(all)"
_SHARED_WITH_UNITS = ("tp", "fp", "fn", "f1")  # so the boxes' columns need a prefix
_LOGGED_PER_CLASS = ("AP", "AP50", "precision", "recall", "sensitivity", "specificity", "auc")


def with_ends(record: Mapping[str, Any]) -> FlatRow:
    """A record's numbers, each followed by the ends of its interval where it can have one."""
    intervals = record.get("ci", {})
    row = {}
    for name, value in numbers_of(record).items():
        row[name] = value
        if name in intervals:
            low, high = intervals[name] or (None, None)
            row[f"{name}_low"] = low
            row[f"{name}_high"] = high
    return row


def binary_row(record: BinaryRecord) -> FlatRow:
    row = with_ends(record)
    for name, value in with_ends(record.get("at_prevalence", {})).items():
        if name != "prevalence":
            row[f"{name}_at_prevalence"] = value
    return row


def detection_row(record: DetectionClass) -> FlatRow:
    row = with_ends(record)
    for name, value in with_ends(record["at_threshold"]).items():
        statistic = name.partition("_")[0]
        prefix = "box_" if statistic in _SHARED_WITH_UNITS else ""
        row[prefix + name] = value
    row |= binary_row(record["one_vs_rest"])
    for name, value in with_ends(record["froc"]).items():
        row[f"froc_{name}"] = value
    return row | calibration_row(record.get("calibration"))


def calibration_row(calibration: Calibration | None) -> FlatRow:
    return numbers_of(calibration or {})


def change_row(change: Change | None) -> FlatRow:
    if change is None:
        return {}
    return with_ends({**change, "ci": {"difference": change["ci"]}})


def error_row(errors: ErrorBreakdown) -> FlatRow:
    counts = {f"{kind}_count": count for kind, count in errors["counts"].items()}
    return {"AP": errors["AP"], **errors["ap_lost"], **counts}


def rows_of_slice(part: Evaluation) -> dict[str, FlatRow]:
    """The slice as a whole, and then its classes."""
    summary = with_ends({**part["summary"], "ci": part.get("ci", {})})
    rows = {ALL_CLASSES: {**part["data"], **summary, **part["one_vs_rest"]["macro"]}}
    for name, record in part["classes"].items():
        rows[name] = detection_row(record)
    return rows


def keyed_by_model(summaries: Mapping[str, Mapping[str, Any]]) -> FlatRow:
    """Several models have no summary in common, so their numbers are keyed `model/number`."""
    numbers = {}
    for model, summary in summaries.items():
        for name, value in numbers_of(summary).items():
            numbers[f"{model}/{name}"] = value
    return numbers


def logged_numbers(summary: FlatRow, macro: FlatRow, classes: Mapping[str, FlatRow]) -> dict[str, float]:
    """Names keep to the characters that MLflow allows; classes that this makes alike get a number."""
    numbers = {_loggable(name, also="/"): value for name, value in summary.items()}
    for name, value in macro.items():
        numbers[f"macro_{name}"] = value
    taken = set()
    for index, (name, row) in enumerate(classes.items()):
        label = _loggable(name)
        if label in taken:
            label = f"{label}.{index}"
        taken.add(label)
        numbers |= {f"{key}/{label}": value for key, value in row.items() if key in _LOGGED_PER_CLASS}
    return {name: float(value) for name, value in numbers.items() if value is not None}


def _loggable(name: str, also: str = "") -> str:
    return re.sub(rf"[^\w. {also}-]", "_", name)
