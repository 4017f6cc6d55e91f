"""The types of every command's JSON. A document is a plain dict, and None stands for an undefined number."""

from typing import Any, NotRequired, TypedDict

from detecteval.binary.schema import AtPrevalence as AtPrevalence
from detecteval.binary.schema import BinaryRecord as BinaryRecord
from detecteval.binary.schema import Calibration as Calibration
from detecteval.binary.schema import CalibrationBin as CalibrationBin
from detecteval.binary.schema import Change as Change
from detecteval.binary.schema import Difference as Difference
from detecteval.binary.schema import Interval as Interval
from detecteval.binary.schema import Intervals as Intervals
from detecteval.binary.schema import Unreachable as Unreachable
from detecteval.binary.schema import Verdict as Verdict

Settings = dict[str, Any]  # whatever shapes the numbers; each option may add a key
Numbers = dict[str, float | None]
Named = str | list[str] | None  # paths as they were given; None for what was in memory
Inputs = dict[str, Named | dict[str, Named]]  # by argument; `compare` may have paths for each model


# Every command


class Message(TypedDict):
    """A warning or a note."""

    code: str
    message: str
    fix: NotRequired[list[str]]  # arguments to append to the command


class RequirementOutcome(TypedDict):
    expression: str  # a condition, or the flag of one of the gates of `compare`
    value: float | None  # under `*`, the worst; for a gate, the number of regressions
    met: bool
    failing: NotRequired[list[str]]  # under `*`, the paths that miss; for a gate, the models or model/class


class Header(TypedDict):
    """What every document starts with."""

    schema: str
    command: str
    settings: Settings
    signature: str
    warnings: list[Message]


class BaseDocument(Header):
    inputs: NotRequired[Inputs]  # absent where all was in memory, and in released results
    requirements: NotRequired[list[RequirementOutcome]]


class ConfusionMatrix(TypedDict):
    labels: list[str]
    counts: list[list[int]]  # rows are the truth


class Averages(TypedDict):
    """The classes' one-vs-rest statistics, averaged."""

    unit: str
    macro: Numbers
    weighted: Numbers  # by positives
    micro: NotRequired[Numbers]  # only in `classify`


# evaluate


class DataCounts(TypedDict):
    groups: NotRequired[int]
    images: int
    objects: int
    predictions: int  # as given, also beyond the cap


class AtThreshold(TypedDict):
    """A class's boxes at its confidence threshold. Without one, all is None."""

    threshold: float | None
    tp: int | None
    fp: int | None
    fn: int | None
    precision: float | None
    recall: float | None
    f1: float | None
    ci: NotRequired[Intervals]  # with `bootstrap`


class FrocIntervals(TypedDict):
    sensitivity_at: Intervals
    mean: Interval | None


class Froc(TypedDict):
    sensitivity_at: Numbers  # by false alarms per image, from "0.125" to "8"
    mean: float | None
    ci: NotRequired[FrocIntervals]  # with `bootstrap`


class ErrorBreakdown(TypedDict):
    AP: float | None  # at the lowest IoU threshold
    ap_lost: Numbers  # by kind of error
    counts: dict[str, int]


class WorstImage(TypedDict):
    image: str
    objects: int
    missed: int
    false_alarms: int


class ErrorAnalysis(ErrorBreakdown):
    iou: float
    confusion: ConfusionMatrix  # the last label is the background
    worst_images: list[WorstImage]


class Measures(TypedDict):
    """A class's value for each key of `summary`. The keys beside AP depend on the protocol, and are not declared."""

    AP: float | None


class DetectionClass(Measures):
    objects: int
    predictions: int
    at_threshold: AtThreshold
    one_vs_rest: BinaryRecord
    froc: Froc
    ci: NotRequired[Intervals]  # with `bootstrap`
    errors: NotRequired[ErrorBreakdown]  # with `errors`
    calibration: NotRequired[Calibration | None]  # with `errors`


class Evaluation(TypedDict):
    """The numbers of one model: on all images, on a slice, or in a comparison."""

    data: DataCounts
    summary: Numbers
    ci: NotRequired[Intervals]  # with `bootstrap`
    classes: dict[str, DetectionClass]
    one_vs_rest: Averages
    froc: Froc


class EvaluateDocument(BaseDocument, Evaluation):
    notes: list[Message]
    slices: NotRequired[dict[str, dict[str, Evaluation]]]  # by attribute and value
    errors: NotRequired[ErrorAnalysis]  # with `errors`
    calibration: NotRequired[Calibration | None]  # with `errors`


# compare


class ModelChange(Change):
    classes: dict[str, Change]  # those with objects


class ComparedModel(Evaluation):
    versus_baseline: NotRequired[ModelChange]  # for all but the baseline


class CompareDocument(BaseDocument):
    notes: list[Message]
    metric: str
    baseline: str
    best: str
    not_shown_worse: list[str]  # the other models that may be as good as the best
    models: dict[str, ComparedModel]


# classify


class ClassifyScoresDocument(BaseDocument):
    """Two classes, scored by one model or several. Its settings have `positive`."""

    notes: list[Message]
    summary: NotRequired[Numbers]  # for one model
    scores: dict[str, BinaryRecord]  # by column; the first is the baseline


class ClassifiedClass(TypedDict):
    one_vs_rest: BinaryRecord
    calibration: NotRequired[Calibration | None]  # after the error analysis


class ClassifyClassesDocument(BaseDocument):
    """One score for each class, from one model."""

    notes: list[Message]
    summary: Numbers
    ci: Intervals
    classes: dict[str, ClassifiedClass]
    one_vs_rest: Averages
    confusion: ConfusionMatrix


ClassifyDocument = ClassifyScoresDocument | ClassifyClassesDocument


# counts


class CountsDocument(BaseDocument):
    summary: Numbers
    statistics: BinaryRecord


# ranked


class RankedClass(TypedDict):
    """The lists have one item for each prediction, best first. `tp` and `fp` are cumulative."""

    objects: int
    predictions: int
    AP: float | None
    confidence: list[float]
    correct: list[bool]
    tp: list[int]
    fp: list[int]
    precision: list[float]
    recall: list[float | None]


class RankedDocument(BaseDocument):
    summary: Numbers
    classes: dict[str, RankedClass]


# check


class CheckSummary(TypedDict):
    images: int
    objects: int
    warnings: int
    predictions: NotRequired[int]


class CheckedTruth(TypedDict):
    format: str
    images: int
    empty_images: int
    images_with_size: int
    classes: int
    objects: int


class CheckedPredictions(TypedDict):
    format: str
    images: int  # that have a prediction
    predictions: int
    score_range: list[float] | None


class CheckedClass(TypedDict):
    objects: int
    images: int  # that hold the class
    crowd: int
    difficult: int
    predictions: NotRequired[int]


class CheckDocument(BaseDocument):
    notes: NotRequired[list[Message]]  # released results have none
    summary: CheckSummary
    truth: CheckedTruth
    predictions: NotRequired[CheckedPredictions]
    classes: dict[str, CheckedClass]
