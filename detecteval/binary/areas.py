"""What goes with the AUC: DeLong's variance, for one score and for a difference, and the partial area.

A unit's placement is the share of the units with the other label against which it is ranked rightly.
"""

import numpy as np

from detecteval.binary.sweep import Sweep, outranked
from detecteval.data.arrays import Flags, Floats

_ROUNDING_ERROR = 1e-15


def delong_variance(sweep: Sweep) -> float:
    """Needs two positives and two negatives. Tied units have one placement, so the sweep's steps suffice."""
    tp_above, tp, fp_above, fp = sweep.steps
    positives = sweep.positives
    negatives = sweep.negatives
    auc = sweep.auc
    assert auc is not None

    def squared_deviations(units: Floats, placement: Floats) -> float:
        return float((units * (placement - auc) ** 2).sum())

    of_positives = squared_deviations(tp - tp_above, outranked(fp_above, fp, negatives) / negatives)

    # A negative lies between two steps, is tied with one, or lies below the last.
    between_steps = fp_above.copy()
    between_steps[1:] -= fp[:-1]
    of_between = squared_deviations(between_steps, tp_above / positives)
    of_tied = squared_deviations(fp - fp_above, (tp_above + tp) / (2 * positives))
    of_lowest = (negatives - fp[-1]) * (1 - auc) ** 2
    of_negatives = of_between + of_tied + of_lowest

    return float(of_positives / (positives * (positives - 1)) + of_negatives / (negatives * (negatives - 1)))


def paired_delong_variance(positive: Flags, first: Floats, second: Floats) -> float:
    """The variance of the difference between two AUCs on the same units."""
    variance = 0.0
    for side in (positive, ~positive):
        shift = _placements(second[side], second[~side]) - _placements(first[side], first[~side])
        if np.ptp(shift) > _ROUNDING_ERROR:
            variance += float(shift.var(ddof=1)) / shift.size
    return variance


def _placements(scores: Floats, others: Floats) -> Floats:
    """The share of `others` that each score outranks."""
    rising = np.sort(others)
    above = rising.size - np.searchsorted(rising, scores, "right")
    down_to = rising.size - np.searchsorted(rising, scores, "left")
    return outranked(above, down_to, rising.size) / rising.size


def partial_auc(sweep: Sweep, max_fpr: float) -> tuple[float, float]:
    """The area under the ROC curve up to `max_fpr`, and McClish's form of it, in which chance is 0.5."""
    _, fpr, sensitivity = sweep.roc_points()
    stop = int(np.searchsorted(fpr, max_fpr))
    cut_segment = slice(stop - 1, stop + 1)
    at_max_fpr = np.interp(max_fpr, fpr[cut_segment], sensitivity[cut_segment])
    heights = np.append(sensitivity[:stop], at_max_fpr)
    area = float(np.trapezoid(heights, np.append(fpr[:stop], max_fpr)))
    chance = max_fpr**2 / 2
    standardized = (1 + (area - chance) / (max_fpr - chance)) / 2
    return area, standardized
