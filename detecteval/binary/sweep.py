"""One pass over the scores, from which the confusion matrix, ROC, AUC and PR all follow."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from detecteval.binary.confusion import Confusion, statistic_column
from detecteval.data.arrays import Flags, Floats, Integers

UNSCORED = -np.inf


@dataclass(frozen=True, eq=False)
class Sweep:
    """Cumulative counts at each distinct score, highest first.

    Units without a score are in `positives` and `negatives` only: they tie below every score and
    are never called positive.
    """

    thresholds: Floats
    tp: Integers
    fp: Integers
    positives: int
    negatives: int

    @classmethod
    def of(cls, positive: Flags, scores: Floats) -> "Sweep":
        """From units in any order; UNSCORED marks those without a score."""
        rising = np.sort(scores)  # sorting values is several times faster than sorting indices
        of_positives = np.sort(scores[positive])
        rising = rising[np.searchsorted(rising, UNSCORED, "right") :]
        falling = rising[::-1]
        called = _ends_of_ties(falling) + 1
        thresholds = falling[called - 1]
        below = np.searchsorted(thresholds[::-1], of_positives[of_positives > UNSCORED])
        tp = np.bincount(below, minlength=thresholds.size)[::-1].cumsum()
        return cls(thresholds, tp, called - tp, of_positives.size, scores.size - of_positives.size)

    @classmethod
    def of_ranked(cls, positive: Flags, scores: Floats, positives: int, negatives: int) -> "Sweep":
        """From the scored units, highest first, and the totals, which include the unscored ones."""
        ends = _ends_of_ties(scores)
        tp = positive.cumsum()[ends]
        return cls(scores[ends], tp, ends + 1 - tp, positives, negatives)

    def at(self, threshold: float) -> Confusion:
        """A score at or above the threshold is positive."""
        passed = self.thresholds.size - int(self.thresholds[::-1].searchsorted(threshold))
        tp, fp = (int(self.tp[passed - 1]), int(self.fp[passed - 1])) if passed else (0, 0)
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    @property
    def counts(self) -> Confusion:
        """The counts at every threshold."""
        return Confusion(self.tp, self.fp, self.positives - self.tp, self.negatives - self.fp)

    def column(self, name: str) -> Floats:
        """A statistic at every threshold."""
        return statistic_column(name, self.counts)

    def roc_points(self) -> tuple[Floats, Floats, Floats]:
        """Threshold, FPR and sensitivity from (0, 0) to (1, 1). The last threshold is UNSCORED if some units are."""
        reaches_the_end = self.tp.size and (self.tp[-1], self.fp[-1]) == (self.positives, self.negatives)
        kept = slice(None, -1 if reaches_the_end else None)
        tp = np.concatenate([[0], self.tp, [self.positives]])[kept]
        fp = np.concatenate([[0], self.fp, [self.negatives]])[kept]
        counts = Confusion(tp, fp, self.positives - tp, self.negatives - fp)
        thresholds = np.concatenate([[np.inf], self.thresholds, [UNSCORED]])[kept]
        return thresholds, statistic_column("fpr", counts), statistic_column("sensitivity", counts)

    @cached_property
    def steps(self) -> tuple[Floats, Floats, Floats, Floats]:
        """At each score that a positive has, the unscored last: positives above it and down to it, then negatives.

        Only there does the ROC curve rise, so areas need no other points.
        """
        tp = np.concatenate([[0], self.tp, [self.positives]])
        fp = np.concatenate([[0], self.fp, [self.negatives]])
        before = (tp[1:] != tp[:-1]).nonzero()[0]
        after = before + 1
        return tp[before].astype(float), tp[after].astype(float), fp[before].astype(float), fp[after].astype(float)

    @cached_property
    def auc(self) -> float | None:
        """The share of positive-negative pairs that are ranked rightly, ties counting half."""
        if not self.positives or not self.negatives:
            return None
        tp_above, tp, fp_above, fp = self.steps
        return float(area_under(tp - tp_above, fp_above, fp, self.positives, self.negatives))

    @property
    def average_precision(self) -> float | None:
        """Precision at each score, weighted by the recall gained there. Unscored positives gain nothing."""
        if not self.positives:
            return None
        scored = self.tp.size and self.tp[-1] == self.positives
        tp_above, tp, _, fp = self.steps if scored else (column[:-1] for column in self.steps)
        precision = statistic_column("ppv", Confusion(tp, fp, 0, 0))
        return float(((tp - tp_above) * precision).sum()) / self.positives


def outranked(above: Any, down_to: Any, total: Any) -> Any:
    """How many of `total` units a score outranks, given those above it and down to it. Ties count half."""
    return total - (above + down_to) / 2


def area_under(gained: Floats, fp_above: Floats, fp: Floats, positives: Any, negatives: Any) -> Any:
    """The AUC from the steps of a ROC curve, which lie along the first axis."""
    return (gained * outranked(fp_above, fp, negatives)).sum(axis=0) / (positives * negatives)


def _ends_of_ties(scores: Floats) -> Integers:
    last = np.empty(scores.size, bool)
    np.not_equal(scores[1:], scores[:-1], out=last[:-1])
    last[-1:] = True
    return last.nonzero()[0]
