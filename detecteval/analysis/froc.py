"""FROC: the share of objects found at fixed rates of false alarms per image."""

import numpy as np

from detecteval.analysis.boxes import box_sweep
from detecteval.analysis.schema import Froc
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Integers
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

RATES = np.array([0.125, 0.25, 0.5, 1, 2, 4, 8])
RATE_NAMES = [f"{rate:g}" for rate in RATES]
_STRIDE = 16  # between the scores that are sampled to find a cut-off


def found_at_rates(tp: Array, fp: Array, images: float) -> Array:
    """From cumulative counts: the most hits at or below each rate. Nothing is interpolated."""
    allowed_alarms = (RATES * images).astype(np.int64)
    steps_taken = fp.searchsorted(allowed_alarms, "right")
    return np.asarray(np.concatenate([[0], tp])[steps_taken])


def froc(sweep: Sweep, images: int) -> Froc:
    objects = sweep.positives
    if not objects:
        return {"sensitivity_at": dict.fromkeys(RATE_NAMES), "mean": None}
    found = found_at_rates(sweep.tp, sweep.fp, images).tolist()
    return {
        "sensitivity_at": {name: count / objects for name, count in zip(RATE_NAMES, found, strict=True)},
        "mean": sum(found) / (len(found) * objects),
    }


def pooled_rows(matches: Matches, most_alarms: float) -> Integers:
    """The judged rows of all classes, best first, far enough down to hold that many false alarms."""
    score = matches.ranking.score
    wanted = matches.verdict != IGNORED
    hits_and_ignored = int(np.count_nonzero(matches.verdict))
    enough_rows = int(most_alarms) + 1 + hits_and_ignored
    # Each class is sorted, so every sampled score but its first stands for a whole stride of scores as high.
    sample = score[::_STRIDE]
    enough_sampled = enough_rows // _STRIDE + 1 + len(matches.classes)
    if enough_sampled < sample.size:
        cut_off = np.partition(sample, -enough_sampled)[-enough_sampled]
        wanted &= score >= cut_off
    rows = np.flatnonzero(wanted)
    return rows[np.argsort(-score[rows])]


def pooled_sweep(matches: Matches) -> Sweep:
    """All classes under one threshold, as far as FROC looks."""
    rows = pooled_rows(matches, RATES[-1] * len(matches.images))
    objects = int(matches.objects().sum())
    return box_sweep(matches.verdict[rows] == HIT, matches.ranking.score[rows], objects)
