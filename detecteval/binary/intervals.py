"""Confidence intervals and tests. docs/statistics.md names each method."""

import functools
import math
from collections.abc import Sequence
from typing import Any

Interval = list[float]


@functools.cache
def quantile(level: float, freedom: int | None = None) -> float:
    """The two-sided critical value: normal, or Student's with these degrees of freedom."""
    if freedom is None:
        from statistics import NormalDist

        return NormalDist().inv_cdf((1 + level) / 2)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, (1 + level) / 2))


def wilson(successes: float, trials: float, level: float) -> Interval:
    z = quantile(level)
    centre, scale = successes + z * z / 2, trials + z * z
    reach = z * math.sqrt(max(0.0, successes * (trials - successes)) / trials + z * z / 4)
    return [(centre - reach) / scale if successes else 0.0, (centre + reach) / scale if successes < trials else 1.0]


def clopper_pearson(successes: float, trials: float, level: float) -> Interval:
    from scipy.special import betaincinv

    failures, tail = trials - successes, (1 - level) / 2
    return [
        float(betaincinv(successes, failures + 1, tail)) if successes else 0.0,
        float(betaincinv(successes + 1, failures, 1 - tail)) if failures > 0 else 1.0,
    ]


PROPORTION_METHODS = {"wilson": wilson, "exact": clopper_pearson}


def on_log_scale(ratio: float, log_variance: float, level: float) -> Interval:
    factor = math.exp(min(quantile(level) * math.sqrt(log_variance), 600))
    return [ratio / factor, ratio * factor]


def on_logit_scale(share: float, reach: float) -> Interval:
    """`reach` is the half-width that the plain interval would have."""
    factor = math.exp(min(reach / (share * (1 - share)), 600))
    return [share / (share + (1 - share) * factor), share / (share + (1 - share) / factor)]


def around(estimate: float, reach: float, lowest: float = 0.0) -> Interval:
    return [max(lowest, estimate - reach), min(1.0, estimate + reach)]


def of_sum(estimates: Sequence[float], intervals: Sequence[Interval]) -> Interval:
    """For a sum of independent estimates: their distances to each end add in squares (Newcombe)."""
    total = sum(estimates)
    below, above = (math.dist(estimates, ends) for ends in zip(*intervals, strict=True))
    return [total - below, total + above]


def two_sided_p(difference: float, error: float, units: int, freedom: int | None = None) -> float | None:
    """No difference gives 1. One without any spread is the same in all the `units`, and gets the sign test's p."""
    if difference == 0:
        return 1.0
    if not error > 0:
        return 0.5 ** (units - 1) if error == 0 and units > 1 else None
    if freedom is None:
        return math.erfc(abs(difference) / error / math.sqrt(2))
    from scipy.special import stdtr

    return float(2 * stdtr(freedom, -abs(difference) / error))


def holm(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's adjustment. A test that could not be made still counts in the family."""
    tested = sorted((p, index) for index, p in enumerate(p_values) if p is not None)
    adjusted: list[float | None] = [None] * len(p_values)
    highest = 0.0
    for position, (p, index) in enumerate(tested):
        adjusted[index] = highest = max(highest, min(1.0, p * (len(p_values) - position)))
    return adjusted


def with_verdicts(changes: Sequence[dict[str, Any]], level: float) -> list[dict[str, Any]]:
    """One family of differences, each with its adjusted p and what that allows one to say."""
    judged = []
    for change, adjusted in zip(changes, holm([change["p"] for change in changes]), strict=True):
        clear = adjusted is not None and adjusted < 1 - level
        verdict = "unclear" if not clear else "better" if change["difference"] > 0 else "worse"
        judged.append(change | {"p_adjusted": adjusted, "verdict": verdict})
    return judged
