"""Nested records as flat rows, for DataFrames, CSV files and loggers."""

import re
from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import numbers_of
from detecteval.analysis.schema import (
    AtThreshold,
    BinaryRecord,
    Calibration,
    Change,
    DetectionClass,
    ErrorBreakdown,
    Evaluation,
    Stratum,
)

FlatRow = dict[str, Any]
ALL_CLASSES = "(all)"
_OF_BOXES = ("tp", "fp", "fn", "precision", "recall", "f1")  # units have such numbers too, so these take a prefix
_LOGGED_POOLED = ("threshold", "box_", "false_alarms_", "count_")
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


def box_row(record: AtThreshold) -> FlatRow:
    row = {}
    for name, value in with_ends(record).items():
        prefix = "box_" if name.partition("_")[0] in _OF_BOXES else ""
        row[prefix + name] = value
    intervals: Mapping[str, Any] = record.get("ci", {})
    rates = {**record.get("false_alarms", {}), "ci": intervals.get("false_alarms", {})}
    return row | {f"false_alarms_{name}": value for name, value in with_ends(rates).items()}


def pooled_row(part: Evaluation) -> FlatRow:
    """Empty for a released result."""
    return box_row(part["at_threshold"]) if "at_threshold" in part else {}


def logged_pooled(part: Evaluation) -> FlatRow:
    row = pooled_row(part)
    return {key: row[key] for key in row if key.startswith(_LOGGED_POOLED) and not key.endswith(("_low", "_high"))}


def _called(row: FlatRow, name: str, other_name: str) -> FlatRow:
    """One number of a row, with the ends of its interval, under another name."""
    return {other_name + end: row[name + end] for end in ("", "_low", "_high") if name + end in row}


def detection_row(record: DetectionClass) -> FlatRow:
    boxes = box_row(record["at_threshold"])
    units = binary_row(record["one_vs_rest"])
    row = (
        with_ends(record)
        | boxes
        | _called(boxes, "box_precision", "precision")
        | _called(boxes, "box_recall", "recall")
    )
    row |= units | _called(units, "f1", "unit_f1")
    for name, value in with_ends(record["froc"]).items():
        row[f"froc_{name}"] = value
    return row | calibration_row(record.get("calibration"))


def calibration_row(calibration: Calibration | None) -> FlatRow:
    return numbers_of(calibration or {})


def change_row(change: Change | None) -> FlatRow:
    if change is None:
        return {}
    parts: Mapping[str, Any] = change
    objects = {f"objects_{name}": count for name, count in parts.get("objects", {}).items()}
    return with_ends({**change, "ci": {"difference": change["ci"]}}) | objects


def error_row(errors: ErrorBreakdown) -> FlatRow:
    counts = {f"{kind}_count": count for kind, count in errors["counts"].items()}
    return {"AP": errors["AP"], **errors["ap_lost"], **counts}


def macro_row(part: Evaluation) -> FlatRow:
    averages = part["one_vs_rest"]
    return with_ends({**averages["macro"], "ci": averages.get("ci", {}).get("macro", {})})


def rows_of_slice(part: Evaluation) -> dict[str, FlatRow]:
    """The slice as a whole, and then its classes."""
    summary = with_ends({**part["summary"], "ci": part.get("ci", {})})
    pooled = {f"pooled_{name}": value for name, value in pooled_row(part).items()}  # so that columns sum as released
    rows = {ALL_CLASSES: {**part["data"], **summary, **pooled, **macro_row(part)}}
    for name, record in part["classes"].items():
        rows[name] = detection_row(record)
    return rows


def rows_of_strata(strata: Mapping[str, Mapping[str, Stratum]]) -> list[FlatRow]:
    """Each stratum as a whole, and then its classes."""
    rows = []
    for attribute, of_values in strata.items():
        for value, stratum in of_values.items():
            for name, record in [(ALL_CLASSES, stratum), *stratum["classes"].items()]:
                rows.append({"attribute": attribute, "value": value, "class": name, **with_ends(record)})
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
