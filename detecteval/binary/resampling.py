"""Resampling whole clusters (patients, images) of units that are not independent of each other."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.binary.basis import Basis
from detecteval.binary.confusion import Confusion
from detecteval.binary.sweep import UNSCORED
from detecteval.data.arrays import Array, Bytes, Flags, Floats, stable_order, starts_of
from detecteval.kernels import loops

_SINGLE_TOTALS = 5
_ROUNDING_ERROR = 1e-14  # resamples that differ by less are equal


class Population:
    """How many units each cluster has. Classes that share it have it resampled once, not once each."""

    def __init__(self, by_cluster: Array) -> None:
        self.by_cluster = by_cluster
        self._by_resample: dict[Draws, Floats] = {}

    def by_resample(self, draws: "Draws") -> Floats:
        if draws not in self._by_resample:
            cluster = np.repeat(np.arange(draws.clusters), self.by_cluster)
            self._by_resample[draws] = total_under(cluster, draws.weights)
        return self._by_resample[draws]


class Cases(NamedTuple):
    """Units with their scores (UNSCORED where there is none) and the cluster that each lies in."""

    positive: Flags
    scores: Floats
    cluster: Array
    population: Population | None = None  # its units that are not listed here are negatives without a score

    def unlisted(self) -> Array | int:
        """By cluster."""
        if self.population is None:
            return 0
        by_cluster = self.population.by_cluster
        return np.asarray(by_cluster - np.bincount(self.cluster, minlength=by_cluster.size))


class Draws(NamedTuple):
    """The same three numbers always give the same resamples."""

    clusters: int
    resamples: int
    seed: int

    @property
    def weights(self) -> Bytes:
        """[cluster, resample]: how often it was drawn. Being drawn over 255 times is less likely than 1e-500."""
        return _weights(self)

    def batches(self, size: int) -> Iterator[slice]:
        """The resamples, so many at a time."""
        for start in range(0, self.resamples, size):
            yield slice(start, start + size)


@functools.lru_cache(maxsize=1)
def _weights(draws: Draws) -> Bytes:
    rng = np.random.default_rng(draws.seed)
    clusters = draws.clusters
    by_resample = np.zeros((draws.resamples, clusters), np.uint8)
    if clusters:
        for resample in by_resample:
            drawn = rng.integers(0, clusters, clusters)
            resample[:] = np.bincount(drawn, minlength=clusters)
    weights = np.ascontiguousarray(by_resample.T)
    weights.flags.writeable = False
    return weights


class SweepTotals(NamedTuple):
    """By resample, as `loops.resample_sweep` describes them."""

    positives: Floats
    negatives: Floats
    scored_positives: Floats
    pairs_lost: Floats
    precision: Floats
    found: Floats  # [budget, resample]

    @property
    def auc(self) -> Floats:
        """NaN for a resample that lacks positives or negatives."""
        pairs = self.positives * self.negatives
        return 1 - self.pairs_lost / np.where(pairs, pairs, np.nan)


def sweep_under(cases: Cases, weights: Bytes, budgets: Floats | None = None, linear: bool = False) -> SweepTotals:
    """Of the cases that are listed. `budgets` are numbers of false alarms, by [rate, resample]."""
    falling = -cases.scores  # negated, so that sorting puts the highest first
    steps = np.unique(falling[cases.positive])
    # Block 2i holds the negatives just before step i, and block 2i + 1 the cases that have its score.
    block = np.searchsorted(steps, falling, "left") + np.searchsorted(steps, falling, "right")
    order = stable_order(block)
    totals = loops.resample_sweep(
        starts_of(block, 2 * steps.size + 1),
        2 * int(np.searchsorted(steps, -UNSCORED)) + 1,  # the blocks before that of the unscored positives
        cases.positive[order],
        cases.cluster[order].astype(np.int32),
        weights,
        np.empty((0, weights.shape[1])) if budgets is None else budgets,
        linear,
    )
    return SweepTotals._make([*totals[:_SINGLE_TOTALS], totals[_SINGLE_TOTALS:]])


def total_under(cluster: Array, weights: Bytes) -> Floats:
    """By resample: the weight of items that lie in these clusters."""
    one_block = np.array([0, cluster.size], np.int64)
    no_budgets = np.empty((0, weights.shape[1]))
    are_positive = np.zeros(cluster.size, bool)
    _, negatives, *_ = loops.resample_sweep(
        one_block, 1, are_positive, cluster.astype(np.int32), weights, no_budgets, False
    )
    return np.asarray(negatives)


def resampled_areas(cases: Cases, draws: Draws) -> tuple[Floats, Floats]:
    """The AUC and the average precision; NaN for a resample that lacks what they need."""
    totals = sweep_under(cases, draws.weights)
    if cases.population is not None:  # the units that are not listed tie with the unscored positives
        unlisted = cases.population.by_resample(draws) - totals.positives - totals.negatives
        pairs_lost = totals.pairs_lost + unlisted * (totals.positives - totals.scored_positives) / 2
        totals = totals._replace(negatives=totals.negatives + unlisted, pairs_lost=pairs_lost)
    return totals.auc, totals.precision / np.where(totals.positives, totals.positives, np.nan)


def variance_of(resampled: Floats, clusters: int) -> float:
    """The bootstrap's variance falls short by a factor of (n - 1) / n."""
    known = resampled[~np.isnan(resampled)]
    if clusters > 1 and known.size > 1 and np.ptp(known) > _ROUNDING_ERROR:
        return float(known.var(ddof=1)) * clusters / (clusters - 1)
    return 0.0


def label_bases(cases: Cases) -> tuple[Basis, Basis]:
    """Of the positives, and of the negatives. A cluster is one trial, since its units may be copies of each other."""
    units = np.bincount(cases.cluster) if cases.population is None else cases.population.by_cluster
    positives = np.bincount(cases.cluster[cases.positive], minlength=units.size)
    first, second = Basis.of(positives), Basis.of(units - positives)
    return first._replace(trials=first.even_clusters), second._replace(trials=second.even_clusters)


def counts_by_cluster(cases: Cases, called: Flags, clusters: int) -> Confusion:
    cell = np.where(called, 0, 2) + ~cases.positive  # in the order tp, fp, fn, tn
    counts = [np.bincount(cases.cluster[cell == index], minlength=clusters) for index in range(len(Confusion._fields))]
    counts[-1] += cases.unlisted()
    return Confusion(*counts)
