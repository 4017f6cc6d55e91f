"""Paired differences between models that were resampled alike, and their verdicts. See docs/comparing.md."""

import itertools
import math
from collections.abc import Mapping, Sequence

from detecteval.analysis.bootstrap import FEWEST_FOR_A_CLASS_TEST, Resampled, Spread
from detecteval.binary.intervals import two_sided_p, with_verdicts
from detecteval.binary.schema import Change, Difference, Interval
from detecteval.data.arrays import Integers, defined

FEWEST_FOR_A_TEST = 10  # images or groups with objects, for the overall metric


def overall_changes(pairs: Sequence[tuple[Resampled, Resampled]], clusters: int, level: float) -> list[Change]:
    """For each pair of means, the second minus the first; all are one family."""
    family = []
    for first, second in pairs:
        family += _differences(second.spread(clusters, first), level, [clusters], FEWEST_FOR_A_TEST)
    return with_verdicts(family, level)


def class_changes(
    baseline: Resampled, others: Sequence[Resampled], clusters: Integers, present: Sequence[bool], level: float
) -> list[list[Change]]:
    """Per model and class that is `present`; all are one family."""
    family: list[Difference] = []
    for other in others:
        differences = _differences(other.spread(clusters, baseline), level, clusters.tolist(), FEWEST_FOR_A_CLASS_TEST)
        family += itertools.compress(differences, present)
    changes = iter(with_verdicts(family, level))
    return [list(itertools.islice(changes, sum(present))) for _ in others]


def best_and_not_shown_worse(means: Mapping[str, Resampled], clusters: int, level: float) -> tuple[str, list[str]]:
    """The best was picked by looking, so any pair could have been its pair: all of them are adjusted for."""
    ranked = sorted(means, key=lambda name: -means[name].estimates[0])
    best, *others = ranked
    pairs = list(itertools.combinations(ranked, 2))
    changes = overall_changes([(means[first], means[second]) for first, second in pairs], clusters, level)
    change_of = dict(zip(pairs, changes, strict=True))
    return best, [other for other in others if change_of[best, other]["verdict"] != "worse"]


def is_biased(spread: Spread) -> bool:
    """Whether the bias of one difference exceeds its standard error."""
    return bool(abs(spread.bias[0]) > spread.error[0])


def _differences(spread: Spread, level: float, clusters: Sequence[int], fewest: int) -> list[Difference]:
    """One for each estimate. Those that rest on under `fewest` clusters are not tested."""
    intervals = spread.intervals(level, lowest=-1)
    rows = zip(spread.estimate.tolist(), spread.bias.tolist(), spread.error.tolist(), intervals, clusters, strict=True)
    return [_difference(*row, fewest) for row in rows]


def _difference(
    estimate: float, bias: float, error: float, interval: Interval | None, clusters: int, fewest: int
) -> Difference:
    if estimate == bias == error == 0:  # identical predictions differ by exactly nothing, however few the images
        return {"difference": 0.0, "ci": [0.0, 0.0], "p": 1.0}
    if clusters < fewest or math.isnan(estimate):
        return {"difference": defined(estimate), "ci": None, "p": None}
    return {"difference": estimate, "ci": interval, "p": two_sided_p(estimate, error, clusters)}
