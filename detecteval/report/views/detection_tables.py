"""The tables and sentences of one detector's evaluation."""

from collections.abc import Mapping

from detecteval.analysis.document import numbers_of
from detecteval.analysis.froc import CPM, FrocRules
from detecteval.analysis.schema import DataCounts, DetectionClass, EvaluateDocument, Froc, Settings
from detecteval.data.problems import counted, examples
from detecteval.detection.closeness import Closeness
from detecteval.geometry.registry import geometry_named
from detecteval.report.blocks import ABSENT, Table, figure, percent, score_text, span
from detecteval.report.views.facts import PrFacts
from detecteval.report.views.threshold_tables import where_counted

Classes = Mapping[str, DetectionClass]


def occurring(classes: Classes) -> dict[str, DetectionClass]:
    """The classes that have objects or predictions."""
    return {name: record for name, record in classes.items() if record["objects"] or record["predictions"]}


def protocol_text(settings: Settings) -> str:
    geometry = geometry_named(settings["iou_type"])
    return f"Protocol {settings['protocol']}" + ("" if geometry.is_plain_box else f", {geometry.plural}")


def data_sizes(data: DataCounts) -> dict[str, str]:
    return {noun: counted(count, noun.removesuffix("s")) for noun, count in numbers_of(data).items()}


def scope_line(document: EvaluateDocument) -> str:
    return f"{protocol_text(document['settings'])}: {', '.join(data_sizes(document['data']).values())}."


def iou_text(settings: Settings) -> str:
    return Closeness.of(settings).grid


def detection_pr_facts(record: DetectionClass, settings: Settings) -> PrFacts:
    """The curve is taken at the lowest overlap. COCO's own AP averages ten curves, so it is not this curve's."""
    closeness = Closeness.of(settings)
    ap_name = f"AP{round(100 * closeness.thresholds[0])}" if len(closeness.thresholds) > 1 else "AP"
    ap = numbers_of(record).get(ap_name)
    return PrFacts(f"PR at {closeness.criterion}", record["objects"], ap, ap_name)


def box_table(document: EvaluateDocument, classes: Classes) -> Table:
    """To fit a terminal, AP's interval and the classes' own thresholds push out other columns."""
    settings = document["settings"]
    shared = document["at_threshold"]["threshold"] if "at_threshold" in document else settings["threshold"]
    is_ranked = not settings.get("unscored")
    has_own_thresholds = is_ranked and shared is None
    is_resampled = "ci" in document
    wanted = {
        "objects": True,
        "boxes": not (is_resampled and has_own_thresholds),
        "AP": is_ranked,
        "interval": is_resampled,
        "AP50": document["summary"].get("AP50") is not None,
        "AP75": document["summary"].get("AP75") is not None and not is_resampled and not has_own_thresholds,
        "thresh.": has_own_thresholds,
    }
    header = [*(heading for heading, is_wanted in wanted.items() if is_wanted), "prec.", "recall", "F1"]
    cells = {name: _box_cells(record) for name, record in classes.items()}
    rows = [[name, *(own[heading] for heading in header)] for name, own in cells.items()]
    caption = f"Precision, recall and F1 count boxes, {where_counted(shared, settings)}."
    worded = Closeness.of(settings).worded
    return Table(worded("Boxes, per class"), ["class", *map(worded, header)], rows, worded(caption))


def _box_cells(record: DetectionClass) -> dict[str, str]:
    """By heading."""
    boxes = record["at_threshold"]
    interval = record.get("ci", {}).get("AP")
    return {key: figure(value) for key, value in numbers_of(record).items()} | {
        "boxes": figure(record["predictions"]),
        "interval": "-".join(map(figure, interval)) if interval else ABSENT,
        "thresh.": score_text(boxes["threshold"]),
        "prec.": figure(boxes["precision"]),
        "recall": figure(boxes["recall"]),
        "F1": figure(boxes["f1"]),
    }


def without_objects_line(classes: Classes) -> list[str]:
    if not classes:
        return []
    alarms = {name: record["at_threshold"]["fp"] or 0 for name, record in classes.items()}
    names = examples(sorted(classes, key=lambda name: -alarms[name]))
    raised = f", with {counted(sum(alarms.values()), 'false alarm')}" if any(alarms.values()) else ""
    return [f"Not shown: {counted(len(classes), 'class')} without objects ({names}){raised}."]


def froc_table(curves: Mapping[str, Froc], noun: str, settings: Settings) -> Table:
    rules = FrocRules.of(settings)
    rows = []
    for name, froc in curves.items():
        rows += _froc_rows(name, froc)
    caption = "Read linearly between thresholds." if rules.interpolation == "linear" else ""
    title = f"FROC: share of objects found, by false alarms per {rules.per}"
    return Table(title, [noun, *rules.names, "mean"], rows, caption)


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
    closeness = Closeness.of(document["settings"])
    over = f"{counted(scored, 'class')} with objects, {'at ' if closeness.is_distance else ''}{closeness.grid}"
    lines = [f"mAP {figure(summary['AP'])}, the mean over {over}."]
    if CPM in summary:
        lines.insert(
            0, f"CPM {figure(summary[CPM])}, the mean share of objects found at 1/8 to 8 false alarms per image."
        )
    for family in ("AP", "AR"):
        cells = [f"{key} {figure(value)}" for key, value in summary.items() if key.startswith(family) and key != "AP"]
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
