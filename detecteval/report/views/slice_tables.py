"""The tables of slices. Released results have no pooled counts in theirs, and intervals only with `bootstrap`."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.schema import Evaluation, Settings
from detecteval.report.blocks import Table, figures, percent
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
            f"By {attribute}: all boxes, {where_counted(threshold, settings)}",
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
    return [table for table in tables if table.rows]


def _cells(record: Mapping[str, Any], *names: str) -> list[str]:
    return [with_interval({"ci": {}, **record}, name) for name in names]
