"""Nested records as flat rows, for DataFrames and CSV files."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import Document

Row = dict[str, Any]
_BOX_NAMES = {"tp": "box_tp", "fp": "box_fp", "fn": "box_fn", "f1": "box_f1"}


def numbers_of(record: Mapping[str, Any]) -> Row:
    return {key: value for key, value in record.items() if not isinstance(value, dict | list)}


def flat(record: Mapping[str, Any]) -> Row:
    """The numbers of one class. Box counts get a prefix, since units have counts of the same names."""
    row = numbers_of(record)
    row |= {_BOX_NAMES.get(key, key): value for key, value in record.get("at_threshold", {}).items()}
    if "one_vs_rest" in record:
        row |= flat(record["one_vs_rest"])
    return row


def named_records(document: Document) -> Mapping[str, Any]:
    """What a result has one of per row: classes, or its one confusion matrix."""
    if "statistics" in document:
        return {"positive": document["statistics"]}
    return dict(document["classes"])


def class_rows(document: Document) -> dict[str, Row]:
    return {name: flat(record) for name, record in named_records(document).items()}
