"""The thresholds at which a slider stops, for scores of any scale."""

from collections.abc import Iterable
from decimal import ROUND_FLOOR, Context

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Floats
from detecteval.report.blocks import SCORE_DIGITS, score_text

_STOPS = 101
_MOST_IN_ONE_STEP = 0.5  # of the positives' distinct scores; with more, even steps are too coarse
_FEWEST_DIGITS = 2
_ALL_DIGITS = 17


def stops_of(sweep: Sweep, count: int = _STOPS) -> Floats:
    """Rising, from one that calls every score. Even steps from 0 to 1 where they serve, else spread over the scores."""
    scores = sweep.thresholds[::-1]
    of_positives = np.flatnonzero((sweep.tp != np.append(0, sweep.tp[:-1]))[::-1])  # places among the scores
    if not scores.size or _suit_even_steps(scores, scores[of_positives]):
        return np.arange(count) / (count - 1)
    # Most scores are of negatives, but the choice of a threshold is made among the positives.
    places = np.linspace(0, scores.size - 1, count // 2 + 1).astype(int)
    if of_positives.size:
        places = np.union1d(places, of_positives[np.linspace(0, of_positives.size - 1, count // 2).astype(int)])
    below = np.where(places > 0, scores[places - 1], -np.inf)
    return np.unique(list(map(_shortest_between, below.tolist(), scores[places].tolist())))


def with_chosen(stops: Floats, chosen: float | None) -> Floats:
    return stops if chosen is None or chosen in stops else np.sort(np.append(stops, chosen))


def shortened(chosen: float | None, sweeps: Iterable[Sweep | None]) -> float | None:
    """To the digits that the tables give it, or to as many more as it needs to call the same scores."""
    if chosen is None or float(score_text(chosen)) == chosen:
        return chosen
    lower = (sweep.thresholds[sweep.thresholds < chosen] for sweep in sweeps if sweep is not None)
    below = max((float(scores.max()) for scores in lower if scores.size), default=-np.inf)
    return _shortest_between(below, float(chosen), SCORE_DIGITS)


def _suit_even_steps(scores: Floats, of_positives: Floats) -> bool:
    if scores[0] < 0 or scores[-1] > 1:
        return False
    telling = of_positives if of_positives.size > 1 else scores
    fullest_step = np.bincount((telling * (_STOPS - 1)).astype(int)).max()
    return bool(fullest_step <= max(1, _MOST_IN_ONE_STEP * telling.size))


def _shortest_between(below: float, score: float, fewest_digits: int = _FEWEST_DIGITS) -> float:
    """A threshold of few digits that calls `score` and not `below`."""
    for digits in range(fewest_digits, _ALL_DIGITS):
        rounded_down = float(Context(digits, ROUND_FLOOR).create_decimal(repr(score)))
        if below < rounded_down <= score:
            return rounded_down
    return score
