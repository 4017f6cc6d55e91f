"""The BINARY record of docs/reference.md."""

from collections.abc import Mapping
from typing import NamedTuple

from detecteval.binary.areas import partial_auc
from detecteval.binary.confusion import FRACTIONS, Confusion, statistic, why_undefined
from detecteval.binary.schema import AtPrevalence, BinaryRecord, Estimates, Interval, Intervals
from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import (
    IntervalOrReason,
    Nesting,
    auc_interval,
    average_precision_interval,
    mcc_interval,
    proportion_intervals,
    ratio_intervals,
    sum_intervals,
)

_Statistics = Mapping[str, float | None]
_AREAS = ("auc", "average_precision")
_WITH_INTERVALS = ("prevalence", *_AREAS, *(name for name in FRACTIONS if name != "prevalence"))


class Reporting(NamedTuple):
    """The options that say what a record holds."""

    ci_level: float = 0.95
    interval: str = "wilson"
    prevalence: float | None = None
    max_fpr: float | None = None
    auc_interval: str = "score"


def describe(
    counts: Confusion | None,
    reporting: Reporting,
    sweep: Sweep | None = None,
    threshold: float | None = None,
    nesting: Nesting | None = None,
) -> BinaryRecord:
    """`counts` is None where there are scores but no threshold; all that depends on one is then null."""
    totals = counts or _nothing_called_positive(sweep)
    statistics = _statistics(counts, totals, sweep)
    estimates = _estimates(statistics, counts, totals, threshold)
    undefined = _reasons(statistics, counts, sweep, threshold)

    intervals = _intervals(statistics, counts, totals, reporting, nesting)
    if sweep and sweep.positives:
        intervals["auc"] = auc_interval(sweep, reporting.auc_interval, reporting.ci_level, nesting)
        intervals["average_precision"] = average_precision_interval(sweep, reporting.ci_level, nesting)
    ci, reasons_for_intervals = _split_intervals(statistics, intervals)
    undefined |= reasons_for_intervals

    if reporting.max_fpr is not None and sweep:
        if sweep.auc is None:
            estimates["partial_auc"] = estimates["partial_auc_standardized"] = None
            undefined["partial_auc"] = undefined["partial_auc_standardized"] = undefined["auc"]
        else:
            estimates["partial_auc"], estimates["partial_auc_standardized"] = partial_auc(sweep, reporting.max_fpr)
    if reporting.prevalence is not None:
        estimates["at_prevalence"] = _at_prevalence(estimates, ci, reporting.prevalence)
    return {**estimates, "ci": ci, "undefined": undefined}


def _nothing_called_positive(sweep: Sweep | None) -> Confusion:
    """Counts that still tell the positives and the negatives."""
    return sweep.at(float("inf")) if sweep else Confusion(0, 0, 0, 0)


def _statistics(counts: Confusion | None, totals: Confusion, sweep: Sweep | None) -> _Statistics:
    statistics: dict[str, float | None] = dict.fromkeys([*_AREAS, *FRACTIONS])
    if sweep:
        statistics["auc"] = sweep.auc
        statistics["average_precision"] = sweep.average_precision
    if counts:
        statistics |= {name: statistic(name, counts) for name in FRACTIONS}
    else:
        statistics["prevalence"] = statistic("prevalence", totals)
    return statistics


def _estimates(
    statistics: _Statistics, counts: Confusion | None, totals: Confusion, threshold: float | None
) -> Estimates:
    tp, fp, fn, tn = counts or (None, None, None, None)
    return {
        "positives": totals.positives,
        "negatives": totals.negatives,
        "prevalence": statistics["prevalence"],
        "auc": statistics["auc"],
        "average_precision": statistics["average_precision"],
        "threshold": threshold,
        "tp": tp,
        "fp": fp,
        "fn": fn,
        "tn": tn,
        "accuracy": statistics["accuracy"],
        "balanced_accuracy": statistics["balanced_accuracy"],
        "f1": statistics["f1"],
        "mcc": statistics["mcc"],
        "sensitivity": statistics["sensitivity"],
        "specificity": statistics["specificity"],
        "fpr": statistics["fpr"],
        "ppv": statistics["ppv"],
        "npv": statistics["npv"],
        "lr_positive": statistics["lr_positive"],
        "lr_negative": statistics["lr_negative"],
        "odds_ratio": statistics["odds_ratio"],
        "youden": statistics["youden"],
    }


