"""From a difference and its spread to an interval, a test and a verdict. See docs/intervals.md."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from detecteval.binary.intervals import holm, quantile, two_sided_p
from detecteval.binary.schema import Change, Interval, Verdict

_POWER = 0.8
_LEAST_P = 1e-12


class Gap(NamedTuple):
    """A model's number minus the baseline's."""

    estimate: float
    error: float  # the standard error
    excess: float = 0.0  # by how much bias may have made the estimate too high
    freedom: float | None = None  # of Student's t; None for the normal curve
    limit: float = 1.0  # no difference can be larger

    def interval(self, level: float) -> Interval:
        half_width = quantile(level, self.freedom) * self.error
        low = self.estimate - half_width - max(self.excess, 0)
        high = self.estimate + half_width - min(self.excess, 0)
        return [max(low, -self.limit), min(high, self.limit)]

    @property
    def p(self) -> float:
        """It is under 1 - level just where the interval leaves out 0."""
        beyond_bias = abs(self.estimate) - max(math.copysign(1, self.estimate) * self.excess, 0)
        return two_sided_p(max(beyond_bias, 0), self.error, self.freedom)

    def detectable(self, level: float) -> float:
        """The least true difference that a test at this level would show four times in five."""
        return (quantile(level, self.freedom) + quantile(2 * _POWER - 1, self.freedom)) * self.error


class Tested(NamedTuple):
    """One member of a family. Without a `p`, it could not be tested, and does not count in the family."""

    difference: float | None
    interval: Interval | None
    p: float | None
    gap: Gap | None


def judged(family: Sequence[Tested], level: float, *, less_is_better: bool = False, size: int = 0) -> list[Change]:
    """Each with Holm's adjusted p, and what that allows one to say. `size` counts tests that were not looked at too."""
    p_values = [member.p for member in family if member.p is not None]
    size = max(size, len(p_values))
    adjusted = iter(holm([*p_values, *[None] * (size - len(p_values))]))
    changes: list[Change] = []
    for difference, interval, p, gap in family:
        p_adjusted = None if p is None else next(adjusted)
        is_shown = p_adjusted is not None and p_adjusted < 1 - level
        verdict: Verdict = "unclear"
        if is_shown and difference:
            verdict = "better" if (difference < 0) == less_is_better else "worse"
        detectable = None if gap is None or p is None else gap.detectable(1 - (1 - level) / size)
        changes.append(
            {
                "difference": difference,
                "ci": interval,
                "p": p,
                "p_adjusted": p_adjusted,
                "verdict": verdict,
                "detectable": detectable,
            }
        )
    return changes


def agreeing(change: Change, level: float) -> Change:
    """With an interval that leaves out 0 just where there is a verdict.

    Holm's correction may withhold one, and the exact test may differ from the interval either way.
    """
    difference, interval, p = change["difference"], change["ci"], change["p"]
    if difference is None or interval is None:
        return change
    low, high = interval
    if change["verdict"] == "unclear" or p is None:
        return {**change, "ci": [min(low, 0.0), max(high, 0.0)]}
    if low <= 0 <= high:  # the end near 0 goes where a normal test with this p would put it
        near_end = difference * (1 - quantile(level) / quantile(1 - max(p, _LEAST_P)))
        return {**change, "ci": [near_end, high] if difference > 0 else [low, near_end]}
    return change


def least_p(clusters: int) -> float:
    """That of the sign test, where all the clusters agree."""
    return math.ldexp(2, -clusters)


def can_be_tested(clusters: Sequence[int], level: float) -> list[bool]:
    """Tests that could not pass even so stay out of their family, which spares the others a harsher correction.

    This is Tarone's rule. It looks at the counts alone, so the error rate holds.
    """
    rising = sorted(map(least_p, clusters))
    size = 1
    while size < len(rising) and rising[size] < (1 - level) / size:
        size += 1
    return [least_p(count) < (1 - level) / size for count in clusters]
