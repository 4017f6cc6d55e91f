"""Thresholds from an earlier run, and whether that run chose them on the data at hand."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.frozen import FrozenDict

Fingerprint = tuple[float | None, ...]

_TELLING = ("threshold", "positives", "negatives", "auc", "average_precision", "tp", "fp")
_DIGITS = 9  # other programs may have saved a result with fewer than it had
_NEIGHBOURS = 20  # so many distinct scores on each side show how densely the scores lie
_MOST_DECIMALS = 17
_NO_COINCIDENCE = 1e-4


class StoredThresholds(dict[str, float | None]):
    """By name. `chosen_on` describes the data that they were chosen on, where that is known."""

    chosen_on: Mapping[str, Fingerprint] = FrozenDict()
    shared: float | None = None  # one that was chosen for all classes, and so serves those not named too


def shared_among(thresholds: Mapping[str, float | None] | None) -> float | None:
    return thresholds.shared if isinstance(thresholds, StoredThresholds) else None


def fingerprint(record: Mapping[str, Any]) -> Fingerprint:
    """The numbers of a BINARY record that other data would not repeat."""
    return tuple(None if record[key] is None else round(record[key], _DIGITS) for key in _TELLING)


def chance_of_meeting(threshold: float, sweep: Sweep) -> float | None:
    """How likely a threshold from other data is to equal one of these scores. None if this one does not.

    It is likely where the scores repeat each other, or fill most of the numbers that have so few decimals.
    """
    places = np.flatnonzero(sweep.thresholds == threshold)
    if not places.size:
        return None
    near = slice(max(0, places[0] - _NEIGHBOURS), places[0] + _NEIGHBOURS + 1)
    scores = sweep.thresholds[near]
    units = np.diff(sweep.tp + sweep.fp, prepend=0)[near]
    repeated = units[units > 1].sum() / units.sum()
    decimals = next((count for count in range(_MOST_DECIMALS) if round(threshold, count) == threshold), _MOST_DECIMALS)
    filled = scores.size / (np.ptp(scores) * 10.0**decimals + 1)
    return float(min(1, max(repeated, filled)))


def were_chosen_on(
    records: Mapping[str, Mapping[str, Any]], thresholds: Mapping[str, float | None], chances: Sequence[float | None]
) -> bool:
    """`records` are those that the `thresholds` were applied to, and `chances` each one's `chance_of_meeting`.

    A chosen threshold is always one of its data's scores. Bare numbers leave only that to go by.
    """
    # One class is enough to have supplied a threshold that several share.
    chance_of: dict[float, float | None] = {}
    for record, chance in zip(records.values(), chances, strict=True):
        if chance_of.get(record["threshold"]) is None:
            chance_of[record["threshold"]] = chance
    if not records or None in chance_of.values():
        return False
    chosen_on = thresholds.chosen_on if isinstance(thresholds, StoredThresholds) else {}
    if all(chosen_on.get(name) == fingerprint(record) for name, record in records.items()):
        return True
    return math.prod(chance for chance in chance_of.values() if chance is not None) < _NO_COINCIDENCE
