"""Confidence intervals and tests. docs/intervals.md names each method."""

import functools
import math
from collections.abc import Sequence
from typing import NamedTuple

from detecteval.binary.schema import Interval

_LARGEST_EXPONENT = 600  # `math.exp` overflows a little above 700
# Known in advance, since importing `statistics` would add a fortieth to a small run.
_USUAL_LEVEL, _USUAL_QUANTILE = 0.95, 1.9599639845400536


@functools.lru_cache(maxsize=4096)
def quantile(level: float, freedom: float | None = None) -> float:
    """The two-sided critical value: normal, or Student's with these degrees of freedom."""
    probability = (1 + level) / 2
    if freedom is None and level == _USUAL_LEVEL:
        return _USUAL_QUANTILE
    if freedom is None:
        from statistics import NormalDist

        return NormalDist().inv_cdf(probability)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))


def wilson(successes: float, trials: float, level: float) -> Interval:
    z = quantile(level)
    failures = trials - successes
    centre = successes + z * z / 2
    half_width = z * math.sqrt(max(0.0, successes * failures) / trials + z * z / 4)
    scale = trials + z * z
    low = (centre - half_width) / scale if successes else 0.0
    high = (centre + half_width) / scale if successes < trials else 1.0
    return [low, high]


def clopper_pearson(successes: float, trials: float, level: float) -> Interval:
    from scipy.special import betaincinv

    failures = trials - successes
    tail = (1 - level) / 2
    low = float(betaincinv(successes, failures + 1, tail)) if successes else 0.0
    high = float(betaincinv(successes + 1, failures, 1 - tail)) if failures > 0 else 1.0
    return [low, high]


PROPORTION_METHODS = {"wilson": wilson, "exact": clopper_pearson}


def on_log_scale(ratio: float, log_variance: float, level: float) -> Interval:
    log_half_width = quantile(level) * math.sqrt(log_variance)
    factor = math.exp(min(log_half_width, _LARGEST_EXPONENT))
    return [ratio / factor, ratio * factor]


def on_logit_scale(share: float, half_width: float) -> Interval:
    """`half_width` is the one that the plain interval would have."""
    rest = 1 - share
    logit_half_width = half_width / (share * rest)
    factor = math.exp(min(logit_half_width, _LARGEST_EXPONENT))
    return [share / (share + rest * factor), share / (share + rest / factor)]


def around(estimate: float, half_width: float) -> Interval:
    """The plain interval, cut off at 0 and at 1."""
    return [max(0.0, estimate - half_width), min(1.0, estimate + half_width)]


def of_sum(estimates: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """For a sum of independent estimates: their distances to each end add in squares (Newcombe)."""
    total = sum(estimates)
    lows, highs = zip(*intervals, strict=True)
    return [total - math.dist(estimates, lows), total + math.dist(estimates, highs)]


def of_difference(estimates: Sequence[float], intervals: Sequence[Interval], correlation: float) -> Interval:
    """For the first estimate minus the second, from their own intervals (Zou and Donner's MOVER)."""
    first, second = estimates
    (first_low, first_high), (second_low, second_high) = intervals

    def reach(of_first: float, of_second: float) -> float:
        return math.sqrt(max(0.0, of_first**2 + of_second**2 - 2 * correlation * of_first * of_second))

    difference = first - second
    return [
        difference - reach(first - first_low, second_high - second),
        difference + reach(first_high - first, second - second_low),
    ]


class Term(NamedTuple):
    """One class in a mean over classes."""

    estimate: float
    interval: Interval
    variance: float  # as its own clusters show it
    clusters: int
    weight: float = 1.0


def of_mean(terms: Sequence[Term], dependence: float, level: float, lowest: float = 0.0) -> Interval:
    """For a weighted mean of shares, by `of_sum`. Its variance is `dependence` times that of independent terms.

    The interval of a rare class is pulled towards the middle, which a mean of many is not. So each end reaches at least
    as far as the normal interval.
    """
    if len(terms) == 1:
        return terms[0].interval
    total = sum(term.weight for term in terms)
    parts = [(term.weight / total, term) for term in terms]
    estimates = [part * term.estimate for part, term in parts]
    mean = sum(estimates)
    low, high = of_sum(estimates, [[part * end for end in term.interval] for part, term in parts])
    normal = quantile(level) * math.sqrt(sum(part**2 * _unbiased_variance(term, mean) for part, term in parts))
    widening = math.sqrt(max(1.0, dependence))
    return [
        max(lowest, mean - widening * max(mean - low, normal)),
        min(1.0, mean + widening * max(high - mean, normal)),
    ]


def _unbiased_variance(term: Term, mean: float) -> float:
    """One cluster shows no variance, so its distance from the other classes stands in."""
    if term.clusters < 2:
        return term.variance + (term.estimate - mean) ** 2
    return term.variance * term.clusters / (term.clusters - 1)


def two_sided_p(difference: float, standard_error: float, freedom: float | None = None) -> float:
    test_statistic = abs(difference) / standard_error
    if freedom is None:
        return math.erfc(test_statistic / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -test_statistic))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment. None stands for a test that counts in the family, but was not made."""
    tested = {index: p for index, p in enumerate(p_values) if p is not None}
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(tested, key=tested.__getitem__)):
        remaining = len(p_values) - rank
        highest = max(highest, min(1.0, tested[index] * remaining))
        adjusted[index] = highest
    return adjusted
