"""Confidence intervals and tests. docs/statistics.md names each method."""

import functools
import math
from collections.abc import Sequence

from detecteval.binary.schema import Change, Difference, Interval, Verdict

_LARGEST_EXPONENT = 600  # `math.exp` overflows a little above 700


@functools.cache
def quantile(level: float, freedom: int | None = None) -> float:
    """The two-sided critical value: normal, or Student's with these degrees of freedom."""
    probability = (1 + level) / 2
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


def around(estimate: float, half_width: float, lowest: float = 0.0) -> Interval:
    """The plain interval, cut off at `lowest` and at 1."""
    return [max(lowest, estimate - half_width), min(1.0, estimate + half_width)]


def of_sum(estimates: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """For a sum of independent estimates: their distances to each end add in squares (Newcombe)."""
    total = sum(estimates)
    lows, highs = zip(*intervals, strict=True)
    return [total - math.dist(estimates, lows), total + math.dist(estimates, highs)]


def two_sided_p(difference: float, standard_error: float, units: int, freedom: int | None = None) -> float | None:
    """No difference gives 1. One without any spread is the same in all the `units`, and gets the sign test's p."""
    if difference == 0:
        return 1.0
    if standard_error == 0 and units > 1:
        return 0.5 ** (units - 1)
    if not standard_error > 0:  # it may be NaN
        return None
    test_statistic = abs(difference) / standard_error
    if freedom is None:
        return math.erfc(test_statistic / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -test_statistic))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment. A test that could not be made still counts in the family."""
    tested = {index: p for index, p in enumerate(p_values) if p is not None}
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for rank, index in enumerate(sorted(tested, key=tested.__getitem__)):
        remaining = len(p_values) - rank
        highest = max(highest, min(1.0, tested[index] * remaining))
        adjusted[index] = highest
    return adjusted


def with_verdicts(family: Sequence[Difference], level: float) -> list[Change]:
    """One family of differences, each with its adjusted p and what that allows one to say."""
    adjusted = holm([member["p"] for member in family])
    return [
        {**member, "p_adjusted": p, "verdict": _verdict(member["difference"], p, level)}
        for member, p in zip(family, adjusted, strict=True)
    ]


def _verdict(difference: float | None, p: float | None, level: float) -> Verdict:
    if difference is not None and p is not None and p < 1 - level:
        return "better" if difference > 0 else "worse"
    return "unclear"
