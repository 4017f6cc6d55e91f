"""The tables of BINARY records."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.document import Document
from detecteval.binary.confusion import PROPORTIONS
from detecteval.report.blocks import Block, Table, estimate, figure, percent, score_text, span

Records = Mapping[str, Mapping[str, Any]]
LABELS = {
    "prevalence": "Prevalence",
    "sensitivity": "Sensitivity (recall)",
    "specificity": "Specificity",
    "ppv": "PPV (precision)",
    "npv": "NPV",
    "accuracy": "Accuracy",
    "fpr": "False positive rate",
    "lr_positive": "LR+",
    "lr_negative": "LR-",
    "odds_ratio": "Odds ratio",
    "f1": "F1",
    "balanced_accuracy": "Balanced accuracy",
    "mcc": "MCC",
    "youden": "Youden's J",
    "auc": "AUC",
    "average_precision": "Average precision",
    "partial_auc": "Partial AUC",
    "partial_auc_standardized": "Partial AUC, McClish",
}
INTERVAL_NAMES = {"wilson": "Wilson", "exact": "Clopper-Pearson"}
FEW_CLASSES = 12  # so many fit a screen with a second table
_CELLS = ("tp", "fp", "fn", "tn")


def confusion_table(record: Mapping[str, Any], title: str) -> Table:
    tp, fp, fn, tn = (figure(record[cell]) for cell in _CELLS)
    rows = [["Truly positive", f"TP {tp}", f"FN {fn}"], ["Truly negative", f"FP {fp}", f"TN {tn}"]]
    return Table(title, ["", "called positive", "called negative"], rows)


def statistics_table(record: Mapping[str, Any], title: str, level: float) -> Table:
    """Reasons for missing values go to the caption, one sentence for each reason."""
    undefined = record["undefined"]
    names = [name for name in LABELS if name in record and undefined.get(name) != "no scores"]
    rows = [
        [
            LABELS[name],
            estimate(record, name),
            span(record["ci"][name]) if name in record["ci"] else "",
            basis(record, name),
        ]
        for name in names
    ]
    if shifted := record.get("at_prevalence"):
        where = f"at {percent(shifted['prevalence'])} prevalence"
        rows += [
            [f"{key.upper()} {where}", figure(shifted[key]), span(shifted["ci"][key]), ""] for key in ("ppv", "npv")
        ]
    missing: dict[str, list[str]] = {}
    for name in names:
        if undefined.get(name, "infinite") != "infinite":
            missing.setdefault(f"Undefined ({undefined[name]})", []).append(LABELS[name])
        if f"{name}_ci" in undefined:
            missing.setdefault(f"No interval ({undefined[f'{name}_ci']})", []).append(LABELS[name])
    caption = " ".join(f"{reason}: {', '.join(labels)}." for reason, labels in missing.items())
    return Table(title, ["statistic", "estimate", f"{percent(level)} interval", "basis"], rows, caption)


def basis(record: Mapping[str, Any], name: str) -> str:
    """The counts behind a proportion, or the chance level of average precision."""
    if record[name] is None:
        return ""
    if name == "average_precision":
        return f"chance {figure(record['prevalence'])}"
    if name == "prevalence":
        return f"{record['positives']:,}/{record['positives'] + record['negatives']:,}"
    if name not in PROPORTIONS:
        return ""
    above, below = PROPORTIONS[name](*(record[cell] for cell in _CELLS))
    return f"{above:,}/{below:,}"


def circumstances(record: Mapping[str, Any], settings: Mapping[str, Any]) -> str:
    """To follow a title."""
    unit = f", by {settings['unit']}" if "unit" in settings else ""
    return unit + ("" if record["threshold"] is None else f", at threshold {score_text(record['threshold'])}")


def record_blocks(record: Mapping[str, Any], name: str, settings: Mapping[str, Any]) -> list[Block]:
    """One record in full."""
    where = circumstances(record, settings)
    matrix = [] if record["tp"] is None else [confusion_table(record, f"{name}{where}")]
    title = "Statistics" if matrix else f"{name}{where}"
    return [*matrix, statistics_table(record, title, settings["ci_level"])]


def with_interval(record: Mapping[str, Any], name: str) -> str:
    interval = record["ci"].get(name)
    if interval is None:
        return estimate(record, name) + (" (no interval)" if name in record["ci"] and record[name] is not None else "")
    return f"{estimate(record, name)} ({figure(interval[0])}{'-' if interval[0] >= 0 else ' to '}{figure(interval[1])})"


def one_vs_rest_blocks(document: Document, records: Records, *, details: bool) -> list[Block]:
    """Few classes get their intervals in a second table; one or two get everything."""
    settings = document["settings"]
    if details or len(records) <= 2:
        return [
            block
            for name, record in records.items()
            for block in record_blocks(record, name if len(records) == 1 else f"{name} against the rest", settings)
        ]
    own_thresholds = bool(settings["at"] or settings["thresholds"])
    keys = (*_CELLS, "sensitivity", "specificity", "ppv", "npv", "auc")
    header = ["class", *["thresh."] * own_thresholds, "TP", "FP", "FN", "TN", "sens.", "spec.", "PPV", "NPV", "AUC"]
    rows = [
        [name, *[score_text(record["threshold"])] * own_thresholds, *(figure(record[key]) for key in keys)]
        for name, record in records.items()
    ]
    for kind, means in document["one_vs_rest"].items():
        if kind != "unit":
            rows.append(
                [f"({kind})", *[""] * own_thresholds, *(figure(means[key]) if key in means else "" for key in keys)]
            )
    caption = "A dash is undefined. --details prints every statistic with its interval."
    blocks: list[Block] = [Table(f"Each class against the rest, by {settings['unit']}", header, rows, caption)]
    if len(records) <= FEW_CLASSES:
        rows = [
            [name, *(with_interval(r, key) for key in ("sensitivity", "specificity", "auc"))]
            for name, r in records.items()
        ]
        blocks.append(
            Table(
                f"With {percent(settings['ci_level'])} intervals", ["class", "sensitivity", "specificity", "AUC"], rows
            )
        )
    return blocks
