"""The commands: their positional arguments, and which options they take."""

from typing import Annotated, NamedTuple, TypedDict

from detecteval.options import commands, values
from detecteval.options.option import Declared, Option, declarations


class OutputOptions(TypedDict, total=False):
    """What to do with a result. Python has methods of `Result` for these."""

    json: Annotated[
        str | None,
        Option(None, values.text, "Write the result as JSON; with -, print it instead.", "FILE"),
    ]
    report: Annotated[
        str | None,
        Option(None, values.text, "Write a page to explore, with every figure and table as a file beside it.", "DIR"),
    ]
    figures: Annotated[
        str | None,
        Option(
            None, values.text, "Write the report's figures also as png, pdf or both; none writes no figures.", "A,B"
        ),
    ]
    report_images: Annotated[
        str | None,
        Option(
            None,
            values.text,
            "The images in the report: embed reduced copies up to 18 MB and link the rest (the default), only link, or "
            "none, for images that must not travel.",
            "embed|link|none",
        ),
    ]
    title: Annotated[
        str | None,
        Option(None, values.text, "The title of the report's page.", "TEXT"),
    ]
    markdown: Annotated[
        str | None,
        Option(None, values.text, "Write the tables as Markdown, as for a pull request.", "FILE"),
    ]
    save: Annotated[
        str | None,
        Option(
            None,
            values.text,
            "Write the whole result as NAME.detecteval. That of evaluate can stand for its predictions in a later run.",
            "FILE",
        ),
    ]
    details: Annotated[
        bool,
        Option(False, values.yes_or_no, "Print every class and row in full."),
    ]
    require: Annotated[
        list[str] | None,
        Option(
            None,
            values.as_given,
            "Exit with 1 unless this holds, as in 'AP50>=0.7'. It may be repeated.",
            "'PATH>=X'",
            "repeated",
        ),
    ]


class ConfigOption(TypedDict, total=False):
    config: Annotated[
        str | None,
        Option(
            None,
            values.text,
            'Flags as TOML, such as protocol = "voc12"; under [compare], for that command only. The command line wins, '
            "and --no-FLAG turns a switch off.",
            "FILE",
            is_input=True,
        ),
    ]


class Positional(NamedTuple):
    name: str  # that of the function's parameter
    metavar: str
    help: str
    nargs: str | None = None


class Command(NamedTuple):
    summary: str
    options: type | None
    positionals: tuple[Positional, ...] = ()

    def flags(self) -> list[Declared]:
        own = declarations(self.options).values() if self.options else ()
        every = [*own, *declarations(ConfigOption).values(), *declarations(OutputOptions).values()]
        return [declared for declared in every if declared.option.flag != "none"]

    def input_names(self) -> list[str]:
        """The arguments that may name a file which is read."""
        positionals = self.positionals if self.options else ()
        return [positional.name for positional in positionals] + [
            declared.name for declared in self.flags() if declared.option.is_input
        ]


_TRUTH = Positional("truth", "TRUTH", "The labels: COCO JSON, data.yaml, a folder, a table, ...")
_PREDICTIONS = Positional("predictions", "PREDICTIONS", "The detector's results: a file, a folder, or its parts.", "+")
_MODELS = Positional(
    "predictions", "PREDICTIONS", "Each checkpoint's results, the baseline first; or their folder.", "+"
)

COMMANDS = {
    "evaluate": Command(
        "Per class: precision/recall, AP and one-vs-rest statistics. Overall: mAP.",
        commands.EvaluateOptions,
        (_TRUTH, _PREDICTIONS),
    ),
    "compare": Command("Rank checkpoints, and test their differences.", commands.CompareOptions, (_TRUTH, _MODELS)),
    "classify": Command(
        "Diagnostic statistics, ROC and PR for a classifier's scores.",
        commands.ClassifyOptions,
        (Positional("labels", "TABLE", "One row per case."),),
    ),
    "counts": Command("Statistics of one confusion matrix.", commands.CountsOptions),
    "ranked": Command(
        "Curve and AP from predictions already judged right or wrong.",
        commands.RankedOptions,
        (Positional("scores", "TABLE", "With the columns confidence, result (TP or FP) and optionally class."),),
    ),
    "check": Command(
        "What was read, and what looks wrong, without scoring.",
        commands.CheckOptions,
        (_TRUTH, _PREDICTIONS._replace(nargs="*")),
    ),
    "demo": Command(
        "Write the built-in, constructed examples to a folder and evaluate them.",
        None,
        (Positional("folder", "DIR", "Where to write them, instead of detecteval-demo.", "?"),),
    ),
}
