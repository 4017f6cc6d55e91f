"""How much one unit moves a statistic: the delta method, where no closed form gives the variance."""

from typing import NamedTuple

import numpy as np

from detecteval.binary.sweep import UNSCORED, Sweep, outranked
from detecteval.data.arrays import Array, Flags, Floats


class Influence(NamedTuple):
    """By the steps of a sweep. A unit between two steps counts with the next; the last item is for those below all."""

    of_positives: Floats
    of_negatives: Floats

    def variance(self, sweep: Sweep) -> float:
        tp_above, tp, _, fp = sweep.steps
        negatives = fp.copy()
        negatives[1:] -= fp[:-1]
        lowest = (sweep.negatives - fp[-1]) * self.of_negatives[-1] ** 2
        return float((tp - tp_above) @ self.of_positives**2 + negatives @ self.of_negatives[:-1] ** 2 + lowest)


def of_average_precision(sweep: Sweep) -> Influence:
    """Needs a positive. A unit changes the precision at its own score and at all lower ones."""
    tp_above, tp, _, fp = sweep.steps
    called = tp + fp
    weight = (tp - tp_above) / called**2
    precision = tp / called
    if not sweep.positives_are_scored:
        weight[-1] = precision[-1] = 0
    of_positives = precision - (sweep.average_precision or 0) + _from_the_end(weight * fp)[:-1]
    return Influence(of_positives / sweep.positives, -_from_the_end(weight * tp) / sweep.positives)


def _from_the_end(terms: Floats) -> Floats:
    """The sum from each term on, and a last 0."""
    sums = np.zeros(terms.size + 1)
    sums[:-1] = terms[::-1].cumsum()[::-1]
    return sums


def on_areas(sweep: Sweep, positive: Flags, scores: Floats) -> tuple[Floats, Floats]:
    """Each unit's influence on the AUC, and on the average precision. The units may be only some of the sweep's."""
    tp_above, tp, fp_above, fp = sweep.steps
    step_scores = np.append(sweep.thresholds[np.diff(sweep.tp, prepend=0) > 0], UNSCORED)[: tp.size]
    step: Array = np.searchsorted(-step_scores, -scores)
    own_step = step[positive]

    on_precision = of_average_precision(sweep)
    average_precision = on_precision.of_negatives[step]
    average_precision[positive] = on_precision.of_positives[own_step]
    if sweep.auc is None:
        return np.zeros(scores.size), average_precision

    is_tied = np.append(step_scores, np.nan)[step] == scores
    positives_above = np.append(tp_above, sweep.positives)[step] + is_tied * np.append(tp - tp_above, 0)[step] / 2
    auc = (positives_above / sweep.positives - sweep.auc) / sweep.negatives
    placement = outranked(fp_above, fp, sweep.negatives)[own_step] / sweep.negatives
    auc[positive] = (placement - sweep.auc) / sweep.positives
    return auc, average_precision
