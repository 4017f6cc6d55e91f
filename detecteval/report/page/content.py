"""Which records and tables the page shows for each command."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import Document
from detecteval.report.blocks import Block, Table, figure, p_text, score_text, span
from detecteval.report.records import flat, named_records
from detecteval.report.views import compare, error_tables
from detecteval.report.views.binary_tables import FEW_CLASSES, with_interval
from detecteval.report.views.classify import matrix_table, models_tables
from detecteval.report.views.evaluate import froc_table
from detecteval.report.views.registry import blocks_of

Records = Mapping[str, Any]
_COLUMNS = {
    "objects": "Objects",
    "positives": "Positives",
    "AP": "AP",
    "AP50": "AP50",
    "threshold": "Threshold",
    "precision": "Box precision",
    "recall": "Box recall",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "auc": "AUC",
    "average_precision": "Average precision",
}


def listed_records(document: Document) -> Records:
    if document["command"] in ("check", "demo"):
        return {}
    return {name: r for name, r in named_records(document).items() if r.get("objects", 1) or r.get("predictions")}


def binary_record(document: Document, record: Document) -> Document | None:
    if document["command"] in ("compare", "ranked"):
        return None
    binary: Document = record.get("one_vs_rest", record)
    return binary


def weakest_first(document: Document, records: Records) -> list[str]:
    """By AP, or AUC; in a comparison, by the worst change. Undefined ones come last."""
    values = {name: flat(record).get("AP", flat(record).get("auc")) for name, record in records.items()}
    if document["command"] == "compare":
        changes = sorted(compare.changed_classes(document, unclear=True), key=lambda item: -item[2]["difference"])
        values = dict.fromkeys(records) | {label: change["difference"] for _, label, change in changes}
    return sorted(values, key=lambda name: (values[name] is None, values[name] or 0))


def class_table(document: Document, records: Records) -> Table | None:
    if not records or document["command"] == "counts":
        return None
    if document["command"] == "compare":
        metric, models = document["metric"], document["models"]
        rows = [
            [
                name,
                figure(record["objects"]),
                *(figure(compare.value_of(model["classes"][name], metric)) for model in models.values()),
            ]
            for name, record in records.items()
        ]
        return Table(f"{metric} per class", ["Class", "Objects", *models], rows)
    flats = {name: flat(record) for name, record in records.items()}
    first = next(iter(flats.values()))
    keys = [
        key
        for key in _COLUMNS
        if key in first and not ("objects" in first and key in ("positives", "average_precision"))
    ]

    def cell(row: Mapping[str, Any], key: str) -> str:
        if key == "threshold":
            return score_text(row[key])
        shown = key in ("AP", "auc") and row.get(f"{key}_low") is not None
        return with_interval(
            {key: row[key], "ci": {key: [row[f"{key}_low"], row[f"{key}_high"]]} if shown else {}}, key
        )

    header = ["Model" if "scores" in document else "Class", *(_COLUMNS[key] for key in keys)]
    unit = document["settings"].get("unit")
    return Table(
        "All classes",
        header,
        [[name, *(cell(row, key) for key in keys)] for name, row in flats.items()],
        f"Sensitivity, specificity, PPV and AUC count {unit}s." if unit else "",
    )


def overview_blocks(document: Document) -> list[Block]:
    """The tables that span the classes."""
    command = document["command"]
    if command == "compare":
        return [compare.ranking_table(document), *compare.class_blocks(document, details=False)]
    if command == "evaluate":
        records = listed_records(document)
        summary = Table(
            "Summary", list(document["summary"]), [list(map(figure, document["summary"].values()))], labels=0
        )
        return [
            summary,
            *error_tables.blocks(document),
            froc_table(document, dict(records) if len(records) <= FEW_CLASSES else {}),
        ]
    if command == "classify" and "scores" in document:
        return [*models_tables(document)] if len(document["scores"]) > 1 else []
    if command == "classify":
        few = len(document["classes"]) <= FEW_CLASSES
        return [matrix_table(document["confusion"], "Rows by true class (down) and top score (across)")] * few
    return [] if command == "counts" else blocks_of(document)


def class_blocks(document: Document, name: str) -> list[Block]:
    if document["command"] != "compare":
        return []
    rows = []
    for model_name, model in document["models"].items():
        record, change = model["classes"][name], model.get("versus_baseline", {}).get("classes", {}).get(name)
        against = (
            [""] * 4
            if change is None
            else [
                figure(change["difference"], signed=True),
                span(change["ci"], signed=True),
                p_text(change["p_adjusted"]),
                change["verdict"],
            ]
        )
        rows.append(
            [
                model_name,
                figure(compare.value_of(record, document["metric"])),
                span(record["ci"][document["metric"]]),
                *against,
            ]
        )
    return [
        Table("By model", ["model", document["metric"], "interval", "change", "interval", "Holm's p", "verdict"], rows)
    ]
