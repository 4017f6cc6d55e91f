"""The tables of BINARY records. Statistics are looked up by name, so some functions take any mapping."""

from collections.abc import Mapping
from typing import Any

from detecteval.analysis.schema import Averages, BinaryRecord, Numbers, Settings
from detecteval.binary.confusion import PROPORTIONS
from detecteval.data.spelling import names_flags
from detecteval.report.blocks import Block, Table, bracketed, figure, figures, percent, score_text, span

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
MOST_IN_FULL = 2  # so many classes are shown in full unasked
INFINITE = "infinite"
_CELLS = ("tp", "fp", "fn", "tn")
_BRIEF_HEADINGS = {
    **{cell: cell.upper() for cell in _CELLS},
    "sensitivity": "sens.",
    "specificity": "spec.",
    "ppv": "PPV",
    "npv": "NPV",
    "auc": "AUC",
}


# One statistic


def estimate(record: Mapping[str, Any], name: str) -> str:
    """A statistic, or why there is none."""
    if record[name] is None and record.get("undefined", {}).get(name) == INFINITE:
        return INFINITE
    return figure(record[name])


def with_interval(record: Mapping[str, Any], name: str) -> str:
    text = estimate(record, name)
    if name not in record["ci"]:
        return text
    interval = record["ci"][name]
    if interval is not None:
        return f"{text} {bracketed(interval)}"
    return text if record[name] is None else f"{text} (no interval)"


def basis(record: Mapping[str, Any], name: str) -> str:
    """The counts behind a proportion, or the chance level of average precision."""
    if record[name] is None:
        return ""
    if name == "average_precision":
        return f"chance {figure(record['prevalence'])}"
    if name == "prevalence":
        total = record["positives"] + record["negatives"]
        return f"{record['positives']:,}/{total:,}"
    if name not in PROPORTIONS:
        return ""
    successes, trials = PROPORTIONS[name](*(record[cell] for cell in _CELLS))
    return f"{successes:,}/{trials:,}"


# One record


def record_blocks(record: BinaryRecord, name: str, settings: Settings) -> list[Block]:
    """One record in full."""
    title = name + circumstances(record, settings)
    level = settings["ci_level"]
    if record["tp"] is None:
        return [statistics_table(record, title, level)]
    return [_confusion_table(record, title), statistics_table(record, "Statistics", level)]


def circumstances(record: BinaryRecord, settings: Settings) -> str:
    """To follow a title."""
    text = ""
    if settings.get("unit"):
        text += f", by {settings['unit']}"
    if record["threshold"] is not None:
        text += f", at threshold {score_text(record['threshold'])}"
    return text


def _confusion_table(record: BinaryRecord, title: str) -> Table:
    tp, fp, fn, tn = figures(record, _CELLS)
    rows = [
        ["Truly positive", f"TP {tp}", f"FN {fn}"],
        ["Truly negative", f"FP {fp}", f"TN {tn}"],
    ]
    return Table(title, ["", "called positive", "called negative"], rows)


def statistics_table(record: BinaryRecord, title: str, level: float) -> Table:
    undefined = record["undefined"]
    names = [name for name in LABELS if name in record and undefined.get(name) != "no scores"]
    rows = []
    for name in names:
        interval = span(record["ci"][name]) if name in record["ci"] else ""
        rows.append([LABELS[name], estimate(record, name), interval, basis(record, name)])
    if "at_prevalence" in record:
        shifted = record["at_prevalence"]
        where = f"at {percent(shifted['prevalence'])} prevalence"
        rows.append([f"PPV {where}", figure(shifted["ppv"]), span(shifted["ci"]["ppv"]), ""])
        rows.append([f"NPV {where}", figure(shifted["npv"]), span(shifted["ci"]["npv"]), ""])
    header = ["statistic", "estimate", f"{percent(level)} interval", "basis"]
    return Table(title, header, rows, _why_missing(names, undefined))


def _why_missing(names: list[str], undefined: Mapping[str, str]) -> str:
    """One sentence for each reason why values or intervals are missing."""
    labels_by_reason: dict[str, list[str]] = {}
    for name in names:
        reasons = []
        if name in undefined and undefined[name] != INFINITE:
            reasons.append(f"Undefined ({undefined[name]})")
        if f"{name}_ci" in undefined:
            reasons.append(f"No interval ({undefined[f'{name}_ci']})")
        for reason in reasons:
            labels_by_reason.setdefault(reason, []).append(LABELS[name])
    return " ".join(f"{reason}: {', '.join(labels)}." for reason, labels in labels_by_reason.items())


# Each class against the rest


def one_vs_rest_blocks(
    records: Mapping[str, BinaryRecord], averages: Averages, settings: Settings, *, details: bool
) -> list[Block]:
    """Few classes get their intervals in a second table; one or two get everything."""
    blocks: list[Block] = []
    if details or len(records) <= MOST_IN_FULL:
        for name, record in records.items():
            title = name if len(records) == 1 else f"{name} against the rest"
            blocks += record_blocks(record, title, settings)
        return blocks
    blocks.append(_brief_table(records, averages, settings))
    if len(records) <= FEW_CLASSES:
        blocks.append(_interval_table({**records, **_macro_with_intervals(averages)}, settings))
    return blocks


def _brief_table(records: Mapping[str, BinaryRecord], averages: Averages, settings: Settings) -> Table:
    header = ["class", "thresh.", *_BRIEF_HEADINGS.values()]
    rows = []
    for name, record in records.items():
        rows.append([name, score_text(record["threshold"]), *figures(record, list(_BRIEF_HEADINGS))])
    for kind, means in _means_by_kind(averages).items():
        cells = [figure(means[key]) if key in means else "" for key in _BRIEF_HEADINGS]
        rows.append([f"({kind})", "", *cells])

    has_own_thresholds = settings["at"] or settings["thresholds"]
    for row in (header, *rows):
        if settings.get("unscored"):
            del row[-1]
        if not has_own_thresholds or settings.get("shared_threshold"):
            del row[1]
    more = "--details prints" if names_flags() else "`per_class` has"
    caption = f"A dash is undefined. {more} every statistic with its interval."
    return Table(f"Each class against the rest, by {settings['unit']}", header, rows, caption)


def _means_by_kind(averages: Averages) -> dict[str, Numbers]:
    means = {"macro": averages["macro"], "weighted": averages["weighted"]}
    if "micro" in averages:
        means["micro"] = averages["micro"]
    return means


def _macro_with_intervals(averages: Averages) -> dict[str, Mapping[str, Any]]:
    return {"(macro)": {**averages["macro"], "ci": averages["ci"]["macro"]}} if "ci" in averages else {}


def _interval_table(records: Mapping[str, Mapping[str, Any]], settings: Settings) -> Table:
    headings = {"sensitivity": "sensitivity", "specificity": "specificity", "auc": "AUC"}
    if settings.get("unscored"):
        del headings["auc"]
    rows = [[name, *(with_interval(record, key) for key in headings)] for name, record in records.items()]
    title = f"With {percent(settings['ci_level'])} intervals, by {settings['unit']}"
    return Table(title, ["class", *headings.values()], rows)
