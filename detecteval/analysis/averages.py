"""Averages of the classes' one-vs-rest statistics."""

import math
from collections.abc import Collection

import numpy as np

from detecteval.binary.confusion import FRACTIONS, Confusion, statistic
from detecteval.binary.record import Record
from detecteval.binary.resampling import Cases
from detecteval.binary.sweep import Sweep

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


def micro_average(records: Collection[Record], cases: Collection[Cases]) -> Record:
    """Every pair of a unit and a class as one case."""
    sweep = Sweep.of(np.concatenate([part.positive for part in cases]), np.concatenate([part.scores for part in cases]))
    cells = [[record[cell] for record in records] for cell in Confusion._fields]
    counts = None if None in cells[0] else Confusion(*map(sum, cells))
    rates = {name: counts and statistic(name, counts) for name in AVERAGED if name in FRACTIONS}
    return {"auc": sweep.auc, "average_precision": sweep.average_precision, **rates}
