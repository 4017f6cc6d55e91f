"""Nested records as flat rows, for DataFrames and CSV files."""

import re
from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import Document, numbers_of

_LOGGED = ("AP", "AP50", "precision", "recall", "sensitivity", "specificity", "auc")
Row = dict[str, Any]
# Boxes and units both have counts and an F1.
_BOX_NAMES = {name: f"box_{name}" for name in ("tp", "fp", "fn", "f1")}


def with_ends(record: Mapping[str, Any]) -> Row:
    """A record's numbers, each followed by the ends of its interval where it can have one."""
    intervals = record.get("ci") or {}
    if "difference" in record:
        intervals = {"difference": record["ci"]}
    row = {}
    for name, value in numbers_of(record).items():
        if name != "ci":
            row[name] = value
        if name in intervals:
            row[f"{name}_low"], row[f"{name}_high"] = intervals[name] or (None, None)
    return row


def flat(record: Mapping[str, Any]) -> Row:
    row = with_ends(record)
    for key, value in with_ends(record.get("at_threshold", {})).items():
        name = key.partition("_")[0]
        row[key.replace(name, _BOX_NAMES.get(name, name))] = value
    if "one_vs_rest" in record:
        row |= flat(record["one_vs_rest"])
    row |= {
        f"{key}_at_prevalence": v
        for key, v in with_ends(record.get("at_prevalence", {})).items()
        if key != "prevalence"
    }
    row |= {f"froc_{key}": value for key, value in with_ends(record.get("froc", {})).items()}
    row |= numbers_of(record.get("calibration") or {})
    return row | with_ends(record.get("versus_baseline", {}))


def named_records(document: Document) -> Mapping[str, Any]:
    """What a result has one of per row: classes, score columns, or its one confusion matrix."""
    if "models" in document:
        document = document["models"][document["baseline"]]
    if "statistics" in document:
        return {"positive": document["statistics"]}
    return dict(document.get("scores") or document["classes"])


def thresholds_of(document: Document) -> dict[str, float | None]:
    """Empty for a result that has none of its own."""
    records = named_records(document) if document["command"] in ("evaluate", "classify") else {}
    return {name: record.get("one_vs_rest", record)["threshold"] for name, record in records.items()}


def class_rows(document: Document) -> dict[str, Row]:
    return {name: flat(record) for name, record in named_records(document).items()}


def model_rows(document: Document, *, per_class: bool) -> list[Row]:
    """A comparison, with one row per model or per model and class."""
    rows = []
    for name, model in document["models"].items():
        change = model.get("versus_baseline", {})
        if per_class:
            rows += [
                {"model": name, "class": label} | flat(record) | with_ends(change.get("classes", {}).get(label, {}))
                for label, record in model["classes"].items()
            ]
        else:
            numbers = model["summary"] | {"auc": model["one_vs_rest"]["macro"]["auc"], "ci": model["ci"]}
            rows.append({"model": name} | with_ends(numbers) | with_ends(change))
    return rows


def error_rows(document: Document) -> dict[str, Row]:
    """Per class, and then overall: the AP lost to each kind of error, and how often it occurs."""
    records = {name: record["errors"] for name, record in document["classes"].items()} | {"(all)": document["errors"]}
    return {
        name: {"AP": r["AP"], **r["ap_lost"], **{f"{kind}_count": n for kind, n in r["counts"].items()}}
        for name, r in records.items()
    }


def slice_rows(document: Document) -> list[Row]:
    """Each slice as a whole, and then its classes."""
    rows = []
    for attribute, parts in document.get("slices", {}).items():
        for value, part in parts.items():
            whole = part["data"] | with_ends(part["summary"] | {"ci": part.get("ci")}) | part["one_vs_rest"]["macro"]
            records = {"(all)": whole} | {name: flat(record) for name, record in part["classes"].items()}
            rows += [{"attribute": attribute, "value": value, "class": name} | row for name, row in records.items()]
    return rows


def headline(document: Document) -> Mapping[str, Any]:
    """The summary. Several models have none in common, so theirs are keyed `model/number`."""
    if "summary" in document:
        return dict(document["summary"])
    records = document.get("scores") or {name: model["summary"] for name, model in document["models"].items()}
    return {f"{name}/{key}": value for name, record in records.items() for key, value in numbers_of(record).items()}


def logged_numbers(document: Document) -> dict[str, float]:
    """Names keep to the characters that MLflow allows; classes that this makes alike get a number."""
    numbers = {_loggable(name, "/"): value for name, value in headline(document).items()}
    numbers |= {f"macro_{name}": value for name, value in document.get("one_vs_rest", {}).get("macro", {}).items()}
    taken: set[str] = set()
    for index, (name, record) in enumerate(document.get("classes", {}).items()):
        label = _loggable(name) if _loggable(name) not in taken else f"{_loggable(name)}.{index}"
        taken.add(label)
        numbers |= {f"{key}/{label}": value for key, value in flat(record).items() if key in _LOGGED}
    return {name: float(value) for name, value in numbers.items() if value is not None}


def _loggable(name: str, also: str = "") -> str:
    return re.sub(rf"[^\w. {also}-]", "_", name)
