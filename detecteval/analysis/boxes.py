"""A class's boxes at the lowest IoU threshold: its sweep and its curve."""

import numpy as np

from detecteval.binary.confusion import Confusion, statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Array, Flags, Floats
from detecteval.detection.matches import Matches
from detecteval.kernels.loops import HIT, IGNORED

# What detection calls each statistic, and what `binary` does.
BOX_STATISTICS = {"precision": "ppv", "recall": "sensitivity", "f1": "f1"}


def judged_boxes(matches: Matches, label: int) -> tuple[Flags, Floats]:
    """Whether each of the class's predictions is a hit, and its score; ignored ones are left out."""
    rows = matches.ranking.rows_of(label)
    verdict = matches.verdict[rows]
    score = matches.ranking.score[rows]
    if verdict.max(initial=0) == IGNORED:  # usually none is, which spares the copies
        judged = verdict != IGNORED
        verdict = verdict[judged]
        score = score[judged]
    return verdict == HIT, score


def box_sweep(hit: Flags, score: Floats, objects: int) -> Sweep:
    """Missed objects are positives without a score. The false alarms are not negatives: `tn` means nothing here."""
    false_alarms = hit.size - int(np.count_nonzero(hit))
    return Sweep.of_ranked(hit, score, objects, false_alarms)


def cumulative_steps(hit: Flags, score: Floats, objects: int) -> dict[str, Array]:
    """The precision/recall curve, one row per prediction, with the envelope that AP is taken from."""
    rank = np.arange(1, hit.size + 1)
    tp = hit.cumsum()
    fp = rank - tp
    counts = Confusion(tp, fp, objects - tp, 0)
    precision = statistic_column("ppv", counts)
    return {
        "rank": rank,
        "confidence": score,
        "correct": hit,
        "tp": tp,
        "fp": fp,
        "precision": precision,
        "recall": statistic_column("sensitivity", counts),
        "envelope": np.maximum.accumulate(precision[::-1])[::-1],
    }
