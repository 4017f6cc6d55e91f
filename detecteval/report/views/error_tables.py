"""What the error analysis and the slices show."""

from detecteval.analysis.document import Document
from detecteval.report.blocks import Block, Table, figure, span
from detecteval.report.views.binary_tables import FEW_CLASSES
from detecteval.report.views.classify import matrix_table

CAUSES = {
    "classification": "right place, wrong class",
    "localization": "right class, loose box",
    "both": "wrong class and loose box",
    "duplicate": "second box on one object",
    "background": "box on nothing",
    "missed": "object not seen at all",
}
_MOST_ROWS = 10


def blocks(document: Document) -> list[Block]:
    found = _error_blocks(document) if "errors" in document else []
    return found + [_slice_table(attribute, parts) for attribute, parts in document.get("slices", {}).items()]


def calibration_line(record: Document | None, subject: str) -> list[Block]:
    if record is None:
        return []
    return [f"Calibration of {subject}: expected error {figure(record['ece'])}, Brier score {figure(record['brier'])}."]


def _error_blocks(document: Document) -> list[Block]:
    errors = document["errors"]
    rows = [
        [kind, cause, figure(errors["counts"][kind]), figure(errors["ap_lost"][kind])] for kind, cause in CAUSES.items()
    ]
    caption = (
        f"What repairing each kind alone would add to the AP at IoU {errors['iou']:g} ({figure(errors['AP'])}). "
        "The counts include boxes under the threshold."
    )
    worst = [
        [row["image"], *(figure(row[key]) for key in ("objects", "missed", "false_alarms"))]
        for row in errors["worst_images"][:_MOST_ROWS]
    ]
    return [
        Table("Where AP is lost", ["error", "meaning", "count", "AP lost"], rows, caption, labels=2),
        *([_confusions(errors["confusion"])] if len(errors["confusion"]["labels"]) > 1 else []),
        *(
            [Table("Worst images, at the threshold", ["image", "objects", "missed", "false alarms"], worst)]
            if worst
            else []
        ),
        *calibration_line(document["calibration"], "the boxes' confidences"),
    ]


def _confusions(confusion: Document) -> Table:
    labels = confusion["labels"]
    if len(labels) <= FEW_CLASSES // 2 + 1:
        return matrix_table(confusion, "Boxes at the threshold, by true class (down) and called class (across)")
    cells = [
        (count, true, called)
        for true, row in enumerate(confusion["counts"][:-1])
        for called, count in enumerate(row[:-1])
        if count and true != called
    ]
    rows = [
        [labels[true], labels[called], figure(count)]
        for count, true, called in sorted(cells, key=lambda cell: -cell[0])[:_MOST_ROWS]
    ]
    return Table("Most confused classes, at the threshold", ["true class", "called", "boxes"], rows, labels=2)


def _slice_table(attribute: str, parts: Document) -> Table:
    resampled = any("ci" in part for part in parts.values())
    rows = [
        [
            value,
            *(figure(part["data"][key]) for key in ("images", "objects")),
            figure(part["summary"]["AP"]),
            *([span(part["ci"]["AP"])] if resampled else []),
            *(figure(part["one_vs_rest"]["macro"][key]) for key in ("sensitivity", "specificity", "auc")),
        ]
        for value, part in parts.items()
    ]
    header = [attribute, "images", "objects", "AP", *["interval"] * resampled, "sens.", "spec.", "AUC"]
    return Table(f"By {attribute}", header, rows, "Means over the classes that each slice has, which may differ.")
