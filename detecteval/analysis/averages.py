"""Averages of the classes' one-vs-rest statistics."""

import math
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from detecteval.analysis.schema import Averages, BinaryRecord, Numbers
from detecteval.analysis.units import Units
from detecteval.binary.confusion import FRACTIONS, Confusion, statistic
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Flags, Floats

# Ratios are left out: one infinite class would vanish from the mean and make it look worse than the rest.
_NOT_AVERAGED = ("prevalence", "lr_positive", "lr_negative", "odds_ratio")
RATES = tuple(name for name in FRACTIONS if name not in _NOT_AVERAGED)
AVERAGED = ("auc", "average_precision", *RATES)


def averages(records: Collection[BinaryRecord], unit: str) -> Averages:
    """The plain mean and the mean weighted by positives. Both skip nulls.

    A class without positives is left out: merely listing it would add a specificity of 1.
    """
    records = [record for record in records if record["positives"]]
    return {
        "unit": unit,
        "macro": {name: _macro_mean(records, name) for name in AVERAGED},
        "weighted": {name: _weighted_mean(records, name) for name in AVERAGED},
    }


def _macro_mean(records: Collection[Mapping[str, Any]], name: str) -> float | None:
    values = [record[name] for record in records if record[name] is not None]
    return math.fsum(values) / len(values) if values else None


def _weighted_mean(records: Collection[Mapping[str, Any]], name: str) -> float | None:
    known = [record for record in records if record[name] is not None]
    positives: int = sum(record["positives"] for record in known)
    total = math.fsum(record[name] * record["positives"] for record in known)
    return total / positives if positives else None


def micro_average(records: Collection[BinaryRecord], units: Units) -> Numbers:
    """Every pair of a unit and a class as one case."""

    def of_each_class() -> Iterator[tuple[Flags, Floats]]:
        for label in range(len(units.names)):
            cases = units.cases(label)
            yield cases.positive, cases.scores

    sweep = Sweep.of_parts(of_each_class)
    counts = _summed_counts(records)
    rates = {name: statistic(name, counts) if counts else None for name in RATES}
    return {"auc": sweep.auc, "average_precision": sweep.average_precision, **rates}


def _summed_counts(records: Collection[Mapping[str, Any]]) -> Confusion | None:
    """None unless every class has counts."""
    if any(record["tp"] is None for record in records):
        return None
    cells = [sum(record[cell] for record in records) for cell in Confusion._fields]
    return Confusion(*cells)
