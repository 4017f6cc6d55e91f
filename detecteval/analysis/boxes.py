"""A class's boxes at the lowest IoU threshold: its curve, and its counts at a confidence threshold."""

from typing import Any

import numpy as np

from detecteval.binary.confusion import Confusion, statistic, statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Flags, Floats
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

BOX_STATISTICS = {"precision": "ppv", "recall": "sensitivity", "f1": "f1"}


def judged_boxes(matches: Matches, label: int) -> tuple[Flags, Floats]:
    """Whether each of the class's predictions is a hit, and its score; ignored ones are left out."""
    rows = matches.ranking.rows_of(label)
    verdict, score = matches.verdict[rows], matches.ranking.score[rows]
    if verdict.max(initial=0) == IGNORED:
        judged = verdict != IGNORED
        verdict, score = verdict[judged], score[judged]
    return verdict == HIT, score


def box_sweep(hit: Flags, score: Floats, objects: int) -> Sweep:
    """Missed objects are positives without a score. The false alarms are not negatives: `tn` means nothing here."""
    return Sweep.of_ranked(hit, score, objects, hit.size - int(np.count_nonzero(hit)))


def at_threshold(sweep: Sweep, threshold: float | None) -> dict[str, Any]:
    if threshold is None:
        return dict.fromkeys(["threshold", "tp", "fp", "fn", *BOX_STATISTICS])
    counts = sweep.at(threshold)
    record = {"threshold": threshold, "tp": counts.tp, "fp": counts.fp, "fn": counts.fn}
    return record | {name: statistic(formula, counts) for name, formula in BOX_STATISTICS.items()}


def cumulative_steps(hit: Flags, score: Floats, objects: int) -> dict[str, Array]:
    """The precision/recall curve, one row per prediction, with the envelope that AP is taken from."""
    rank = np.arange(1, hit.size + 1)
    tp = hit.cumsum()
    counts = Confusion(tp, rank - tp, objects - tp, 0)
    precision = statistic_column("ppv", counts)
    return {
        "rank": rank,
        "confidence": score,
        "correct": hit,
        "tp": tp,
        "fp": rank - tp,
        "precision": precision,
        "recall": statistic_column("sensitivity", counts),
        "envelope": np.maximum.accumulate(precision[::-1])[::-1],
    }
