"""Reading back the JSON of an earlier run, for `thresholds_from`."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import names_flags, spell
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.json_text import parse_json

_READABLE_SCHEMAS = ("detecteval/1",)


def read_thresholds(given: object) -> dict[str, float | None] | None:
    """From a result (its file, the object or its dict), or from a plain mapping of names to thresholds."""
    if given is None:
        return None
    content, origin = _load(given)
    if not isinstance(content, Mapping):
        raise InputError(f"{origin}: this is not a result. Give {_a_result()}.")
    thresholds = _thresholds_of_result(content, origin) if "schema" in content else content
    return {str(name): _checked_threshold(value, name, origin) for name, value in thresholds.items()}


def _load(given: object) -> tuple[object, str]:
    """The content, and what to call it in a message."""
    if isinstance(given, str | os.PathLike):
        text, _ = read_text(Path(given))
        return parse_json(text, str(given)), str(given)
    content = given.to_dict() if hasattr(given, "to_dict") else given
    return content, spell("thresholds_from")


def _a_result() -> str:
    if names_flags():
        return "what evaluate or classify wrote with --json"
    return "a result of evaluate or classify, or its JSON file"


def _checked_threshold(value: object, name: object, origin: str) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value):
        raise InputError(
            f"{origin}: the threshold of {name!r} is {quoted(value)}. Give {_a_result()}, or names with a number each."
        )
    return float(value)


def _thresholds_of_result(document: Mapping[str, Any], origin: str) -> dict[str, object]:
    if document["schema"] not in _READABLE_SCHEMAS:
        raise InputError(f"{origin}: its schema, {quoted(document['schema'])}, is unknown here. Upgrade detecteval.")
    try:
        records = document.get("scores")
        if not records:
            records = {name: record["one_vs_rest"] for name, record in document["classes"].items()}
        thresholds = {name: record["threshold"] for name, record in records.items()}
    except (KeyError, TypeError, AttributeError):
        thresholds = {}
    if all(value is None for value in thresholds.values()):
        raise InputError(
            f"{origin}: this result holds no thresholds. Give one of evaluate or classify, run with {spell('at')}."
        )
    return thresholds
