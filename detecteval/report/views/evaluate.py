"""What `evaluate` shows."""

from detecteval.analysis.document import Document
from detecteval.data.problems import counted, examples
from detecteval.report.blocks import Block, Table, figure, percent, score_text, span
from detecteval.report.views import error_tables
from detecteval.report.views.binary_tables import one_vs_rest_blocks


def evaluation_blocks(document: Document, details: bool) -> list[Block]:
    classes = {
        name: record for name, record in document["classes"].items() if record["objects"] or record["predictions"]
    }
    records = {name: record["one_vs_rest"] for name, record in classes.items()}
    blocks: list[Block] = [
        scope_line(document),
        _box_table(document, classes),
        *one_vs_rest_blocks(document, records, details=details),
        *([froc_table(document, classes)] if details or len(classes) <= 2 else []),
    ]
    if idle := [name for name in document["classes"] if name not in classes]:
        blocks.append(f"Not shown, without objects or predictions: {examples(idle)}.")
    return [*blocks, *error_tables.blocks(document), *summary_blocks(document)]


def scope_line(document: Document) -> str:
    shapes = {"segm": ", masks", "keypoints": ", keypoints"}.get(document["settings"]["iou_type"], "")
    sizes = [counted(count, noun.removesuffix("s")) for noun, count in document["data"].items()]
    return f"Protocol {document['settings']['protocol']}{shapes}: {', '.join(sizes)}."


def iou_text(document: Document) -> str:
    grid = document["settings"]["iou"]
    return f"IoU {grid[0]:g}" + (f" to {grid[-1]:g}" if len(grid) > 1 else "")


def _box_table(document: Document, classes: Document) -> Table:
    """With the bootstrap, AP's interval takes the place of AP75."""
    resampled = "ci" in document
    others = [key for key in ("AP50", "AP75")[: 2 - resampled] if document["summary"].get(key) is not None]
    rows = [
        [
            name,
            *(figure(record[key]) for key in ("objects", "predictions", "AP")),
            *(["-".join(map(figure, record["ci"]["AP"] or [None]))] if resampled else []),
            *(figure(record[key]) for key in others),
            *(figure(record["at_threshold"][key]) for key in ("precision", "recall", "f1")),
        ]
        for name, record in classes.items()
    ]
    keys = ["AP", *["interval"] * resampled, *others]
    settings = document["settings"]
    where = (
        "each class's threshold" if settings["threshold"] is None else f"confidence {score_text(settings['threshold'])}"
    )
    caption = f"Precision, recall and F1 at IoU {settings['iou'][0]:g} and {where}."
    return Table("Boxes, per class", ["class", "objects", "boxes", *keys, "prec.", "recall", "F1"], rows, caption)


def froc_table(document: Document, classes: Document) -> Table:
    records = {name: record["froc"] for name, record in classes.items()}
    rows = []
    for name, froc in (records if len(records) == 1 else records | {"(all pooled)": document["froc"]}).items():
        rows.append([name, *map(figure, froc["sensitivity_at"].values()), figure(froc["mean"])])
        if "ci" in froc:
            intervals = [*froc["ci"]["sensitivity_at"].values(), froc["ci"]["mean"]]
            rows += [
                [f"{name}, {word}", *(figure(ends and ends[end]) for ends in intervals)]
                for end, word in enumerate(("low", "high"))
            ]
    header = ["class", *document["froc"]["sensitivity_at"], "mean"]
    return Table("FROC: share of objects found, by false alarms per image", header, rows)


def summary_blocks(document: Document) -> list[Block]:
    summary = document["summary"]
    scored = sum(record["AP"] is not None for record in document["classes"].values())
    lines = [f"Mean over {counted(scored, 'class')} with objects, {iou_text(document)}:"]
    for kind in ("AP", "AR"):
        if cells := [f"{key} {figure(value)}" for key, value in summary.items() if key.startswith(kind)]:
            lines.append("  " + "  ".join(cells))
    if "ci" in document:
        level, settings = percent(document["settings"]["ci_level"]), document["settings"]
        lines.append(f"{level} intervals, from {settings['bootstrap']:,} resamples of the {settings['resampled']}s:")
        lines.append(
            "  " + "  ".join(f"{key} {span(ends)}" for key, ends in document["ci"].items() if summary[key] is not None)
        )
    return ["\n".join(lines)]
