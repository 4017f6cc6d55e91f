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
    untested: NotRequired[list[str]]  # likewise, what a gate could not judge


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
    ci: NotRequired[dict[str, Intervals]]  # of `macro` and `weighted`; for a detector, with `bootstrap`


# evaluate


class DataCounts(TypedDict):
    groups: NotRequired[int]
    images: int
    objects: int
    predictions: int  # as given, also beyond the cap


class AtThresholdIntervals(TypedDict):
    precision: Interval | None
    recall: Interval | None
    f1: Interval | None
    false_alarms: Intervals
    count_error: Interval | None
    count_bias: Interval | None


class AtThreshold(TypedDict):
    """The boxes of a class, or of all pooled, at the confidence threshold. Without one, all is None.

    Released results end at `f1`, and have no pooled record.
    """

    threshold: float | None  # pooled, the one that all share
    tp: int | None
    fp: int | None
    fn: int | None
    precision: float | None
    recall: float | None
    f1: float | None
    under_threshold: NotRequired[int | None]  # those of `fn` that a lower threshold would find
    never_found: NotRequired[int | None]  # the others
    false_alarms: NotRequired[Numbers]  # per_image, per_group; for a class also per_positive, per_negative
    count_error: NotRequired[float | None]
    count_bias: NotRequired[float | None]
    ci: NotRequired[AtThresholdIntervals]  # with `bootstrap`, in slices and in reports


class Recall(TypedDict):
    """Of some objects, at the threshold."""

    objects: int
    found: int | None
    recall: float | None
    ci: Intervals


class Stratum(Recall):
    classes: dict[str, Recall]  # those that have objects in any stratum


class FrocIntervals(TypedDict):
    sensitivity_at: Intervals
    mean: Interval | None


class Froc(TypedDict):
    sensitivity_at: Numbers  # by the rate of false alarms, such as "0.125"
    mean: float | None
    ci: NotRequired[FrocIntervals]  # with `bootstrap`


class ErrorBreakdown(TypedDict):
    AP: float | None  # at the lowest IoU threshold
    ap_lost: Numbers  # by kind of error
    counts: dict[str, int]
    # Released results have neither of these.
    ap_split: NotRequired[Numbers]  # what the AP over all IoU thresholds lacks, by kind and `tightness`; they add up
    never_found: NotRequired[dict[str, int]]  # the objects that no prediction hits, by kind


class WorstImage(TypedDict):
    image: str
    objects: int
    missed: int
    false_alarms: int


class ErrorAnalysis(ErrorBreakdown):
    iou: float | None  # None for points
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
    CPM: NotRequired[float | None]  # under luna16
    ci: NotRequired[Intervals]  # with `bootstrap`
    errors: NotRequired[ErrorBreakdown]  # with `errors`
    calibration: NotRequired[Calibration | None]  # with `errors`


class Evaluation(TypedDict):
    """The numbers of one model: on all images, on a slice, or in a comparison."""

    data: DataCounts
    summary: Numbers
    ci: NotRequired[Intervals]  # with `bootstrap`
    at_threshold: NotRequired[AtThreshold]  # released results have none
    classes: dict[str, DetectionClass]
    one_vs_rest: Averages
    froc: Froc
    strata: NotRequired[dict[str, dict[str, Stratum]]]  # by attribute and value


class EvaluateDocument(BaseDocument, Evaluation):
    notes: list[Message]
    slices: NotRequired[dict[str, dict[str, Evaluation]]]  # by attribute and value
    errors: NotRequired[ErrorAnalysis]  # with `errors`
    calibration: NotRequired[Calibration | None]  # with `errors`


# compare


class ObjectChanges(TypedDict):
    """Objects that are found at the threshold by the model and not by the baseline, and the reverse."""

    gained: int
    lost: int


class ModelChange(Change):
    classes: dict[str, Change]  # those with objects and, for a metric of false calls, those with predictions
    objects: NotRequired[ObjectChanges]  # not for recipes, nor in released results
    non_inferior: NotRequired[bool]  # with `margin`


class ComparedSlice(Evaluation):
    versus_baseline: NotRequired[ModelChange]  # for all but the baseline


class ComparedModel(ComparedSlice):
    slices: NotRequired[dict[str, dict[str, ComparedSlice]]]  # by attribute and value


class Recipe(TypedDict):
    models: list[str]
    mean: float
    ci: Interval | None
    versus_baseline: NotRequired[ModelChange]  # for all but the baseline's recipe


class CompareDocument(BaseDocument):
    notes: list[Message]
    metric: str
    baseline: str
    best: str
    not_shown_worse: list[str]  # the other models that may be as good as the best
    models: dict[str, ComparedModel]
    recipes: NotRequired[dict[str, Recipe]]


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
