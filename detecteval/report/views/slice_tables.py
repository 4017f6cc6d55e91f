"""The tables of slices. Released results have no pooled counts in theirs, and intervals only with `bootstrap`."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.schema import Evaluation, Settings
from detecteval.analysis.slice_gaps import SliceGap, largest_gaps
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, figure, figures, percent, span
from detecteval.report.views.binary_tables import with_interval
from detecteval.report.views.threshold_tables import where_counted

_DIFFERENT_CLASSES = "Means over the classes that each slice has, which may differ."


def slice_tables(attribute: str, parts: Mapping[str, Evaluation], settings: Settings) -> list[Table]:
    sizes, boxes, units = [], [], []
    for value, part in parts.items():
        mean_ap = _cells({**part["summary"], "ci": part.get("ci", {})}, "AP")
        sizes.append([value, *figures(part["data"], ["images", "objects"]), *mean_ap])
        macro = {**part["one_vs_rest"]["macro"], "ci": part["one_vs_rest"].get("ci", {}).get("macro", {})}
        units.append([value, *_cells(macro, "sensitivity", "specificity", "auc")])
        if "at_threshold" in part:
            record = part["at_threshold"]
            alarms = {**record["false_alarms"], "ci": record["ci"]["false_alarms"]}
            boxes.append([value, *_cells(record, "precision", "recall"), *_cells(alarms, "per_image")])
    shared = {part["at_threshold"]["threshold"] for part in parts.values() if "at_threshold" in part}
    threshold = shared.pop() if len(shared) == 1 else None
    level = percent(settings["ci_level"])
    sizes_header = [attribute, "images", "objects", f"mAP ({level})"]
    units_header = [attribute, "sensitivity", "specificity", "AUC"]
    is_scored = not settings.get("unscored")
    if not is_scored:
        for row in (sizes_header, *sizes, units_header, *units):
            del row[-1]
    tables = [
        Table(f"By {attribute}", sizes_header, sizes, _DIFFERENT_CLASSES if is_scored else ""),
        Table(
            f"By {attribute}: all {Closeness.of(settings).worded('boxes')}, {where_counted(threshold, settings)}",
            [attribute, "precision", "recall", "false alarms/image"],
            boxes,
        ),
        Table(
            f"By {attribute}: each class against the rest, by {settings['unit']}",
            units_header,
            units,
            _DIFFERENT_CLASSES,
        ),
    ]
    leads = [{f"slice.{attribute}": value} for value in parts]
    return [table._replace(leads=leads) for table in tables if table.rows]


def gap_blocks(attribute: str, parts: Mapping[str, Evaluation], settings: Settings) -> list[Block]:
    """The table of the largest gaps, and a sentence on those that are more than chance."""
    worded = Closeness.of(settings).worded
    gaps = [gap._replace(number=worded(gap.number)) for gap in largest_gaps(parts, settings["ci_level"])]
    if not gaps:
        return []
    rows = []
    for gap in gaps:
        cells = [figure(gap.difference), span(gap.interval, signed=True), "shown" if gap.is_shown else "unclear"]
        rows.append([gap.number, gap.higher.value, gap.lower.value, *cells])
    header = ["number", "higher", "lower", "gap", f"{percent(settings['ci_level'])} interval", "verdict"]
    caption = "The intervals hold for all pairs and numbers at once, so they allow for picking the largest."
    if len({_classes_with_objects(part) for part in parts.values()}) > 1:
        caption += " The slices have different classes, which alone can make a gap."
    return [Table(f"By {attribute}: the largest gaps", header, rows, caption, labels=3), _gaps_line(attribute, gaps)]


def _classes_with_objects(part: Evaluation) -> frozenset[str]:
    return frozenset(name for name, record in part["classes"].items() if record["objects"])


def _gaps_line(attribute: str, gaps: list[SliceGap]) -> str:
    shown = [
        f"{number} is {figure(higher.estimate)} for {higher.value} and {figure(lower.estimate)} for {lower.value}"
        for number, higher, lower, _ in (gap for gap in gaps if gap.is_shown)
    ]
    if not shown:
        return f"By {attribute}, no gap is shown to be more than chance. The intervals say how large one could be."
    return f"By {attribute}, more than chance: {'; '.join(shown)}."


def _cells(record: Mapping[str, Any], *names: str) -> list[str]:
    return [with_interval({"ci": {}, **record}, name) for name in names]
