"""The commands and their flags. A flag that is not given is left out, so defaults live in the functions alone."""

import argparse
from typing import Any, NoReturn

from detecteval.data import VERSION
from detecteval.data.problems import InputError


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False, argument_default=argparse.SUPPRESS)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from detecteval.kernels import native

        print(f"detecteval {VERSION} (kernels: {'native' if native() else 'numpy'})")
        parser.exit()


class _Merge(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, found: argparse.Namespace, values: Any, *_: Any) -> None:
        setattr(found, self.dest, getattr(found, self.dest, {}) | values)


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """If `only` is a command, the others' flags are not set up, which saves start-up time."""
    parser = _Parser(prog="detecteval", description="Evaluate multi-class detectors. Start with 'detecteval demo'.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version, and which kernels run")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, (summary, *adders) in _COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        for add in (*adders, _output) if only == name or only not in _COMMANDS else ():
            add(command)
    return parser


def _evaluate(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("truth", metavar="TRUTH", help="the true objects")
    parser.add_argument("predictions", metavar="PREDICTIONS", help="the detector's results")
    parser.add_argument("--errors", action="store_true", help="add the error analysis; --report does too")
    parser.add_argument(
        "--slices", metavar="FILE", help="a table of image and attributes, such as site: results for each value"
    )


def _matching(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("matching").add_argument
    add("--protocol", metavar="NAME", help="coco (default), voc07, voc12, lvis, ultralytics-8.4 or ultralytics-8.3")
    add("--iou-type", metavar="NAME", help="bbox (default), segm or keypoints")
    add("--sigmas", metavar="S,...", help="one per keypoint, for a skeleton other than COCO's")
    add("--iou", metavar="T,...", help="IoU thresholds, instead of the protocol's")
    add("--max-dets", metavar="N,...", help="caps on predictions per image and class; AP uses the largest")
    add("--threads", type=int, metavar="N", help="default: every core; results do not depend on it")


def _compare(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("truth", metavar="TRUTH", help="the true objects")
    add("predictions", nargs="+", metavar="PREDICTIONS", help="each checkpoint's results, or one folder of them")
    add("--baseline", metavar="NAME", help="default: the first")
    add("--metric", metavar="KEY", help="a summary key (default AP), or auc for the macro one-vs-rest AUC")
    add(
        "--fail-on-regression",
        action="store_true",
        help="exit with 1 if a model is shown to be worse than the baseline",
    )
    add("--fail-on-class-regression", action="store_true", help="likewise, if any of its classes is")


def _check(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("truth", metavar="TRUTH", help="the true objects")
    parser.add_argument("predictions", nargs="?", metavar="PREDICTIONS", help="the detector's results")
    parser.add_argument("--groups", metavar="FILE", help="a table of image and group")


def _reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add(
        "--truth-format",
        metavar="NAME",
        help="coco, yolo, darknet, text, voc, imagenet, cvat, labelme, table or openimages",
    )
    add("--pred-format", metavar="NAME", help="likewise; both are detected by default")
    add(
        "--truth-columns",
        metavar="A,B,...",
        help="in order, from: image class score xmin ymin xmax ymax x y w h cx cy difficult crowd _",
    )
    add(
        "--pred-columns", metavar="A,B,...", help="likewise; append n for fractions (default class,cxn,cyn,wn,hn,score)"
    )
    add("--box-format", metavar="NAME", help="of the predictions: xywh, xyxy or cxcywh; append n for fractions")
    add("--names", metavar="FILE", help="names for class numbers: one a line, or a data.yaml")
    add("--images", metavar="DIR", help="the image files: lists the empty ones and gives sizes")
    add("--split", metavar="NAME", help="of a data set or table that has several (YOLO's default: val)")
    add("--class-offset", metavar="N", help="add this to the predictions' class numbers")
    add("--rename", type=pairs, action=_Merge, metavar="OLD=NEW,...", help="give predicted classes the truth's names")
    add("--only-images", metavar="LIST", help="evaluate these: names or ids, a .txt file of them, or a folder")
    add("--only-classes", metavar="LIST", help="evaluate these: names, or a .txt file of them")
    add("--skip-invalid", action="store_true", help="leave out broken rows and count them, instead of refusing")
    _encoding(parser)


def _encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="of files that are not Unicode, such as cp949 (default: guess)"
    )


def _cluster(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--scheduler", metavar="ADDRESS", help="read and match on this Dask cluster's workers")


def _units(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("each class against the rest").add_argument
    add("--groups", metavar="FILE", help="a table of image and group: patient, study or video")
    add("--unit", metavar="NAME", help="image (default), group (default with --groups) or object")
    add("--localized", action="store_true", help="a positive unit scores only by predictions that hit an object")


def _operating_point(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("threshold (give at most one)").add_argument
    add("--threshold", metavar="T", help="a score at or above it is positive (default 0.5)")
    add(
        "--at", metavar="RULE", help="choose per class: sensitivity=X, specificity=X, youden, precision=X, recall=X, f1"
    )
    add(
        "--thresholds-from",
        metavar="FILE",
        help="apply those of an earlier --json result, or of a report's thresholds.json",
    )


def _statistics(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("statistics").add_argument
    add("--target", metavar="NAME", help="who-tb-2014: require sensitivity 0.9 and specificity 0.7")
    add("--prevalence", metavar="P", help="add PPV and NPV at this prevalence")
    add("--ci-level", metavar="L", help="default 0.95")
    add("--interval", metavar="NAME", help="for proportions: wilson (default) or exact")
    if not parser.prog.endswith("counts"):
        add("--max-fpr", metavar="F", help="add the partial AUC up to this false positive rate")
        add(
            "--bootstrap",
            metavar="N",
            help="resample the images or groups, for intervals on AP (1000 in compare and for nested units)",
        )
        add("--seed", metavar="N", help="of the resamples (default 0)")


def _classify(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", metavar="TABLE", help="one row per case")
    add("--label", metavar="COLUMN", help="the true labels (default: label)")
    add(
        "--score",
        nargs="+",
        action="extend",
        metavar="COLUMN",
        help="one per model, the baseline first; without, each class has a column of its name",
    )
    add("--positive", metavar="VALUE", help="the positive label, unless they are 0/1, -1/1 or true/false")
    add("--group", metavar="COLUMN", help="each row's patient, study or video")
    add("--unit", metavar="NAME", help="row (default) or group (default with --group)")


def _counts(parser: argparse.ArgumentParser) -> None:
    cells = {"tp": "true positives", "fp": "false positives", "fn": "false negatives", "tn": "true negatives"}
    for cell, meaning in cells.items():
        parser.add_argument(f"--{cell}", required=True, metavar="N", help=meaning)


def pairs(text: str) -> dict[str, str]:
    """`a=1,b=2`. A comma that is not followed by a pair belongs to the next name."""
    found, pending = {}, ""
    for part in text.split(","):
        name, equals, value = (pending + part).rpartition("=")
        if name.strip() in found:
            raise argparse.ArgumentTypeError(f"{name!r} is given twice")
        pending = "" if equals else f"{pending}{part},"
        if equals:
            found[name.strip()] = value.strip()
    if pending:
        raise argparse.ArgumentTypeError(f"{pending[:-1]!r} is not of the form NAME=VALUE")
    return found


def _ranked(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("scores", metavar="TABLE", help="columns: confidence, result (TP or FP) and optionally class")
    add(
        "--objects",
        type=lambda text: pairs(text) if "=" in text else text,
        metavar="N",
        help="required: the number of true objects, found or not; per class, plastic=10,glass=4",
    )
    add("--interpolation", metavar="NAME", help="all-points (default), 11-point, 101-point or none")


def _demo(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", nargs="?", default="detecteval-demo", metavar="DIR", help="default: %(default)s")


def _output(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", metavar="FILE", help="write the result as JSON; - is standard output, in place of the tables")
    add("--report", metavar="DIR", help="write index.html, with every figure and table as a file")
    add("--figures", metavar="A,B", help="the report's figures also as png, pdf or both")
    add("--markdown", metavar="FILE", help="write the tables as Markdown, such as for a pull-request comment")
    add("--details", action="store_true", help="print every class and row in full")
    add("--require", action="append", metavar="'PATH>=X'", help="exit with 1 unless this holds; repeatable")


_COMMANDS: dict[str, tuple[Any, ...]] = {
    "evaluate": (
        "Per class: precision/recall, AP and one-vs-rest statistics. Overall: mAP.",
        _evaluate,
        _cluster,
        _matching,
        _units,
        _operating_point,
        _statistics,
        _reading,
    ),
    "compare": (
        "Rank checkpoints, and test their differences.",
        _compare,
        _cluster,
        _matching,
        _units,
        _operating_point,
        _statistics,
        _reading,
    ),
    "classify": (
        "Diagnostic statistics, ROC and PR for a classifier's scores.",
        _classify,
        _operating_point,
        _statistics,
        _encoding,
    ),
    "counts": ("Statistics of one confusion matrix.", _counts, _statistics),
    "ranked": ("Curve and AP from predictions already judged right or wrong.", _ranked, _encoding),
    "check": ("What was read, and what looks wrong, without scoring.", _check, _matching, _reading),
    "demo": ("Write the built-in, constructed examples to a folder and evaluate them.", _demo),
}
