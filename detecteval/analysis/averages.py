"""Averages of the classes' one-vs-rest statistics."""

import math
from collections.abc import Collection

from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.record import Record

# Ratios are left out: one infinite class would vanish from the mean and make it look worse than the rest.
_NOT_AVERAGED = ("prevalence", "lr_positive", "lr_negative", "odds_ratio")
AVERAGED = ("auc", "average_precision", *(name for name in FRACTIONS if name not in _NOT_AVERAGED))


def averages(records: Collection[Record]) -> dict[str, Record]:
    """The plain mean and the mean weighted by positives. Both skip nulls."""
    macro, weighted = {}, {}
    for name in AVERAGED:
        known = [(record[name], record["positives"]) for record in records if record[name] is not None]
        weight = sum(positives for _, positives in known)
        macro[name] = math.fsum(value for value, _ in known) / len(known) if known else None
        weighted[name] = math.fsum(value * positives for value, positives in known) / weight if weight else None
    return {"macro": macro, "weighted": weighted}
