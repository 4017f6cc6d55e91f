"""FROC: the share of objects found at fixed rates of false alarms per image."""

from typing import Any

import numpy as np

from detecteval.analysis.boxes import box_sweep
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

RATES = np.array([0.125, 0.25, 0.5, 1, 2, 4, 8])
RATE_NAMES = [f"{rate:g}" for rate in RATES]
_STRIDE = 16


def found_at_rates(tp: Array, fp: Array, images: float) -> Array:
    """From cumulative counts: the most hits at or below each rate. Nothing is interpolated."""
    return np.asarray(np.concatenate([[0], tp])[fp.searchsorted((RATES * images).astype(np.int64), "right")])


def froc(sweep: Sweep, images: int) -> dict[str, Any]:
    if not sweep.positives:
        return {"sensitivity_at": dict.fromkeys(RATE_NAMES), "mean": None}
    found = found_at_rates(sweep.tp, sweep.fp, images).tolist()
    return {
        "sensitivity_at": {name: hits / sweep.positives for name, hits in zip(RATE_NAMES, found, strict=True)},
        "mean": sum(found) / (len(found) * sweep.positives),
    }


def pooled_rows(matches: Matches, most_alarms: float) -> Array:
    """The judged rows of all classes, best first, far enough down to hold that many false alarms."""
    score = matches.ranking.score
    rows = matches.verdict != IGNORED
    enough = int(most_alarms) + 1 + int(np.count_nonzero(matches.verdict))
    # Each class is sorted, so every sampled score but its first stands for a whole stride of scores as high.
    sample, needed = score[::_STRIDE], enough // _STRIDE + 1 + len(matches.classes)
    if needed < sample.size:
        rows &= score >= np.partition(sample, -needed)[-needed]
    kept = np.flatnonzero(rows)
    return kept[np.argsort(-score[kept])]


def pooled_sweep(matches: Matches) -> Sweep:
    """All classes under one threshold, as far as FROC looks."""
    rows = pooled_rows(matches, RATES[-1] * len(matches.images))
    return box_sweep(matches.verdict[rows] == HIT, matches.ranking.score[rows], int(matches.objects().sum()))
