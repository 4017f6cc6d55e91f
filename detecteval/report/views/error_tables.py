"""The tables of the error analysis and of confused classes."""

import itertools

from detecteval.analysis.class_confusion import OTHERS_LABEL, pools_classes
from detecteval.analysis.schema import Calibration, ConfusionMatrix, ErrorAnalysis, WorstImage
from detecteval.data import limits
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, figure, figures

CAUSES = {
    "classification": "right place, wrong class",
    "localization": "right class, loose box",
    "both": "wrong class and loose box",
    "duplicate": "second box on one object",
    "background": "box on nothing",
    "missed": "object with no box near it",
}
_SHOWN_AS = {"missed": "unseen"}  # elsewhere, a missed object is any that is not found at the threshold
_MOST_ROWS = 10
_MOST_CLASSES_IN_A_MATRIX = 6


def error_blocks(errors: ErrorAnalysis, calibration: Calibration | None, closeness: Closeness) -> list[Block]:
    blocks: list[Block] = [_loss_table(errors, closeness)]
    confusion = errors["confusion"]
    classes = len(confusion["labels"]) - 1  # the last label is the background
    if classes > _MOST_CLASSES_IN_A_MATRIX:
        blocks.append(_most_confused_table(confusion, closeness)._replace(is_live=True))
    elif classes:
        title = "Boxes at the threshold, by true class (down) and called class (across)"
        blocks.append(matrix_table(confusion, closeness.worded(title))._replace(is_live=True))
    if errors["worst_images"]:
        blocks.append(_worst_images_table(errors["worst_images"]))
    if calibration is not None:
        blocks.append(
            f"Calibration of the {closeness.worded('boxes')}' confidences: "
            f"expected error {figure(calibration['ece'])}, Brier score {figure(calibration['brier'])}."
        )
    return blocks


def _loss_table(errors: ErrorAnalysis, closeness: Closeness) -> Table:
    rows = []
    for kind, cause in CAUSES.items():
        rows.append(
            [
                _SHOWN_AS.get(kind, kind),
                closeness.worded(cause),
                figure(errors["counts"][kind]),
                figure(errors["ap_lost"][kind]),
            ]
        )
    leads = [{"show": "never-missed"} if kind == "missed" else {"show": kind, "under": "1"} for kind in CAUSES]
    if errors["AP"] is None:
        return Table("Kinds of error", ["error", "meaning", "count"], [row[:-1] for row in rows], labels=2, leads=leads)
    caption = (
        f"What repairing each kind alone would add to the AP at {closeness.criterion} ({figure(errors['AP'])}). "
        f"The counts include {closeness.worded('boxes')} under the threshold."
    )
    return Table("Where AP is lost", ["error", "meaning", "count", "AP lost"], rows, caption, labels=2, leads=leads)


def matrix_table(confusion: ConfusionMatrix, title: str) -> Table:
    labels = confusion["labels"]
    rows = [[name, *map(figure, counts)] for name, counts in zip(labels, confusion["counts"], strict=True)]
    return Table(title, ["", *labels], rows)


def _most_confused_table(confusion: ConfusionMatrix, closeness: Closeness) -> Table:
    is_pooled = pools_classes(confusion["labels"])
    classes = confusion["labels"][: -2 if is_pooled else -1]
    boxes: dict[tuple[str, str], int] = {}
    for true, row in zip(classes, confusion["counts"], strict=False):
        for called, count in itertools.compress(zip(classes, row, strict=False), row):
            if true != called:
                boxes[true, called] = count
    most_first = sorted(boxes, key=lambda pair: -boxes[pair])
    rows = [[*pair, figure(boxes[pair])] for pair in most_first[:_MOST_ROWS]]
    caption = ""
    if is_pooled:
        caption = (
            f"There are over {limits.CLASSES_IN_WHOLE_MATRIX:,} classes, so the result's confusion matrix names the "
            f"{len(classes):,} most confused, and sums the rest as {OTHERS_LABEL}."
        )
    header = ["true class", "called", closeness.worded("boxes")]
    return Table("Most confused classes, at the threshold", header, rows, caption, labels=2)


def _worst_images_table(images: list[WorstImage]) -> Table:
    rows = []
    for image in images[:_MOST_ROWS]:
        rows.append([image["image"], *figures(image, ["objects", "missed", "false_alarms"])])
    leads = [{"name": image["image"]} for image in images[:_MOST_ROWS]]
    return Table("Worst images, at the threshold", ["image", "objects", "missed", "false alarms"], rows, leads=leads)
