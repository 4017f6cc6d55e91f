"""Whether scores can be read as probabilities."""

import itertools

import numpy as np

from detecteval.binary.schema import Calibration, CalibrationBin
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Floats, Integers

BINS = 10


def calibration(sweep: Sweep) -> Calibration | None:
    """The reliability curve in equal bins, the expected calibration error and the Brier score of the scored units.

    None where there are no scores, or they are not between 0 and 1.
    """
    score = sweep.thresholds
    if not score.size or score[0] > 1 or score[-1] < 0:
        return None

    # The scores fall, so each bin is one stretch of them. It includes its upper edge.
    edges = np.arange(BINS + 1) / BINS
    above_edge = score.size - np.concatenate([[0], score[::-1].searchsorted(edges[1:-1], "right"), [score.size]])
    observed, wrong_in_bin = (-np.diff(np.where(above_edge, own[above_edge - 1], 0)) for own in (sweep.tp, sweep.fp))
    count = observed + wrong_in_bin

    right, wrong = _gains(sweep.tp), _gains(sweep.fp)
    expected_of_score = right + wrong
    expected_of_score *= score
    stretches = (expected_of_score[start:end] for end, start in itertools.pairwise(above_edge.tolist()))
    expected = np.array([stretch.cumsum()[-1] if stretch.size else 0.0 for stretch in stretches])

    # In place, since fresh arrays cost more than the arithmetic.
    right *= np.square(1 - score)
    wrong *= np.square(score)
    squared_errors = np.add(right, wrong, out=right)
    bins = np.column_stack([edges[:-1], edges[1:], count, expected, observed])
    return {
        "ece": float(np.abs(expected - observed).sum() / count.sum()),
        "brier": float(squared_errors.sum() / count.sum()),
        "bins": [_describe_bin(*row) for row in bins.tolist()],
    }


def _gains(cumulative: Integers) -> Floats:
    gains = cumulative.astype(float)
    gains[1:] -= cumulative[:-1]
    return gains


def _describe_bin(low: float, high: float, count: float, expected: float, observed: float) -> CalibrationBin:
    """`expected` and `observed` are how many of its units should be right, going by their scores, and are."""
    return {
        "low": low,
        "high": high,
        "count": int(count),
        "confidence": expected / count if count else None,
        "observed": observed / count if count else None,
    }
