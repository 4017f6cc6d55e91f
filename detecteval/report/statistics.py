"""The tables of one BINARY record."""

from collections.abc import Mapping
from typing import Any

from detecteval.binary.confusion import FRACTIONS
from detecteval.report.blocks import Table, estimate, figure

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
}
_WITH_COUNTS = ("prevalence", "sensitivity", "specificity", "ppv", "npv", "accuracy", "fpr")


def confusion_table(record: Mapping[str, Any]) -> Table:
    tp, fp, fn, tn = (figure(record[cell]) for cell in ("tp", "fp", "fn", "tn"))
    rows = [["Truly positive", f"TP {tp}", f"FN {fn}"], ["Truly negative", f"FP {fp}", f"TN {tn}"]]
    return Table("Confusion matrix", ["", "called positive", "called negative"], rows)


def statistics_table(record: Mapping[str, Any], title: str) -> Table:
    rows = []
    for name, label in LABELS.items():
        reason = record["undefined"].get(name, "")
        if reason != "no scores":
            rows.append([label, estimate(record, name), _counts(record, name) if record[name] is not None else reason])
    return Table(title, ["statistic", "estimate", "counts"], rows)


def _counts(record: Mapping[str, Any], name: str) -> str:
    if name not in _WITH_COUNTS:
        return ""
    above, below = FRACTIONS[name](record["tp"], record["fp"], record["fn"], record["tn"])
    return f"{above:,}/{below:,}"
