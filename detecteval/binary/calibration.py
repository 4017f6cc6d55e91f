"""Whether scores can be read as probabilities."""

from typing import Any

import numpy as np

from detecteval.binary.sweep import Sweep

BINS = 10


def calibration(sweep: Sweep) -> dict[str, Any] | None:
    """The reliability curve in equal bins, the expected calibration error and the Brier score of the scored units.

    None where there are no scores, or they are not between 0 and 1.
    """
    score = sweep.thresholds
    if not score.size or score[0] > 1 or score[-1] < 0:
        return None
    right, wrong = np.diff(sweep.tp, prepend=0), np.diff(sweep.fp, prepend=0)
    edges = np.arange(BINS + 1) / BINS
    slot = np.searchsorted(edges[1:-1], score)  # a bin includes its upper edge
    count, claimed, observed = (
        np.bincount(slot, weights, BINS) for weights in (right + wrong, (right + wrong) * score, right)
    )
    bins = [
        {
            "low": low,
            "high": high,
            "count": int(n),
            "confidence": said / n if n else None,
            "observed": seen / n if n else None,
        }
        for low, high, n, said, seen in zip(
            *(c.tolist() for c in (edges[:-1], edges[1:], count, claimed, observed)), strict=True
        )
    ]
    return {
        "ece": float(np.abs(claimed - observed).sum() / count.sum()),
        "brier": float((right * (1 - score) ** 2 + wrong * score**2).sum() / count.sum()),
        "bins": bins,
    }
