"""Resampling whole clusters (patients, images) of units that are not independent of each other."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.binary.confusion import PROPORTIONS, Confusion
from detecteval.binary.intervals import quantile
from detecteval.binary.sweep import UNSCORED, area_under
from detecteval.data.arrays import Array, Bytes, Flags, Floats

_CELLS_AT_ONCE = 1_000_000
ROUNDING_ERROR = 1e-14  # resamples that differ by less are equal


class Population:
    """How many units each cluster has. Classes that share it have it resampled once, not once each."""

    def __init__(self, by_cluster: Array) -> None:
        self.by_cluster = by_cluster
        self._by_resample: dict[Draws, Floats] = {}

    def by_resample(self, draws: "Draws") -> Floats:
        if draws not in self._by_resample:
            cluster = np.repeat(np.arange(draws.clusters), self.by_cluster)
            (self._by_resample[draws],) = draws.totals(np.zeros_like(cluster), cluster, rows=1)
        return self._by_resample[draws]


class Cases(NamedTuple):
    """Units with their scores (UNSCORED where there is none) and the cluster that each lies in."""

    positive: Flags
    scores: Floats
    cluster: Array
    population: Population | None = None  # its units that are not listed here are negatives without a score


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

    def totals(self, row: Array, cluster: Array, rows: int, batch: slice = slice(None)) -> Floats:
        """[row, resample]: how many units each resample has in each row of some tally."""
        from scipy.sparse import csr_array

        ones = np.ones(row.size, np.int32)
        # The product widens every weight that it is given, so it gets only those of the clusters that count.
        is_used = np.bincount(cluster, minlength=self.clusters) > 0
        weights = self.weights[is_used, batch]
        place_among_used = is_used.cumsum() - 1
        tally = csr_array((ones, (row, place_among_used[cluster])), shape=(rows, len(weights)))
        return np.asarray(tally @ weights, np.float64)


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


class ResampledSteps(NamedTuple):
    """The steps of the ROC curves of a few resamples, by [score of a positive, resample], highest first."""

    batch: slice  # which resamples these are
    tp_gained: Floats  # the positives with that score
    fp_above: Floats  # the negatives above it
    fp: Floats  # the negatives down to it
    negatives: Floats  # all of them, by resample


def resampled_steps(cases: Cases, draws: Draws) -> Iterator[ResampledSteps]:
    # Scores are negated, so that sorting puts the highest first.
    steps, step_of_positive = np.unique(-cases.scores[cases.positive], return_inverse=True)
    slot = _slot_among(steps, -cases.scores[~cases.positive])
    slots = 2 * steps.size + 1
    positive_cluster = cases.cluster[cases.positive]
    negative_cluster = cases.cluster[~cases.positive]
    batch_size = max(1, _CELLS_AT_ONCE // (steps.size + 1))
    for batch in draws.batches(batch_size):
        tp_gained = draws.totals(step_of_positive, positive_cluster, steps.size, batch)
        fp_gained = draws.totals(slot, negative_cluster, slots, batch)
        if cases.population is not None:
            listed = tp_gained.sum(axis=0) + fp_gained.sum(axis=0)
            fp_gained[_slot_among(steps, -UNSCORED)] += cases.population.by_resample(draws)[batch] - listed
        fp = fp_gained.cumsum(axis=0)
        yield ResampledSteps(batch, tp_gained, fp_above=fp[:-1:2], fp=fp[1::2], negatives=fp[-1])


def _slot_among(steps: Floats, values: Floats | float) -> Array:
    """2i for a value that comes just before step i, and 2i + 1 for one that ties with it."""
    return np.asarray(np.searchsorted(steps, values, "left") + np.searchsorted(steps, values, "right"))


def resampled_auc(cases: Cases, draws: Draws) -> Floats:
    """NaN for a resample that lacks positives or negatives."""
    areas = []
    with np.errstate(invalid="ignore"):
        for steps in resampled_steps(cases, draws):
            positives = steps.tp_gained.sum(axis=0)
            areas.append(area_under(steps.tp_gained, steps.fp_above, steps.fp, positives, steps.negatives))
    return np.concatenate(areas)


def variance_of(resampled: Floats, clusters: int) -> float:
    """The bootstrap's variance falls short by a factor of (n - 1) / n."""
    known = resampled[~np.isnan(resampled)]
    if known.size > 1 and np.ptp(known) > ROUNDING_ERROR:
        return float(known.var(ddof=1)) * clusters / (clusters - 1)
    return 0.0


def clusters_of_rarer_label(cases: Cases) -> int:
    units = np.bincount(cases.cluster) if cases.population is None else cases.population.by_cluster
    positives = np.bincount(cases.cluster[cases.positive], minlength=units.size)
    return int(min(np.count_nonzero(positives), np.count_nonzero(units - positives)))


def effective_sample_share(cases: Cases, called: Flags, draws: Draws, level: float) -> dict[str, float]:
    """For each proportion, how much of an independent unit one unit is worth; 0 where that cannot be told."""
    cells = len(Confusion._fields)
    cell = np.where(called, 0, 2) + ~cases.positive  # in the order tp, fp, fn, tn
    by_cluster = [np.bincount(cases.cluster[cell == index], minlength=draws.clusters) for index in range(cells)]
    by_resample = draws.totals(cell, cases.cluster, cells)
    if cases.population is not None:  # the units that are not listed are true negatives
        by_cluster[-1] += cases.population.by_cluster - np.sum(by_cluster, axis=0)
        by_resample[-1] += cases.population.by_resample(draws) - by_resample.sum(axis=0)
    shares = {}
    for name, fraction in PROPORTIONS.items():
        successes, trials = fraction(*by_cluster)
        with np.errstate(invalid="ignore"):
            resampled = np.divide(*fraction(*by_resample))
        shares[name] = _effective_share(successes, trials, resampled, level)
    return shares


def _effective_share(successes: Array, trials: Array, resampled: Floats, level: float) -> float:
    """From one proportion's successes and trials in each cluster, and its value in each resample.

    This is Korn and Graubard's effective sample size: the one that would give the resamples' variance,
    shrunk because few clusters estimate that variance poorly.
    """
    clusters = int(np.count_nonzero(trials))
    if clusters < 2:
        return 0.0
    total = int(trials.sum())
    proportion = successes.sum() / total
    variance = variance_of(resampled, clusters)
    if 0 < proportion < 1 and variance:
        shrinkage = (quantile(level) / quantile(level, clusters - 1)) ** 2
        effective_size = proportion * (1 - proportion) / variance * shrinkage
    else:  # nothing varies, so assume the worst: the units of a cluster always agree
        effective_size = total**2 / float((trials**2).sum())
    return min(1.0, float(effective_size) / total)
