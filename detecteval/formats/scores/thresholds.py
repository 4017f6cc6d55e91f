"""Reading back the JSON of an earlier run, for `thresholds_from`."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.binary.stored import Fingerprint, StoredThresholds, fingerprint
from detecteval.data import warning_codes
from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import names_flags, spell
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.json_text import parse_json

_READABLE_SCHEMAS = ("detecteval/1",)
_MALFORMED = (KeyError, TypeError, AttributeError)  # what walking JSON of another shape raises


def read_thresholds(given: object) -> StoredThresholds | None:
    """From a result (its file, the object or its dict), or from a plain mapping of names to thresholds."""
    if given is None:
        return None
    content, origin = _load(given)
    if not isinstance(content, Mapping):
        raise InputError(f"{origin}: this is not a result. Give {_a_result()}.")
    is_result = "schema" in content
    thresholds = _thresholds_of_result(content, origin) if is_result else content
    stored = StoredThresholds(
        {str(name): _checked_threshold(value, name, origin) for name, value in thresholds.items()}
    )
    result = content if is_result else _result_beside(given)
    stored.chosen_on = _fingerprints(result)
    stored.shared = _shared(result, stored)
    return stored


def _shared(document: Any, thresholds: Mapping[str, float | None]) -> float | None:
    """A thresholds.json may have been edited since its result was written."""
    try:
        is_shared = document["settings"].get("shared_threshold")
    except _MALFORMED:
        return None
    distinct = set(thresholds.values())
    return distinct.pop() if is_shared and len(distinct) == 1 else None


def _result_beside(given: object) -> Any:
    """A report's thresholds.json holds only numbers. The result that they come from lies beside it."""
    if not isinstance(given, str | os.PathLike) or Path(given).name != "thresholds.json":
        return None
    path = Path(given).with_name("result.json")
    try:
        return _load(path)[0] if path.is_file() else None
    except (InputError, OSError):
        return None


def _fingerprints(document: Any) -> dict[str, Fingerprint]:
    """None at all unless `document` is a result whose thresholds were chosen on its own data."""
    try:
        codes = [warning["code"] for warning in document.get("warnings", [])]
        if document["settings"]["at"] is None and warning_codes.THRESHOLD_CHOSEN_HERE.name not in codes:
            return {}
        return {name: fingerprint(record) for name, record in _binary_records(document).items()}
    except _MALFORMED:
        return {}


def _binary_records(document: Mapping[str, Any]) -> dict[str, Any]:
    return document.get("scores") or {name: record["one_vs_rest"] for name, record in document["classes"].items()}


def _load(given: object) -> tuple[object, str]:
    """The content, and what to call it in a message."""
    if isinstance(given, str | os.PathLike):
        if (in_report := Path(given, "thresholds.json")).is_file():
            raise InputError(f"{given}: this is a folder. Give {in_report}.")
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
        thresholds = {name: record["threshold"] for name, record in _binary_records(document).items()}
    except _MALFORMED:
        thresholds = {}
    if all(value is None for value in thresholds.values()):
        raise InputError(
            f"{origin}: this result holds no thresholds. Give one of evaluate or classify, run with {spell('at')}."
        )
    return thresholds
