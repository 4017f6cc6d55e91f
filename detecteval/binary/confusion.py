"""The statistics of one confusion matrix."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Floats


class Confusion(NamedTuple):
    """Counts at one threshold, or arrays of them for many thresholds."""

    tp: Any
    fp: Any
    fn: Any
    tn: Any

    @property
    def positives(self) -> Any:
        return self.tp + self.fn

    @property
    def negatives(self) -> Any:
        return self.fp + self.tn


_TINY_STEP = 1e-30
_Fraction = Callable[[Any, Any, Any, Any], tuple[Any, Any]]

# Each statistic is one fraction of the counts, so it rounds once and a zero denominator marks it undefined.
FRACTIONS: dict[str, _Fraction] = {
    "prevalence": lambda tp, fp, fn, tn: (tp + fn, tp + fp + fn + tn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn, tp + fp + fn + tn),
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp * (fp + tn) + tn * (tp + fn), 2 * (tp + fn) * (fp + tn)),
    "f1": lambda tp, fp, fn, tn: (2 * tp, 2 * tp + fp + fn),
    "mcc": lambda tp, fp, fn, tn: (tp * tn - fp * fn, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5),
    "sensitivity": lambda tp, fp, fn, tn: (tp, tp + fn),
    "specificity": lambda tp, fp, fn, tn: (tn, fp + tn),
    "fpr": lambda tp, fp, fn, tn: (fp, fp + tn),
    "ppv": lambda tp, fp, fn, tn: (tp, tp + fp),
    "npv": lambda tp, fp, fn, tn: (tn, tn + fn),
    "lr_positive": lambda tp, fp, fn, tn: (tp * (fp + tn), fp * (tp + fn)),
    "lr_negative": lambda tp, fp, fn, tn: (fn * (fp + tn), tn * (tp + fn)),
    "odds_ratio": lambda tp, fp, fn, tn: (tp * tn, fp * fn),
    "youden": lambda tp, fp, fn, tn: (tp * tn - fp * fn, (tp + fn) * (fp + tn)),
}


# The statistics that count successes among trials. `overlap` is not reported; F1 is a function of it.
PROPORTIONS: dict[str, _Fraction] = {
    **{name: FRACTIONS[name] for name in ("prevalence", "accuracy", "sensitivity", "specificity", "fpr", "ppv", "npv")},
    "overlap": lambda tp, fp, fn, tn: (tp, tp + fp + fn),
}


def statistic(name: str, counts: Confusion) -> float | None:
    """One statistic of whole-number counts; None where it is undefined or infinite."""
    numerator, denominator = FRACTIONS[name](*counts)
    return numerator / denominator if denominator else None


def statistic_column(name: str, counts: Confusion) -> Floats:
    """One statistic for arrays of counts; NaN where it is undefined."""
    cells = [np.asarray(count, np.float64) for count in counts]
    numerator, denominator = FRACTIONS[name](*cells)
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.asarray(numerator / denominator)


def gradient(name: str, counts: Confusion) -> list[float]:
    """How a defined statistic moves with each count. A tiny imaginary step gives that without rounding error."""
    slopes = []
    for cell in range(len(counts)):
        moved = [count + 1j * _TINY_STEP * (index == cell) for index, count in enumerate(counts)]
        numerator, denominator = FRACTIONS[name](*moved)
        slopes.append((numerator / denominator).imag / _TINY_STEP)
    return slopes


def why_undefined(name: str, counts: Confusion) -> str:
    """The reason for a statistic whose denominator is zero."""
    numerator, _ = FRACTIONS[name](*counts)
    if numerator:
        return "infinite"
    if name == "ppv":
        return "nothing called positive"
    if name == "npv":
        return "nothing called negative"
    if not counts.positives and name not in ("specificity", "fpr"):
        return "no positives"
    if not counts.negatives:
        return "no negatives"
    return "nothing called negative" if counts.tp + counts.fp else "nothing called positive"
