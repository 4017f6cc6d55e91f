"""The intervals of one BINARY record. In place of one that would claim certainty stands the reason why."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from detecteval.binary import intervals
from detecteval.binary.areas import delong_variance
from detecteval.binary.basis import Basis
from detecteval.binary.confusion import PROPORTIONS, Confusion, gradient, statistic
from detecteval.binary.influence import of_average_precision
from detecteval.binary.schema import Interval
from detecteval.binary.sweep import Sweep

IntervalOrReason = Interval | str
EffectiveShares = Mapping[str, float]  # for each proportion, its effective sample size over its real one

LOGIT_UNDER = 30  # under so many positives or negatives, the AUC's spread is too skewed for the plain scale
_ROUNDING_ERROR = 1e-12
_ONE_CLUSTER = "its units all lie in one image or group"
_ZERO_CELL = "a cell is zero"


class Nesting(NamedTuple):
    """What resampling the clusters showed."""

    effective_share: EffectiveShares
    auc_variance: float
    average_precision_variance: float
    positives: Basis
    rarer_label: Basis

    @property
    def clusters(self) -> int:
        return self.rarer_label.clusters


def proportion_intervals(
    counts: Confusion, method: str, level: float, shares: EffectiveShares | None
) -> dict[str, IntervalOrReason]:
    """For each proportion that has trials, and for F1. Independent units need no `shares`."""
    interval_of = intervals.PROPORTION_METHODS[method]
    by_name: dict[str, IntervalOrReason] = {}
    for name, fraction in PROPORTIONS.items():
        successes, trials = fraction(*counts)
        if not trials:
            continue
        share = shares[name] if shares else 1
        by_name[name] = interval_of(successes * share, trials * share, level) if share else _ONE_CLUSTER
    if "overlap" in by_name:
        by_name["f1"] = _f1_interval(by_name["overlap"])
    return by_name


def _f1_interval(of_overlap: IntervalOrReason) -> IntervalOrReason:
    """F1 rises with the overlap alone."""
    if isinstance(of_overlap, str):
        return of_overlap
    return [2 * end / (1 + end) for end in of_overlap]


def sum_intervals(
    statistics: Mapping[str, float | None], proportions: Mapping[str, IntervalOrReason]
) -> dict[str, IntervalOrReason]:
    """Balanced accuracy and Youden's J are sensitivity plus specificity, scaled."""
    sensitivity = statistics["sensitivity"]
    specificity = statistics["specificity"]
    if sensitivity is None or specificity is None:
        return {}
    of_sensitivity = proportions["sensitivity"]
    of_specificity = proportions["specificity"]
    if isinstance(of_sensitivity, str) or isinstance(of_specificity, str):
        return {"balanced_accuracy": _ONE_CLUSTER, "youden": _ONE_CLUSTER}
    low, high = intervals.of_sum((sensitivity, specificity), (of_sensitivity, of_specificity))
    return {"balanced_accuracy": [low / 2, high / 2], "youden": [low - 1, high - 1]}


def ratio_intervals(
    statistics: Mapping[str, float | None], counts: Confusion, level: float, shares: EffectiveShares | None
) -> dict[str, IntervalOrReason]:
    """Those of the likelihood ratios and the odds ratio."""
    of_positives = shares["sensitivity"] if shares else 1
    of_negatives = shares["specificity"] if shares else 1
    if not of_positives or not of_negatives:
        return dict.fromkeys(("lr_positive", "lr_negative", "odds_ratio"), _ONE_CLUSTER)
    tp = counts.tp * of_positives
    fn = counts.fn * of_positives
    fp = counts.fp * of_negatives
    tn = counts.tn * of_negatives
    totals = (tp + fn, fp + tn)
    return {
        "lr_positive": _ratio_interval(statistics["lr_positive"], (tp, fp), totals, level),
        "lr_negative": _ratio_interval(statistics["lr_negative"], (fn, tn), totals, level),
        "odds_ratio": _ratio_interval(statistics["odds_ratio"], (tp, fp, fn, tn), (), level),
    }


def _ratio_interval(
    ratio: float | None, cells: Sequence[float], totals: Sequence[float], level: float
) -> IntervalOrReason:
    """The log method. Each cell that enters a ratio adds 1/cell to the variance, less 1/total where it is a rate."""
    others_are_zero = cells == totals
    if not ratio or not all(cells) or others_are_zero:
        return _ZERO_CELL
    variance = sum(1 / cell for cell in cells) - sum(1 / total for total in totals)
    return intervals.on_log_scale(ratio, variance, level)


def mcc_interval(mcc: float, counts: Confusion, level: float, shares: EffectiveShares | None) -> IntervalOrReason:
    """The delta method on Fisher's z. Half a case is added to each cell, so that an empty one claims no certainty."""
    of_positives = shares["sensitivity"] if shares else 1
    of_negatives = shares["specificity"] if shares else 1
    if not of_positives or not of_negatives:
        return _ONE_CLUSTER
    worths = (of_positives, of_negatives) * 2  # in the order of the cells
    padded = Confusion._make(count + 0.5 / worth for count, worth in zip(counts, worths, strict=True))
    terms = zip(padded, gradient("mcc", padded), worths, strict=True)
    variance = sum(count * slope**2 / worth for count, slope, worth in terms)
    centre = statistic("mcc", padded) or 0.0
    half_width = intervals.quantile(level) * math.sqrt(variance) / (1 - centre**2)
    low, high = (math.tanh(math.atanh(centre) + side * half_width) for side in (-1, 1))
    return [min(low, mcc), max(high, mcc)]


def average_precision_interval(sweep: Sweep, level: float, nesting: Nesting | None) -> IntervalOrReason:
    """Needs a positive."""
    if not sweep.negatives:
        return "no negatives"
    basis = nesting.positives if nesting else Basis.independent(sweep.positives)
    variance = nesting.average_precision_variance if nesting else of_average_precision(sweep).variance(sweep)
    return basis.score_interval(sweep.average_precision or 0.0, variance, level)


def auc_interval(sweep: Sweep, method: str, level: float, nesting: Nesting | None) -> IntervalOrReason:
    """With DeLong's variance or, for nested units, the bootstrap's."""
    auc = sweep.auc
    basis = nesting.rarer_label if nesting else Basis.independent(min(sweep.positives, sweep.negatives))
    if auc is None or basis.clusters < 2:
        return "positives or negatives lie in one image or group" if nesting else "only one positive or negative"
    variance = nesting.auc_variance if nesting else delong_variance(sweep)
    if method == "score":
        return basis.for_auc().score_interval(auc, variance, level)
    return _around_auc(auc, variance, basis.clusters, level, nesting)


def _around_auc(
    auc: float, variance: float, of_rarer_label: int, level: float, nesting: Nesting | None
) -> IntervalOrReason:
    """The interval from the standard error alone, as pROC gives it."""
    if auc in (0, 1):
        return "the labels are perfectly separated, which leaves no spread to estimate"
    standard_error = math.sqrt(variance)
    if standard_error < _ROUNDING_ERROR:
        return "the scores leave no spread to estimate"
    freedom = of_rarer_label - 1 if nesting else None
    half_width = standard_error * intervals.quantile(level, freedom)
    if nesting or of_rarer_label < LOGIT_UNDER:
        return intervals.on_logit_scale(auc, half_width)
    return intervals.around(auc, half_width)
