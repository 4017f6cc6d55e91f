"""What `evaluate` shows."""

from detecteval.analysis.document import Document
from detecteval.data.problems import counted, examples
from detecteval.report.blocks import Block, Table, figure, score_text


def evaluation_blocks(document: Document) -> list[Block]:
    classes = {
        name: record for name, record in document["classes"].items() if record["objects"] or record["predictions"]
    }
    blocks: list[Block] = [scope_line(document), _box_table(document, classes), _unit_table(document, classes)]
    if idle := [name for name in document["classes"] if name not in classes]:
        blocks.append(f"Not shown, without objects or predictions: {examples(idle)}.")
    return [*blocks, *summary_blocks(document)]


def scope_line(document: Document) -> str:
    sizes = [counted(count, noun.removesuffix("s")) for noun, count in document["data"].items()]
    return f"Protocol {document['settings']['protocol']}: {', '.join(sizes)}."


def iou_text(document: Document) -> str:
    grid = document["settings"]["iou"]
    return f"IoU {grid[0]:g}" + (f" to {grid[-1]:g}" if len(grid) > 1 else "")


def _box_table(document: Document, classes: Document) -> Table:
    keys = [key for key in ("AP", "AP50", "AP75") if document["summary"].get(key) is not None or key == "AP"]
    rows = [
        [
            name,
            *(figure(record[key]) for key in ("objects", "predictions", *keys)),
            *(figure(record["at_threshold"][key]) for key in ("precision", "recall", "f1")),
        ]
        for name, record in classes.items()
    ]
    settings = document["settings"]
    caption = (
        f"Precision, recall and F1 at IoU {settings['iou'][0]:g} and confidence {score_text(settings['threshold'])}."
    )
    return Table("Boxes, per class", ["class", "objects", "boxes", *keys, "prec.", "recall", "F1"], rows, caption)


def _unit_table(document: Document, classes: Document) -> Table:
    keys = ("tp", "fp", "fn", "tn", "sensitivity", "specificity", "ppv", "npv", "auc")
    rows = [[name, *(figure(record["one_vs_rest"][key]) for key in keys)] for name, record in classes.items()]
    macro = document["one_vs_rest"]["macro"]
    rows.append(["(mean)", *(figure(macro[key]) if key in macro else "" for key in keys)])
    caption = "A dash is undefined, such as PPV where nothing is called positive."
    header = ["class", "TP", "FP", "FN", "TN", "sens.", "spec.", "PPV", "NPV", "AUC"]
    return Table(f"Each class against the rest, by {document['one_vs_rest']['unit']}", header, rows, caption)


def summary_blocks(document: Document) -> list[Block]:
    summary = document["summary"]
    scored = sum(record["AP"] is not None for record in document["classes"].values())
    lines = [f"Mean over {counted(scored, 'class')} with objects, {iou_text(document)}:"]
    for kind in ("AP", "AR"):
        if cells := [f"{key} {figure(value)}" for key, value in summary.items() if key.startswith(kind)]:
            lines.append("  " + "  ".join(cells))
    return ["\n".join(lines)]
