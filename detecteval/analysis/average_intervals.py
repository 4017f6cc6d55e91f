"""Intervals for the macro and the weighted averages of the one-vs-rest statistics."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.analysis.averages import AVERAGED, RATES
from detecteval.analysis.schema import BinaryRecord, Interval, Intervals
from detecteval.analysis.units import Units
from detecteval.binary.confusion import Confusion, gradient
from detecteval.binary.influence import on_areas
from detecteval.binary.intervals import Term, of_mean
from detecteval.binary.resampling import counts_by_cluster
from detecteval.binary.sweep import UNSCORED
from detecteval.data.arrays import Flags, Floats

_FROM_MINUS_ONE = ("mcc", "youden")
_KINDS = ("macro", "weighted")


def average_intervals(
    records: Sequence[BinaryRecord], units: Units, calls: Callable[[int], Flags | float], level: float
) -> dict[str, Intervals]:
    """`calls` gives a class's threshold, or which of its units are called positive."""
    # The classes share their images, so their errors may go together.
    summed = np.zeros((len(_KINDS), len(AVERAGED), units.clusters))
    terms: list[list[Term]] = [[] for _ in AVERAGED]  # weighted by positives
    for label, record in enumerate(records):
        if not record["positives"]:
            continue
        influence = _influence_of_clusters(record, units, label, calls(label))
        summed[0] += influence
        summed[1] += record["positives"] * influence
        for name, own, variance in zip(AVERAGED, terms, np.einsum("ij,ij->i", influence, influence), strict=True):
            own += _term(record, name, float(variance))

    unweighted = [[term._replace(weight=1.0) for term in own] for own in terms]
    intervals: dict[str, Intervals] = {}
    for kind, of_statistics, variances in zip(_KINDS, (unweighted, terms), (summed**2).sum(axis=2), strict=True):
        intervals[kind] = {
            name: _of_mean(name, own, float(variance), level)
            for name, own, variance in zip(AVERAGED, of_statistics, variances, strict=True)
        }
    return intervals


def _lowest(name: str) -> float:
    return -1.0 if name in _FROM_MINUS_ONE else 0.0


def _term(record: Mapping[str, Any], name: str, variance: float) -> list[Term]:
    """Empty where the statistic is undefined. One without an interval could be anything."""
    if record[name] is None:
        return []
    interval = record["ci"][name] or [_lowest(name), 1.0]
    return [Term(record[name], interval, variance, record["positives"], record["positives"])]


def _of_mean(name: str, terms: list[Term], variance_of_sum: float, level: float) -> Interval | None:
    if not terms:
        return None
    if_independent = sum(term.weight**2 * term.variance for term in terms)
    return of_mean(terms, variance_of_sum / if_independent if if_independent else 1.0, level, _lowest(name))


def _influence_of_clusters(record: Mapping[str, Any], units: Units, label: int, calls: Flags | float) -> Floats:
    """By [statistic, cluster]."""
    cases = units.cases_to_resample(label)
    influence = np.zeros((len(AVERAGED), units.clusters))
    if record["average_precision"] is not None:
        # One more unit stands for the negatives that are not listed.
        of_areas = on_areas(units.sweep(label), np.append(cases.positive, False), np.append(cases.scores, UNSCORED))
        for position, of_units in enumerate(of_areas):
            influence[position] = np.bincount(cases.cluster, of_units[:-1], units.clusters)
            influence[position] += of_units[-1] * cases.unlisted()
    if record["tp"] is not None:
        called = cases.scores >= calls if isinstance(calls, float) else calls
        counts = Confusion(*(record[cell] for cell in Confusion._fields))
        slopes = [[0.0] * len(counts) if record[name] is None else gradient(name, counts) for name in RATES]
        influence[-len(RATES) :] = np.array(slopes) @ np.array(counts_by_cluster(cases, called, units.clusters), float)
    return influence
