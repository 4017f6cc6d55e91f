"""What goes with the AUC: DeLong's variance, for one score and for a difference, and the partial area."""

import numpy as np

from detecteval.binary.sweep import Sweep, outranked
from detecteval.data.arrays import Flags, Floats


def delong_variance(sweep: Sweep) -> float:
    """Needs two positives and two negatives. Tied units have one placement, so the sweep's steps suffice."""
    tp_above, tp, fp_above, fp = sweep.steps
    positives, negatives, auc = sweep.positives, sweep.negatives, sweep.auc
    assert auc is not None
    of_positives = ((tp - tp_above) * (outranked(fp_above, fp, negatives) / negatives - auc) ** 2).sum()
    between = fp_above.copy()  # the negatives since the step before
    between[1:] -= fp[:-1]
    of_negatives = (
        (between * (tp_above / positives - auc) ** 2).sum()
        + ((fp - fp_above) * ((tp_above + tp) / (2 * positives) - auc) ** 2).sum()
        + (negatives - fp[-1]) * (1 - auc) ** 2
    )
    return float(of_positives / (positives * (positives - 1)) + of_negatives / (negatives * (negatives - 1)))


def paired_delong_variance(positive: Flags, first: Floats, second: Floats) -> float:
    """The variance of the difference between two AUCs on the same units."""
    variance = 0.0
    for side in (positive, ~positive):
        shift = _placements(second[side], second[~side]) - _placements(first[side], first[~side])
        variance += float(shift.var(ddof=1)) / shift.size if np.ptp(shift) > 1e-15 else 0.0
    return variance


def _placements(scores: Floats, others: Floats) -> Floats:
    """The share of `others` that each score outranks."""
    rising = np.sort(others)
    above, down_to = (rising.size - np.searchsorted(rising, scores, side) for side in ("right", "left"))
    return np.asarray(outranked(above, down_to, rising.size) / rising.size)


def partial_auc(sweep: Sweep, max_fpr: float) -> tuple[float, float]:
    """The area under the ROC curve up to `max_fpr`, and McClish's form of it, in which chance is 0.5."""
    _, fpr, sensitivity = sweep.roc_points()
    stop = int(np.searchsorted(fpr, max_fpr))
    last = np.interp(max_fpr, fpr[stop - 1 : stop + 1], sensitivity[stop - 1 : stop + 1])
    area = float(np.trapezoid(np.append(sensitivity[:stop], last), np.append(fpr[:stop], max_fpr)))
    chance = max_fpr**2 / 2
    return area, (1 + (area - chance) / (max_fpr - chance)) / 2
