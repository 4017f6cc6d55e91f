"""What Hugging Face's object-detection pipelines give for one image: a list with a dict for each box."""

from collections.abc import Mapping, Sequence
from typing import Any

from detecteval.data.problems import InputError, quoted
from detecteval.formats.readers.frameworks.restated import Restated

_KEYS = {"score", "label", "box"}
_CORNERS = ("xmin", "ymin", "xmax", "ymax")


def recognises(given: Any) -> bool:
    if not isinstance(given, list | tuple):
        return False
    return not given or (isinstance(given[0], Mapping) and "box" in given[0] and given[0].keys() <= _KEYS)


def restate(records: Sequence[Any]) -> Restated:
    for number, record in enumerate(records):
        box = record.get("box") if isinstance(record, Mapping) else None
        if not isinstance(box, Mapping) or not box.keys() >= set(_CORNERS) or record.get("label") is None:
            raise InputError(f"box {number} is {quoted(record)}. Give its label, and a box of {', '.join(_CORNERS)}.")
    scores = [record.get("score") for record in records]
    return Restated(
        {
            "boxes": [[record["box"][corner] for corner in _CORNERS] for record in records],
            "labels": [record["label"] for record in records],
            "scores": None if None in scores else scores,
        }
    )
