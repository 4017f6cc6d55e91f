"""Each command's options: the groups that it shares with others, and its own."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypedDict

from detecteval.options import values
from detecteval.options.inputs import (
    BoxLayout,
    Column,
    ColumnNames,
    Executor,
    Label,
    ObjectCounts,
    RecipesInput,
    TableInput,
)
from detecteval.options.option import REQUIRED, OneOf, Option
from detecteval.options.reading import (
    BesideTruthOptions,
    EncodingOption,
    GroupsOption,
    MendingOptions,
    NamesOption,
    ReadingOptions,
)
from detecteval.options.scoring import (
    BootstrapOption,
    IntervalOptions,
    MatchingOptions,
    RecallOptions,
    SharedThresholdOption,
    StatisticsOptions,
    ThresholdOptions,
    UnitOptions,
)


class ClusterOptions(TypedDict, total=False):
    executor: Annotated[
        Executor | None,
        Option(None, values.as_given, "Read and match on the workers of this executor or Dask client.", flag="none"),
    ]
    scheduler: Annotated[
        str | None,
        Option(None, values.text, "Read and match on the workers of the Dask cluster at this address.", "ADDRESS"),
    ]


class ErrorsOption(TypedDict, total=False):
    errors: Annotated[
        bool,
        Option(False, values.yes_or_no, "Add the error analysis and the calibration. A report has them anyway."),
    ]


class KeepBoxesOption(TypedDict, total=False):
    keep_boxes: Annotated[
        bool,
        Option(
            False,
            values.yes_or_no,
            "Keep the boxes of batches, shards and workers too, for the page, for its outcomes and for saving.",
        ),
    ]


class DetectionOptions(
    MatchingOptions, UnitOptions, ThresholdOptions, SharedThresholdOption, RecallOptions, StatisticsOptions, total=False
):
    """What every way of scoring a detector takes."""


class SlicesOption(TypedDict, total=False):
    slices: Annotated[
        TableInput | None,
        Option(
            None,
            values.as_given,
            "A table of each image and its attributes, such as the site. Adds the results for each value.",
            "FILE",
            is_input=True,
        ),
    ]


class EvaluateOptions(
    DetectionOptions,
    BootstrapOption,
    ErrorsOption,
    KeepBoxesOption,
    ReadingOptions,
    ClusterOptions,
    SlicesOption,
    total=False,
):
    pass


class EvaluatorOptions(
    DetectionOptions,
    BootstrapOption,
    ErrorsOption,
    KeepBoxesOption,
    MendingOptions,
    BesideTruthOptions,
    NamesOption,
    GroupsOption,
    total=False,
):
    box_format: Annotated[
        BoxLayout,
        Option(
            "xyxy",
            OneOf(),
            "What the four numbers of a box are, on both sides unless `truth_box_format` is given: {choices}.",
        ),
    ]


class CompareOptions(DetectionOptions, ReadingOptions, ClusterOptions, SlicesOption, total=False):
    baseline: Annotated[
        str | None,
        Option(None, values.text, "The name or path of the model to test against, instead of the first.", "NAME"),
    ]
    metric: Annotated[
        str,
        Option(
            "AP",
            values.text,
            "A key of the summary, such as AP50 or CPM; of the pooled boxes, precision, recall, f1, false_alarms, "
            "count_error or froc; or the macro auc, sensitivity or specificity. "
            "With `unscored`, f1 takes the place of AP.",
            "KEY",
        ),
    ]
    recipes: Annotated[
        RecipesInput | None,
        Option(
            None,
            values.as_given,
            "A table of each model and its recipe, whose runs differ by training seed. The gates then judge recipes.",
            "FILE",
            is_input=True,
        ),
    ]
    margin: Annotated[
        float | None,
        Option(None, values.positive_number, "Require that every model is shown to be less than this much worse.", "M"),
    ]
    fail_on_regression: Annotated[
        bool,
        Option(False, values.yes_or_no, "Require that no model is shown to be worse than the baseline."),
    ]
    fail_on_class_regression: Annotated[
        bool,
        Option(
            False, values.yes_or_no, "Require that no class of any model is shown to be worse than in the baseline."
        ),
    ]
    bootstrap: Annotated[
        int,
        Option(1000, values.resamples, "The number of paired resamples of the images or groups.", "N"),
    ]


class CheckOptions(MatchingOptions, ReadingOptions, total=False):
    pass


class ClassifyOptions(ThresholdOptions, StatisticsOptions, EncodingOption, total=False):
    label: Annotated[
        str,
        Option("label", values.text, "The table's column of true labels.", "COLUMN"),
    ]
    score: Annotated[
        ColumnNames,
        Option(
            (),
            values.as_given,
            "The table's score columns, one per model, with the baseline first. Without any, each class has a column "
            "of its name.",
            "COLUMN",
            flag="words",
        ),
    ]
    positive: Annotated[
        Label | None,
        Option(None, values.as_given, "The positive label, unless the labels are 0/1, -1/1 or true/false.", "VALUE"),
    ]
    classes: Annotated[
        Sequence[Label] | None,
        Option(
            None,
            values.as_given,
            "The class of each column in an array of scores, instead of the sorted labels.",
            flag="none",
        ),
    ]
    split: Annotated[
        str | None,
        Option(None, values.text, "Use only the rows of this split, of a table that has a column of splits.", "NAME"),
    ]
    group: Annotated[
        str | Column | None,
        Option(
            None,
            values.as_given,
            "The column with each row's patient, study or video. Beside arrays of scores, give the values themselves.",
            "COLUMN",
        ),
    ]
    unit: Annotated[
        Literal["row", "group"] | None,
        Option(
            None,
            OneOf(),
            "What the statistics count: {choices}. The default is the row, or with `group` the group.",
            "NAME",
        ),
    ]
    bootstrap: Annotated[
        int | None,
        Option(
            None, values.resamples, "The number of resamples where rows are nested in groups, instead of 1000.", "N"
        ),
    ]


class CountsOptions(IntervalOptions):
    tp: Annotated[int, Option(REQUIRED, values.whole_number, "The number of true positives.", "N")]
    fp: Annotated[int, Option(REQUIRED, values.whole_number, "The number of false positives.", "N")]
    fn: Annotated[int, Option(REQUIRED, values.whole_number, "The number of false negatives.", "N")]
    tn: Annotated[int, Option(REQUIRED, values.whole_number, "The number of true negatives.", "N")]


class RankedOptions(EncodingOption, total=False):
    objects: Annotated[
        ObjectCounts | None,
        Option(
            None,
            values.as_given,
            "Required: the number of true objects, found or not. For several classes, give one number for each, as "
            "in plastic=10,glass=4.",
            "N",
            flag="value or pairs",
        ),
    ]
    classes: Annotated[
        Column | None,
        Option(
            None, values.as_given, "Each prediction's class, where the predictions are given as lists.", flag="none"
        ),
    ]
    interpolation: Annotated[
        Literal["all-points", "11-point", "101-point", "none"],
        Option("all-points", OneOf(), "How the curve becomes AP: {choices}.", "NAME"),
    ]
