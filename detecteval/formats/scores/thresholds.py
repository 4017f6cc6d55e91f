"""Reading back the JSON of an earlier run, for `--thresholds-from`."""

import math
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.data.problems import InputError, quoted
from detecteval.formats.files.decoding import read_text
from detecteval.formats.files.json_text import parse_json

_READABLE = ("detecteval/1",)


def read_thresholds(given: Any) -> dict[str, float | None] | None:
    """From a result (its file, the object or its dict), or from a plain mapping of names to thresholds."""
    if given is None:
        return None
    origin = "--thresholds-from"
    if isinstance(given, str | os.PathLike):
        origin = str(given)
        given = parse_json(read_text(Path(given))[0], origin)
    elif hasattr(given, "to_dict"):
        given = given.to_dict()
    if not isinstance(given, Mapping):
        raise InputError(f"{origin}: this is not a result. Give what evaluate or classify wrote with --json.")
    found = _of_result(given, origin) if "schema" in given else given
    for name, value in found.items():
        if value is not None and (
            isinstance(value, bool) or not isinstance(value, int | float) or not math.isfinite(value)
        ):
            raise InputError(
                f"{origin}: the threshold of {name!r} is {quoted(value)}. "
                "Give what evaluate or classify wrote with --json, or names with a number each."
            )
    return {str(name): None if value is None else float(value) for name, value in found.items()}


def _of_result(document: Mapping[str, Any], origin: str) -> Mapping[str, Any]:
    if document["schema"] not in _READABLE:
        raise InputError(f"{origin}: its schema, {quoted(document['schema'])}, is unknown here. Upgrade detecteval.")
    try:
        records = document.get("scores") or {name: item["one_vs_rest"] for name, item in document["classes"].items()}
        found = {name: record["threshold"] for name, record in records.items()}
    except (KeyError, TypeError, AttributeError):
        found = {}
    if all(value is None for value in found.values()):
        raise InputError(f"{origin}: this result holds no thresholds. Give one of evaluate or classify, run with --at.")
    return found
