"""The options that say how to match predictions to objects, and which statistics to compute."""

from typing import Annotated, Literal, TypedDict

from detecteval.options import values
from detecteval.options.inputs import ColumnNames, Numbers, ThresholdsInput, WholeNumbers
from detecteval.options.option import OneOf, Option, Unstated
from detecteval.options.strata import checked_strata


class MatchingOptions(TypedDict, total=False):
    protocol: Annotated[
        str,
        Option("coco", OneOf("protocols"), "The rules of matching and of AP: {choices}.", "NAME"),
    ]
    iou_type: Annotated[
        str,
        Option(
            Unstated("bbox"),
            OneOf("geometries"),
            "The kind of shape to compare: {choices}. The protocols dota and luna16 bring their own.",
            "NAME",
        ),
    ]
    within: Annotated[
        float | str | None,
        Option(
            None,
            values.distance_or_radius,
            "For points: a hit lies at this distance or less or, with the word radius, inside the object's own radius.",
            "D|radius",
        ),
    ]
    repeats: Annotated[
        Literal["false", "ignore"],
        Option(
            Unstated("false"),
            OneOf(),
            "What a second hit on one object is: {choices}. Under luna16 it is always ignored.",
            "NAME",
        ),
    ]
    sigmas: Annotated[
        Numbers | None,
        Option(None, values.positive_numbers, "One spread per keypoint, for a skeleton other than COCO's.", "S,..."),
    ]
    iou: Annotated[
        Numbers | None,
        Option(None, values.overlap_thresholds, "IoU thresholds, instead of the protocol's.", "T,..."),
    ]
    max_dets: Annotated[
        WholeNumbers | None,
        Option(None, values.counts, "Caps on the predictions per image and class. AP uses the largest.", "N,..."),
    ]
    threads: Annotated[
        int | None,
        Option(None, values.count, "The most cores to use, instead of all. Results do not depend on it.", "N"),
    ]


class UnitOptions(TypedDict, total=False):
    unit: Annotated[
        Literal["image", "object", "group"] | None,
        Option(
            None,
            OneOf(),
            "What the statistics of a class against the rest count: {choices}. "
            "The default is the image, or with `groups` the group.",
            "NAME",
        ),
    ]
    localized: Annotated[
        bool,
        Option(False, values.yes_or_no, "Score a positive unit only by the predictions that hit one of its objects."),
    ]


class ThresholdOptions(TypedDict, total=False):
    threshold: Annotated[
        float | None,
        Option(None, values.number, "The least score that counts, instead of 0.5.", "T"),
    ]
    at: Annotated[
        str | None,
        Option(
            None,
            values.text,
            "Choose each class's threshold by a rule: sensitivity=X, specificity=X, youden, precision=X, recall=X, "
            "f1 or, for a detector, false-alarms=X.",
            "RULE",
        ),
    ]
    thresholds_from: Annotated[
        ThresholdsInput | None,
        Option(
            None,
            values.as_given,
            "Apply the thresholds of an earlier result, or of a report's thresholds.json.",
            "FILE",
            is_input=True,
        ),
    ]


class SharedThresholdOption(TypedDict, total=False):
    shared_threshold: Annotated[
        bool,
        Option(False, values.yes_or_no, "Let `at` choose one threshold for all classes, on their pooled counts."),
    ]


class RecallOptions(TypedDict, total=False):
    """Which objects are found, and at what cost in false alarms."""

    strata: Annotated[
        ColumnNames | None,
        Option(
            None,
            checked_strata,
            "Add recall by an attribute of the objects, such as occluded, or by ranges of one, as in area:1024,9216. "
            "Several may be given.",
            "COLUMN[:EDGES]",
            flag="repeated",
        ),
    ]
    froc_rates: Annotated[
        Numbers | None,
        Option(None, values.rates, "FROC's rates of false alarms, instead of 1/8, 1/4, ..., 8.", "R,..."),
    ]
    froc_per: Annotated[
        Literal["image", "group"],
        Option("image", OneOf(), "What FROC and the rule false-alarms=X divide false alarms by: {choices}.", "NAME"),
    ]
    froc_interpolation: Annotated[
        Literal["step", "linear"],
        Option(Unstated("step"), OneOf(), "How FROC is read between two thresholds: {choices}, as in luna16.", "NAME"),
    ]


class IntervalOptions(TypedDict, total=False):
    """What applies to a bare confusion matrix too."""

    target: Annotated[
        str | None,
        Option(
            None,
            OneOf("targets"),
            "Require the sensitivity and specificity of a published target: {choices}.",
            "NAME",
        ),
    ]
    prevalence: Annotated[
        float | None,
        Option(None, values.share, "Add the PPV and NPV at this prevalence.", "P"),
    ]
    ci_level: Annotated[
        float,
        Option(0.95, values.share, "The confidence level of the intervals.", "L"),
    ]
    interval: Annotated[
        Literal["wilson", "exact"],
        Option("wilson", OneOf(), "The interval for proportions: {choices}. The latter is Clopper-Pearson.", "NAME"),
    ]


class StatisticsOptions(IntervalOptions, total=False):
    max_fpr: Annotated[
        float | None,
        Option(None, values.share_up_to_one, "Add the partial AUC up to this false positive rate.", "F"),
    ]
    auc_interval: Annotated[
        Literal["score", "delong"],
        Option(
            "score",
            OneOf(),
            "The interval for the AUC: {choices}. The latter equals pROC's, but is too narrow for an AUC near 1.",
            "NAME",
        ),
    ]
    seed: Annotated[
        int,
        Option(0, values.whole_number, "The seed of the resamples.", "N"),
    ]


class BootstrapOption(TypedDict, total=False):
    bootstrap: Annotated[
        int | None,
        Option(
            None,
            values.resamples,
            "Resample the images or groups this many times, and give intervals for AP, FROC, the boxes' "
            "numbers and the macro averages. Units that are nested in groups take 1000 resamples without it.",
            "N",
        ),
    ]
