"""The tables and sentences of one detector's evaluation."""

from collections.abc import Mapping

from detecteval.analysis.document import numbers_of
from detecteval.analysis.schema import DetectionClass, EvaluateDocument, Froc, Settings
from detecteval.data.problems import counted
from detecteval.geometry.registry import geometry_named
from detecteval.report.blocks import ABSENT, Table, figure, figures, percent, score_text, span
from detecteval.report.views.facts import PrFacts

Classes = Mapping[str, DetectionClass]


def occurring(classes: Classes) -> dict[str, DetectionClass]:
    """The classes that have objects or predictions."""
    return {name: record for name, record in classes.items() if record["objects"] or record["predictions"]}


def scope_line(document: EvaluateDocument) -> str:
    settings = document["settings"]
    subject = f"Protocol {settings['protocol']}"
    geometry = geometry_named(settings["iou_type"])
    if not geometry.is_plain_box:
        subject += f", {geometry.plural}"
    sizes = [counted(count, noun.removesuffix("s")) for noun, count in numbers_of(document["data"]).items()]
    return f"{subject}: {', '.join(sizes)}."


def iou_text(settings: Settings) -> str:
    grid = settings["iou"]
    if len(grid) == 1:
        return f"IoU {grid[0]:g}"
    return f"IoU {grid[0]:g} to {grid[-1]:g}"


def detection_pr_facts(record: DetectionClass, settings: Settings) -> PrFacts:
    """The curve is taken at the lowest overlap. COCO's own AP averages ten curves, so it is not this curve's."""
    lowest = min(settings["iou"])
    ap_name = f"AP{round(100 * lowest)}" if len(settings["iou"]) > 1 else "AP"
    similarity = geometry_named(settings["iou_type"]).similarity_name
    ap = numbers_of(record).get(ap_name)
    return PrFacts(f"PR at {similarity} {lowest:g}", record["objects"], ap, ap_name)


def box_table(document: EvaluateDocument, classes: Classes) -> Table:
    """With the bootstrap, AP's interval takes the place of AP75."""
    resampled = "ci" in document
    wanted = ["AP50"] if resampled else ["AP50", "AP75"]
    other_aps = [key for key in wanted if document["summary"].get(key) is not None]

    header = ["class", "objects", "boxes", "AP"]
    if resampled:
        header.append("interval")
    header += [*other_aps, "prec.", "recall", "F1"]

    rows = []
    for name, record in classes.items():
        row = [name, *figures(record, ["objects", "predictions", "AP"])]
        if resampled:
            interval = record["ci"]["AP"]
            row.append("-".join(map(figure, interval)) if interval else ABSENT)
        row += figures(record, other_aps)
        row += figures(record["at_threshold"], ["precision", "recall", "f1"])
        rows.append(row)
    return Table("Boxes, per class", header, rows, _box_caption(document["settings"]))


def _box_caption(settings: Settings) -> str:
    threshold = settings["threshold"]
    where = "each class's threshold" if threshold is None else f"confidence {score_text(threshold)}"
    return f"Precision, recall and F1 at IoU {settings['iou'][0]:g} and {where}."


def froc_table(pooled: Froc, classes: Classes) -> Table:
    curves = {name: record["froc"] for name, record in classes.items()}
    if len(curves) != 1:
        curves["(all pooled)"] = pooled
    rows = []
    for name, froc in curves.items():
        rows += _froc_rows(name, froc)
    header = ["class", *pooled["sensitivity_at"], "mean"]
    return Table("FROC: share of objects found, by false alarms per image", header, rows)


def _froc_rows(name: str, froc: Froc) -> list[list[str]]:
    values = [*froc["sensitivity_at"].values(), froc["mean"]]
    rows = [[name, *map(figure, values)]]
    if "ci" in froc:
        intervals = [*froc["ci"]["sensitivity_at"].values(), froc["ci"]["mean"]]
        for end, word in enumerate(("low", "high")):
            cells = [figure(interval[end]) if interval else ABSENT for interval in intervals]
            rows.append([f"{name}, {word}", *cells])
    return rows


def summary_paragraph(document: EvaluateDocument) -> str:
    summary = document["summary"]
    scored = sum(record["AP"] is not None for record in document["classes"].values())
    lines = [f"Mean over {counted(scored, 'class')} with objects, {iou_text(document['settings'])}:"]
    for family in ("AP", "AR"):
        cells = [f"{key} {figure(value)}" for key, value in summary.items() if key.startswith(family)]
        if cells:
            lines.append(_indented(cells))
    if "ci" in document:
        lines += _interval_lines(document)
    return "\n".join(lines)


def _interval_lines(document: EvaluateDocument) -> list[str]:
    settings = document["settings"]
    heading = f"{percent(settings['ci_level'])} intervals, from {resamples_text(settings)}:"
    defined = [key for key in document["ci"] if document["summary"][key] is not None]
    cells = [f"{key} {span(document['ci'][key])}" for key in defined]
    return [heading, _indented(cells)]


def resamples_text(settings: Settings, noun: str = "resamples") -> str:
    return f"{settings['bootstrap']:,} {noun} of the {settings['resampled']}s"


def _indented(cells: list[str]) -> str:
    return "  " + "  ".join(cells)
