"""The intervals of one BINARY record. In place of one that would claim certainty stands the reason why."""

import math
from collections.abc import Mapping
from typing import NamedTuple

from detecteval.binary import intervals
from detecteval.binary.areas import delong_variance
from detecteval.binary.confusion import PROPORTIONS, Confusion
from detecteval.binary.intervals import Interval
from detecteval.binary.sweep import Sweep

LOGIT_UNDER = 30  # under so many positives or negatives, the AUC's spread is too skewed for the plain scale
_ONE_CLUSTER = "its units all lie in one image or group"


class Nesting(NamedTuple):
    """What resampling the clusters showed."""

    worth: Mapping[str, float]
    auc_variance: float
    clusters: int  # that hold the rarer label


def proportion_intervals(
    counts: Confusion, method: str, level: float, nesting: Nesting | None
) -> dict[str, Interval | str]:
    found: dict[str, Interval | str] = {}
    interval = intervals.PROPORTION_METHODS[method]
    for name, fraction in PROPORTIONS.items():
        successes, trials = fraction(*counts)
        worth = nesting.worth[name] if nesting else 1
        if trials:
            found[name] = interval(successes * worth, trials * worth, level) if worth else _ONE_CLUSTER
    return found


def derived_intervals(values: Mapping[str, float], found: Mapping[str, Interval | str]) -> dict[str, Interval | str]:
    """F1 rises with the overlap alone. Youden's J and balanced accuracy are sensitivity plus specificity, scaled."""
    derived: dict[str, Interval | str] = {}
    if overlap := found.get("overlap"):
        derived["f1"] = overlap if isinstance(overlap, str) else [2 * end / (1 + end) for end in overlap]
    sensitivity, specificity = found.get("sensitivity"), found.get("specificity")
    if isinstance(sensitivity, list) and isinstance(specificity, list):
        low, high = intervals.of_sum((values["sensitivity"], values["specificity"]), (sensitivity, specificity))
        derived |= {"balanced_accuracy": [low / 2, high / 2], "youden": [low - 1, high - 1]}
    elif sensitivity and specificity:
        derived |= {"balanced_accuracy": _ONE_CLUSTER, "youden": _ONE_CLUSTER}
    return derived


def ratio_intervals(
    values: Mapping[str, float | None], counts: Confusion, level: float, nesting: Nesting | None
) -> dict[str, Interval | str]:
    """The log method. Each cell that enters a ratio adds 1/cell to the variance, less 1/total where it is a rate."""
    ill, well = (nesting.worth["sensitivity"], nesting.worth["specificity"]) if nesting else (1, 1)
    tp, fp, fn, tn = counts.tp * ill, counts.fp * well, counts.fn * ill, counts.tn * well
    found: dict[str, Interval | str] = {}
    for name, cells, totals in (
        ("lr_positive", (tp, fp), (tp + fn, fp + tn)),
        ("lr_negative", (fn, tn), (tp + fn, fp + tn)),
        ("odds_ratio", (tp, fp, fn, tn), ()),
    ):
        ratio = values[name]
        if not ratio or not all(cells):
            found[name] = "a cell is zero" if ill and well else _ONE_CLUSTER
            continue
        variance = sum(1 / cell for cell in cells) - sum(1 / total for total in totals)
        found[name] = intervals.on_log_scale(ratio, variance, level) if cells != totals else "a cell is zero"
    return found


def auc_interval(sweep: Sweep, level: float, nesting: Nesting | None) -> Interval | str:
    auc, fewest = sweep.auc, nesting.clusters if nesting else min(sweep.positives, sweep.negatives)
    if auc is None or fewest < 2:
        return "positives or negatives lie in one image or group" if nesting else "only one positive or negative"
    if auc in (0, 1):
        return "the labels are perfectly separated, which leaves no spread to estimate"
    error = math.sqrt(nesting.auc_variance if nesting else delong_variance(sweep))
    if error < 1e-12:
        return "the scores leave no spread to estimate"
    reach = error * intervals.quantile(level, fewest - 1 if nesting else None)
    return intervals.on_logit_scale(auc, reach) if nesting or fewest < LOGIT_UNDER else intervals.around(auc, reach)
