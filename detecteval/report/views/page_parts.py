"""The parts of the page that several views build alike: cards, the table of classes, and a class's sentence."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from detecteval.analysis.schema import AtThreshold, BinaryRecord, Intervals
from detecteval.data.problems import counted
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Table, bracketed, figure, score_text
from detecteval.report.records import FlatRow
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import LABELS
from detecteval.report.views.facts import Card, Estimate

AUC_MEANING = "how well scores tell positives from negatives; 0.5 is chance"
# By key: the card's name, and what its number means.
_CARDS = {
    "AP": ("mAP", "precision, averaged over recall, classes and box tightness; 1 is perfect"),
    "CPM": ("CPM", "share of the objects found, averaged over 1/8 to 8 false alarms per image"),
    "AP50": ("AP50", "the same, for boxes that overlap their object by half"),
    "AP75": ("AP75", "the same, for tight boxes"),
    "accuracy": ("Accuracy", "share of all calls that are right"),
    "macro_auc": ("Mean AUC", "how well each class is told from the rest; 0.5 is chance"),
    "auc": ("AUC", AUC_MEANING),
    "sensitivity": ("Sensitivity", "share of the positives that are found"),
    "specificity": ("Specificity", "share of the negatives that are cleared"),
    "ppv": (LABELS["ppv"], "share of the positive calls that are right"),
}
_HEADINGS = {
    "objects": "Objects",
    "positives": "Positives",
    "AP": "AP",
    "AP50": "AP50",
    "threshold": "Threshold",
    "precision": "Box precision",
    "recall": "Box recall",
    "box_f1": "Box F1",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "ppv": "PPV",
    "auc": "AUC",
    "average_precision": "Average precision",
}
_SHOWN_WITH_INTERVAL = ("AP", "auc")


def cards_of(numbers: Mapping[str, Any], intervals: Intervals) -> list[Card]:
    """A card for each defined number that deserves one."""
    cards = []
    for key, (name, meaning) in _CARDS.items():
        if numbers.get(key) is not None:
            cards.append(Card(name, Estimate(numbers[key], intervals.get(key)), meaning))
    return cards


def single_overlap_card(mean_ap: Estimate) -> Card:
    """For a mean AP that does not average over box tightness."""
    return Card("mAP", mean_ap, "precision, averaged over recall and classes; 1 is perfect")


def box_cards(record: AtThreshold, worded: Callable[[str], str]) -> list[Card]:
    if record["tp"] is None:
        return []
    intervals: Mapping[str, Any] = record.get("ci", {})
    precision = Estimate(record["precision"], intervals.get("precision"))
    recall = Estimate(record["recall"], intervals.get("recall"))
    where = "" if record["threshold"] is None else f" at confidence {score_text(record['threshold'])}"
    return [
        Card(worded("Box precision"), precision, worded(f"share of the boxes{where} that are right")),
        Card(worded("Box recall"), recall, f"share of the objects that are found{where}"),
    ]


def table_of_classes(view: View, columns: Sequence[str]) -> Table:
    """Some columns of the view's rows."""
    numbers = view.class_rows()
    rows = []
    for name in view.listed_names():
        cells = [_cell(numbers[name], column) for column in columns]
        rows.append([name, *cells])
    noun = "Model" if view.names_are_models else "Class"
    header = [noun, *(_HEADINGS[column] for column in columns)]
    if "iou_type" in view.settings:
        header = list(map(Closeness.of(view.settings).worded, header))
    caption = f"Sensitivity, specificity, PPV and AUC count {view.unit}s." if view.unit else ""
    return Table("All classes", header, rows, caption)


def _cell(row: FlatRow, column: str) -> str:
    if column == "threshold":
        return score_text(row[column])
    text = figure(row[column])
    low = row.get(f"{column}_low")
    if column in _SHOWN_WITH_INTERVAL and low is not None:
        high = row[f"{column}_high"]
        text += " " + bracketed([low, high])
    return text


def about_binary(record: BinaryRecord) -> str:
    if not record["positives"] or record["tp"] is None:
        return ""
    return (
        f"finds {record['tp']:,} of {counted(record['positives'], 'positive')}, "
        f"and wrongly flags {record['fp']:,} of {counted(record['negatives'], 'negative')}."
    )