def _reasons(
    statistics: _Statistics, counts: Confusion | None, sweep: Sweep | None, threshold: float | None
) -> dict[str, str]:
    """Why each undefined number is so."""
    reasons = {name: _why_no_area(sweep) for name in _AREAS if statistics[name] is None}
    if threshold is None:
        reasons["threshold"] = _why_no_threshold(counts, sweep)
    for name in FRACTIONS:
        if statistics[name] is not None:
            continue
        if counts:
            reasons[name] = why_undefined(name, counts)
        elif name == "prevalence":  # which needs no threshold, but some units
            reasons[name] = "no positives"
        else:
            reasons[name] = "no threshold"
    return reasons


def _why_no_area(sweep: Sweep | None) -> str:
    if sweep is None:
        return "no scores"
    return "no negatives" if sweep.positives else "no positives"


def _why_no_threshold(counts: Confusion | None, sweep: Sweep | None) -> str:
    if sweep is None:
        return "no scores"
    return "the highest score decides" if counts else "no threshold"


def _intervals(
    statistics: _Statistics, counts: Confusion | None, totals: Confusion, reporting: Reporting, nesting: Nesting | None
) -> dict[str, IntervalOrReason]:
    """Those of the statistics that follow from the counts."""
    shares = nesting.effective_share if nesting else None
    intervals = proportion_intervals(totals, reporting.interval, reporting.ci_level, shares)
    if counts:
        intervals |= sum_intervals(statistics, intervals)
        intervals |= ratio_intervals(statistics, counts, reporting.ci_level, shares)
        if statistics["mcc"] is not None:
            intervals["mcc"] = mcc_interval(statistics["mcc"], counts, reporting.ci_level, shares)
    return intervals


def _split_intervals(
    statistics: _Statistics, intervals: Mapping[str, IntervalOrReason]
) -> tuple[Intervals, dict[str, str]]:
    """The record's `ci`, and the reasons for those that a defined statistic lacks."""
    ci: Intervals = dict.fromkeys(_WITH_INTERVALS)
    reasons = {}
    for name in _WITH_INTERVALS:
        if statistics[name] is None:
            continue
        interval = intervals[name]
        if isinstance(interval, str):
            reasons[f"{name}_ci"] = interval
        else:
            ci[name] = interval
    return ci, reasons


def _at_prevalence(estimates: Estimates, ci: Intervals, prevalence: float) -> AtPrevalence:
    """Bayes' rule, as the table that this test would give in such a population."""

    def predictive_value(name: str, if_positive: float, if_negative: float) -> float | None:
        """From the chance of a call among the positives and among the negatives."""
        positives = prevalence * if_positive
        negatives = (1 - prevalence) * if_negative
        return statistic(name, Confusion(tp=positives, fp=negatives, fn=positives, tn=negatives))

    def interval(name: str, ratios: Interval | None) -> Interval | None:
        """A predictive value depends on its likelihood ratio alone, and so takes its interval from there."""
        if ratios is None:
            return None
        ends = [predictive_value(name, ratio, 1) for ratio in ratios]
        return [end for end in ends if end is not None]  # both, since the prevalence is under 1

    sensitivity = estimates["sensitivity"]
    specificity = estimates["specificity"]
    ppv = npv = None
    if sensitivity is not None and specificity is not None:
        ppv = predictive_value("ppv", sensitivity, 1 - specificity)
        npv = predictive_value("npv", 1 - sensitivity, specificity)
    lr_negative = ci["lr_negative"]
    return {
        "prevalence": prevalence,
        "ppv": ppv,
        "npv": npv,
        "ci": {
            "ppv": interval("ppv", ci["lr_positive"]),
            "npv": interval("npv", lr_negative[::-1] if lr_negative else None),  # it falls as its ratio rises
        },
    }
