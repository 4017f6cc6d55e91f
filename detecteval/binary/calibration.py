"""Whether scores can be read as probabilities."""

import numpy as np

from detecteval.binary.schema import Calibration, CalibrationBin
from detecteval.binary.sweep import Sweep

BINS = 10


def calibration(sweep: Sweep) -> Calibration | None:
    """The reliability curve in equal bins, the expected calibration error and the Brier score of the scored units.

    None where there are no scores, or they are not between 0 and 1.
    """
    score = sweep.thresholds
    if not score.size or score[0] > 1 or score[-1] < 0:
        return None
    right = np.diff(sweep.tp, prepend=0)
    wrong = np.diff(sweep.fp, prepend=0)
    units = right + wrong

    edges = np.arange(BINS + 1) / BINS
    bin_of_score = np.searchsorted(edges[1:-1], score)  # a bin includes its upper edge
    count = np.bincount(bin_of_score, units, BINS)
    expected = np.bincount(bin_of_score, units * score, BINS)
    observed = np.bincount(bin_of_score, right, BINS)

    squared_errors = right * (1 - score) ** 2 + wrong * score**2
    bins = np.column_stack([edges[:-1], edges[1:], count, expected, observed])
    return {
        "ece": float(np.abs(expected - observed).sum() / count.sum()),
        "brier": float(squared_errors.sum() / count.sum()),
        "bins": [_describe_bin(*row) for row in bins.tolist()],
    }


def _describe_bin(low: float, high: float, count: float, expected: float, observed: float) -> CalibrationBin:
    """`expected` and `observed` are how many of its units should be right, going by their scores, and are."""
    return {
        "low": low,
        "high": high,
        "count": int(count),
        "confidence": expected / count if count else None,
        "observed": observed / count if count else None,
    }
