"""The types of the BINARY and CHANGE records in a result's JSON. None stands for an undefined number."""

from typing import Literal, NotRequired, TypedDict

Interval = list[float]  # low, high
Intervals = dict[str, Interval | None]  # by the name of the number that each belongs to
Verdict = Literal["better", "worse", "unclear"]


class AtPrevalence(TypedDict):
    """The predictive values in a population with another prevalence than the data's."""

    prevalence: float
    ppv: float | None
    npv: float | None
    ci: Intervals


class Unreachable(TypedDict):
    """A rule for choosing the threshold that no threshold meets."""

    rule: str
    best: float | None  # the nearest that any threshold comes


class CalibrationBin(TypedDict):
    low: float
    high: float
    count: int
    confidence: float | None  # the mean score
    observed: float | None  # the share that is right


class Calibration(TypedDict):
    ece: float  # the expected calibration error
    brier: float
    bins: list[CalibrationBin]


class Difference(TypedDict):
    """A model's number minus the baseline's."""

    difference: float | None
    ci: Interval | None
    p: float | None
    undefined: NotRequired[dict[str, str]]  # only in `classify`: why a number is None


class Change(Difference):
    """A difference, judged together with the others of its family."""

    p_adjusted: float | None
    verdict: Verdict
    detectable: NotRequired[float | None]  # the least difference that would show four times in five; not as released


class ScoreChange(Change):
    """That of a score column's AUC."""

    average_precision: NotRequired[Change]  # not as released


class Estimates(TypedDict):
    """Every statistic of two classes. Without a threshold, the counts and all that follows from them are None."""

    positives: int
    negatives: int
    prevalence: float | None
    auc: float | None
    average_precision: float | None
    threshold: float | None
    tp: int | None
    fp: int | None
    fn: int | None
    tn: int | None
    accuracy: float | None
    balanced_accuracy: float | None
    f1: float | None
    mcc: float | None
    sensitivity: float | None
    specificity: float | None
    fpr: float | None
    ppv: float | None
    npv: float | None
    lr_positive: float | None
    lr_negative: float | None
    odds_ratio: float | None
    youden: float | None
    partial_auc: NotRequired[float | None]  # with `max_fpr`
    partial_auc_standardized: NotRequired[float | None]
    at_prevalence: NotRequired[AtPrevalence]  # with `prevalence`


class BinaryRecord(Estimates):
    """The statistics with their intervals."""

    ci: Intervals
    undefined: dict[str, str]  # why a number is None; for its interval, under NAME_ci
    unreachable: NotRequired[Unreachable]
    # Only for the score columns of `classify`:
    versus_baseline: NotRequired[ScoreChange]  # from the second column on
    calibration: NotRequired[Calibration | None]  # after the error analysis
