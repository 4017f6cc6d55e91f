"""Intervals for ratios of counts that come in clusters, such as the boxes of an image. See docs/intervals.md.

Every array has one count for each cluster. The variance is the linearised one of survey sampling, so nothing is drawn.
"""

import math

import numpy as np

from detecteval.binary.confusion import PROPORTIONS, Confusion
from detecteval.binary.intervals import of_difference, quantile
from detecteval.binary.schema import Interval
from detecteval.data.arrays import Array, Floats

_ROUNDING_ERROR = 1e-12


def effective_shares(by_cluster: Confusion, level: float) -> dict[str, float]:
    """`effective_share` for each proportion."""
    return {name: effective_share(*fraction(*by_cluster), level) for name, fraction in PROPORTIONS.items()}


def effective_share(successes: Array, trials: Array, level: float) -> float:
    """How much of an independent trial one trial is worth; 0 where that cannot be told.

    This is Korn and Graubard's effective sample size: the one that would give the variance between the clusters,
    shrunk because few clusters estimate that variance poorly.
    """
    clusters = int(np.count_nonzero(trials))
    if clusters < 2:
        return 0.0
    total = int(trials.sum())
    proportion = successes.sum() / total
    variance = _variance_of_total(successes, trials) / total**2
    even_clusters = total**2 / float((trials**2).sum())  # so many of equal size would be worth as much (Kish)
    if variance > _ROUNDING_ERROR**2:
        shrinkage = (quantile(level) / quantile(level, max(1.0, even_clusters - 1))) ** 2
        effective_size = proportion * (1 - proportion) / variance * shrinkage
    else:  # nothing varies, so assume the worst: the trials of a cluster always agree
        effective_size = even_clusters
    return min(1.0, float(effective_size) / total)


def rate_interval(events: Array, exposure: Array, level: float) -> Interval | None:
    """For events per unit of exposure, such as false alarms per image. None if one cluster has all the exposure.

    This is Fay and Feuer's gamma interval. Its upper end allows for one more cluster with events.
    """
    from scipy.special import gammaincinv

    clusters = int(np.count_nonzero(exposure))
    if clusters < 2:
        return None
    total = float(events.sum())
    variance = _variance_of_total(events, exposure) * (quantile(level, clusters - 1) / quantile(level)) ** 2
    burst = float((events**2).sum()) / total if total else 1.0  # how many events come with the average one

    def end(mean: float, spread: float, probability: float) -> float:
        return float(gammaincinv(mean**2 / spread, probability) * spread / mean / exposure.sum())

    tail = (1 - level) / 2
    low = end(total, max(variance, burst**2), tail) if total else 0.0
    return [low, end(total + burst, variance + burst**2, 1 - tail)]


def signed_rate_interval(surplus: Array, exposure: Array, level: float) -> Interval | None:
    """For a count that may be negative: the rate of the surpluses minus that of the shortfalls."""
    sides = np.maximum(surplus, 0), np.maximum(-surplus, 0)
    of_surplus, of_shortfall = (rate_interval(side, exposure, level) for side in sides)
    if of_surplus is None or of_shortfall is None:
        return None
    over, under = (_residuals(side, exposure) for side in sides)
    scale = math.sqrt((over**2).sum() * (under**2).sum())
    correlation = float((over * under).sum()) / scale if scale else 0.0
    rates = [float(side.sum() / exposure.sum()) for side in sides]
    return of_difference(rates, [of_surplus, of_shortfall], correlation)


def _residuals(counts: Array, exposure: Array) -> Floats:
    return np.asarray(counts - counts.sum() / exposure.sum() * exposure)


def _variance_of_total(counts: Array, exposure: Array) -> float:
    clusters = int(np.count_nonzero(exposure))
    return float((_residuals(counts, exposure) ** 2).sum()) * clusters / (clusters - 1)
