"""One pass over the scores, from which the confusion matrix, ROC, AUC and PR all follow."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detecteval.binary.confusion import FRACTIONS, Confusion, statistic_column
from detecteval.data.arrays import Array, Flags, Floats, Integers

UNSCORED = -np.inf


@dataclass(frozen=True, eq=False, repr=False)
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
        unscored = np.searchsorted(rising, UNSCORED, "right")
        falling = rising[unscored:][::-1]
        ends = ends_of_ties(falling)
        thresholds = falling[ends]

        of_positives = np.sort(scores[positive])
        scored_positives = of_positives[of_positives > UNSCORED]
        place_from_lowest = np.searchsorted(thresholds[::-1], scored_positives)
        tp = np.bincount(place_from_lowest, minlength=thresholds.size)[::-1].cumsum()
        fp = ends + 1 - tp
        positives = of_positives.size
        return cls(thresholds, tp, fp, positives, scores.size - positives)

    @classmethod
    def of_ranked(cls, positive: Flags, scores: Floats, positives: int, negatives: int) -> "Sweep":
        """From the scored units, highest first, and the totals, which include the unscored ones."""
        ends = ends_of_ties(scores)
        tp = positive.astype(np.int64).cumsum()  # converting on the way takes twice as long
        if ends.size < scores.size:
            tp = tp[ends]
            scores = scores[ends]
        return cls(scores, tp, ends + 1 - tp, positives, negatives)

    @classmethod
    def of_parts(cls, parts: Callable[[], Iterable[tuple[Flags, Floats]]]) -> "Sweep":
        """Of all parts pooled, with one in memory at a time. `parts()` gives each one's labels and scores.

        It has only the thresholds that the areas need: each score of a positive, and the number just above it.
        """
        of_positives = np.sort(np.concatenate([scores[positive] for positive, scores in parts()]))
        steps = np.unique(of_positives[of_positives > UNSCORED])
        rising = np.union1d(steps, np.nextafter(steps, np.inf))
        tp = of_positives.size - np.searchsorted(of_positives, rising)
        fp = np.zeros_like(tp)
        negatives = 0
        for positive, scores in parts():
            of_negatives = np.sort(scores[~positive])
            fp += of_negatives.size - np.searchsorted(of_negatives, rising)
            negatives += of_negatives.size
        return cls(rising[::-1], tp[::-1], fp[::-1], of_positives.size, negatives)

    @classmethod
    def pooled(cls, sweeps: Sequence["Sweep"]) -> "Sweep":
        """The units of all as one set."""
        scores = np.concatenate([np.empty(0), *(sweep.thresholds for sweep in sweeps)])
        order = np.argsort(-scores)
        ends = ends_of_ties(scores[order])

        def cumulative(columns: Iterable[Integers]) -> Integers:
            gains = np.concatenate([np.empty(0, np.int64), *(np.diff(column, prepend=0) for column in columns)])
            return np.asarray(gains[order].cumsum()[ends])

        return cls(
            thresholds=scores[order][ends],
            tp=cumulative(sweep.tp for sweep in sweeps),
            fp=cumulative(sweep.fp for sweep in sweeps),
            positives=sum(sweep.positives for sweep in sweeps),
            negatives=sum(sweep.negatives for sweep in sweeps),
        )

    def at(self, threshold: float) -> Confusion:
        """A score at or above the threshold is positive."""
        below = int(self.thresholds[::-1].searchsorted(threshold))
        last_passed = self.thresholds.size - below - 1
        if last_passed < 0:
            return self._confusion(0, 0)
        return self._confusion(int(self.tp[last_passed]), int(self.fp[last_passed]))

    def at_each(self, thresholds: Floats) -> Confusion:
        passed = self.thresholds.size - self.thresholds[::-1].searchsorted(thresholds)
        tp, fp = self._from_none_to_all()
        return self._confusion(tp[passed], fp[passed])

    @property
    def counts(self) -> Confusion:
        """The counts at every threshold."""
        return self._confusion(self.tp, self.fp)

    def column(self, name: str) -> Floats:
        """A statistic at every threshold."""
        return statistic_column(name, self.counts)

    def roc_points(self) -> tuple[Floats, Floats, Floats]:
        """Threshold, FPR and sensitivity from (0, 0) to (1, 1). The last threshold is UNSCORED if some units are."""
        thresholds = np.concatenate([[np.inf], self.thresholds, [UNSCORED]])
        tp, fp = self._from_none_to_all()
        all_are_scored = self.positives_are_scored and self.fp[-1] == self.negatives
        kept = slice(-1) if all_are_scored else slice(None)
        counts = self._confusion(tp[kept], fp[kept])
        return thresholds[kept], statistic_column("fpr", counts), statistic_column("sensitivity", counts)

    @cached_property
    def steps(self) -> tuple[Floats, Floats, Floats, Floats]:
        """At each score that a positive has, the unscored last: positives above it and down to it, then negatives.

        Only there does the ROC curve rise, so areas need no other points.
        """
        counts = self._from_none_to_all()
        before = (counts[0, 1:] != counts[0, :-1]).nonzero()[0]
        above = counts.take(before, axis=1).astype(float)
        down_to = counts.take(before + 1, axis=1).astype(float)
        return above[0], down_to[0], above[1], down_to[1]

    @cached_property
    def auc(self) -> float | None:
        """The share of positive-negative pairs that are ranked rightly, ties counting half."""
        if not self.positives or not self.negatives:
            return None
        tp_above, tp, fp_above, fp = self.steps
        rightly_ranked_pairs = (tp - tp_above) @ outranked(fp_above, fp, self.negatives)
        return float(rightly_ranked_pairs / (self.positives * self.negatives))

    @cached_property
    def average_precision(self) -> float | None:
        """Precision at each score, weighted by the recall gained there. Unscored positives gain nothing."""
        if not self.positives:
            return None
        tp_above, tp, _, fp = self.steps
        hits, called = FRACTIONS["ppv"](tp, fp, 0, 0)  # every step has a positive, so it is defined
        weighted = (tp - tp_above) * (hits / called)
        if not self.positives_are_scored:
            weighted = weighted[:-1]
        return float(weighted.sum()) / self.positives

    @property
    def positives_are_scored(self) -> bool:
        """Whether the lowest threshold calls every positive."""
        return bool(self.tp.size and self.tp[-1] == self.positives)

    def _confusion(self, tp: int | Integers, fp: int | Integers) -> Confusion:
        return Confusion(tp, fp, self.positives - tp, self.negatives - fp)

    def _from_none_to_all(self) -> Integers:
        """A row of `tp` and one of `fp`, between the ends at which no unit and every unit is called positive."""
        counts = np.zeros((2, self.tp.size + 2), np.int64)
        counts[0, 1:-1] = self.tp
        counts[1, 1:-1] = self.fp
        counts[0, -1] = self.positives
        counts[1, -1] = self.negatives
        return counts


def outranked(above: Array, down_to: Array, total: int | Floats) -> Floats:
    """How many of `total` units a score outranks, given those above it and down to it. Ties count half."""
    return np.asarray(total - (above + down_to) / 2)


def ends_of_ties(scores: Floats) -> Integers:
    """In sorted scores, the position of the last of each run of equal ones."""
    is_last = np.empty(scores.size, bool)
    np.not_equal(scores[1:], scores[:-1], out=is_last[:-1])
    is_last[-1:] = True
    return is_last.nonzero()[0]
