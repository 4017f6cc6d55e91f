"""What `classify` shows."""

from detecteval.analysis.document import Document
from detecteval.report.blocks import Block, Table, figure, p_text, percent, span
from detecteval.report.views.binary_tables import FEW_CLASSES, one_vs_rest_blocks, record_blocks, with_interval


def classification_blocks(document: Document, details: bool) -> list[Block]:
    if "scores" not in document:
        records = {name: record["one_vs_rest"] for name, record in document["classes"].items()}
        accuracy = with_interval({**document["summary"], "ci": document["ci"]}, "accuracy")
        matrix = [matrix_table(document["confusion"], "Rows by true class (down) and top score (across)")]
        return [
            *(matrix if details or len(records) <= FEW_CLASSES else []),
            *one_vs_rest_blocks(document, records, details=details),
            f"Accuracy {accuracy}. Macro AUC {figure(document['summary']['macro_auc'])}.",
        ]
    settings, scores = document["settings"], document["scores"]
    blocks = [block for name, record in scores.items() for block in record_blocks(record, name, settings)]
    return [f"Positive label: {settings['positive']}", *blocks, *(models_tables(document) if len(scores) > 1 else [])]


def matrix_table(confusion: Document, title: str) -> Table:
    rows = [[name, *map(figure, counts)] for name, counts in zip(confusion["labels"], confusion["counts"], strict=True)]
    return Table(title, ["", *confusion["labels"]], rows)


def models_tables(document: Document) -> list[Table]:
    scores, level = document["scores"], percent(document["settings"]["ci_level"])
    side_by_side = [
        [name, with_interval(record, "auc"), figure(record["average_precision"]), figure(record["prevalence"])]
        for name, record in scores.items()
    ]
    changes = [
        [
            name,
            figure(change["difference"], signed=True),
            span(change["ci"], signed=True),
            p_text(change["p"]),
            p_text(change["p_adjusted"]),
            change["verdict"],
        ]
        for name, record in scores.items()
        if (change := record.get("versus_baseline"))
    ]
    test = "by resampling groups" if document["settings"]["nested"] else "by DeLong's paired test"
    return [
        Table(
            "ROC and PR side by side",
            ["model", f"AUC ({level})", "average precision", "its chance level"],
            side_by_side,
        ),
        Table(
            f"AUC against {next(iter(scores))}, {test}",
            ["model", "difference", f"{level} interval", "p", "Holm's p", "verdict"],
            changes,
        ),
    ]
