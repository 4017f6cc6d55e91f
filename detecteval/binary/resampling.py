"""Resampling whole clusters (patients, images) of units that are not independent of each other."""

import functools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from detecteval.binary.confusion import PROPORTIONS, Confusion
from detecteval.binary.intervals import quantile
from detecteval.binary.sweep import area_under
from detecteval.data.arrays import Array, Bytes, Flags, Floats

_CELLS_AT_ONCE = 1_000_000


class Cases(NamedTuple):
    """Units with their scores (UNSCORED where there is none) and the cluster that each lies in."""

    positive: Flags
    scores: Floats
    cluster: Array


class Draws(NamedTuple):
    """The same three numbers always give the same resamples."""

    clusters: int
    resamples: int
    seed: int

    @property
    def weights(self) -> Bytes:
        """[cluster, resample]: how often it was drawn. Being drawn over 255 times is less likely than 1e-500."""
        return _weights(self)

    def totals(self, row: Array, cluster: Array, rows: int, part: slice = slice(None)) -> Floats:
        """[row, resample]: how many units each resample has in each row of some tally."""
        from scipy.sparse import csr_array

        tally = csr_array((np.ones(row.size, np.int32), (row, cluster)), shape=(rows, self.clusters))
        return np.asarray(tally @ self.weights[:, part], np.float64)


@functools.lru_cache(maxsize=1)
def _weights(draws: Draws) -> Bytes:
    rng = np.random.default_rng(draws.seed)
    weights = np.zeros((draws.resamples, draws.clusters), np.uint8)
    for row in weights if draws.clusters else ():
        row[:] = np.bincount(rng.integers(0, draws.clusters, draws.clusters), minlength=draws.clusters)
    weights = np.ascontiguousarray(weights.T)
    weights.flags.writeable = False
    return weights


def resampled_steps(cases: Cases, draws: Draws) -> Iterator[tuple[slice, Floats, Floats, Floats, Floats]]:
    """For a few resamples at a time, the steps of their ROC curves, by [score of a positive, resample].

    Those are the positives gained, the negatives above and down to that score; and then all negatives.
    """
    levels, level = np.unique(-cases.scores[cases.positive], return_inverse=True)
    others = -cases.scores[~cases.positive]
    # Negatives go to 2i if they lie just above level i, and to 2i + 1 if they tie with it.
    slot = np.searchsorted(levels, others, "left") + np.searchsorted(levels, others, "right")
    step = max(1, _CELLS_AT_ONCE // (levels.size + 1))
    for part in (slice(start, start + step) for start in range(0, draws.resamples, step)):
        gained = draws.totals(level, cases.cluster[cases.positive], levels.size, part)
        fp = draws.totals(slot, cases.cluster[~cases.positive], 2 * levels.size + 1, part).cumsum(axis=0)
        yield part, gained, fp[:-1:2], fp[1::2], fp[-1]


def resampled_auc(cases: Cases, draws: Draws) -> Floats:
    """NaN for a resample that lacks positives or negatives."""
    with np.errstate(invalid="ignore"):
        return np.concatenate(
            [
                area_under(gained, above, fp, gained.sum(axis=0), negatives)
                for _, gained, above, fp, negatives in resampled_steps(cases, draws)
            ]
        )


def variance_of(resampled: Floats, clusters: int) -> float:
    """The bootstrap's variance falls short by a factor of (n - 1) / n."""
    known = resampled[~np.isnan(resampled)]
    return float(known.var(ddof=1)) * clusters / (clusters - 1) if known.size > 1 and np.ptp(known) > 1e-14 else 0.0


def clusters_of_rarer_label(cases: Cases) -> int:
    return min(np.unique(cases.cluster[side]).size for side in (cases.positive, ~cases.positive))


def effective_sample_share(cases: Cases, called: Flags, draws: Draws, level: float) -> Mapping[str, float]:
    """For each proportion, how much of an independent unit one unit is worth; 0 where that cannot be told.

    This is Korn and Graubard's effective sample size: the one that would give the resamples' variance,
    shrunk because few clusters estimate that variance poorly.
    """
    cell = np.where(called, 0, 2) + ~cases.positive  # tp, fp, fn, tn
    by_cluster = Confusion(*(np.bincount(cases.cluster[cell == i], minlength=draws.clusters) for i in range(4)))
    resampled = Confusion(*draws.totals(cell, cases.cluster, 4))
    worth = {}
    for name, fraction in PROPORTIONS.items():
        successes, trials = fraction(*by_cluster)
        clusters, total = int(np.count_nonzero(trials)), int(trials.sum())
        if clusters < 2:
            worth[name] = 0.0
            continue
        with np.errstate(invalid="ignore"):
            variance = variance_of(np.divide(*fraction(*resampled)), clusters)
        share = successes.sum() / total
        if 0 < share < 1 and variance:
            effective = share * (1 - share) / variance * (quantile(level) / quantile(level, clusters - 1)) ** 2
        else:  # nothing varies, so assume the worst: the units of a cluster always agree
            effective = total**2 / float((trials**2).sum())
        worth[name] = min(1.0, float(effective) / total)
    return worth
