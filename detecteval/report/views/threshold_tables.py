"""The tables of boxes at the confidence threshold: pooled, per class, and by stratum."""

from collections.abc import Mapping
from typing import NamedTuple

from detecteval.analysis.schema import AtThreshold, DetectionClass, Evaluation, Recall, Settings, Stratum
from detecteval.data.problems import counted
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Table, figure, percent, score_text, span
from detecteval.report.records import box_row

_MOST_CLASSES_IN_STRATA = 3


class _Line(NamedTuple):
    key: str  # in `box_row`
    label: str
    basis: str = ""


def where_counted(threshold: float | None, settings: Settings) -> str:
    """To follow the name of what is counted."""
    overlap = Closeness.of(settings).criterion
    if settings.get("unscored"):
        return f"without scores, at {overlap}"
    confidence = "each class's threshold" if threshold is None else f"confidence {score_text(threshold)}"
    return f"at {confidence} and {overlap}"


def boxes_table(subject: str, record: AtThreshold, settings: Settings) -> Table:
    """One record in full. It must have counts."""
    numbers = box_row(record)
    header = ["statistic", "estimate", f"{percent(settings['ci_level'])} interval", "basis"]
    rows = []
    for key, label, basis in _lines(record, settings):
        if numbers.get(key) is not None or key.startswith("box_"):
            ends = [numbers[name] for name in (f"{key}_low", f"{key}_high") if numbers.get(name) is not None]
            rows.append([label, figure(numbers[key]), span(ends or None), basis])
    if "ci" not in record:
        for row in (header, *rows):
            del row[2]
    title = f"{subject}, {where_counted(record['threshold'], settings)}"
    return Table(title, header, rows, _misses(record, settings))


def _lines(record: AtThreshold, settings: Settings) -> list[_Line]:
    tp, fp, fn = record["tp"] or 0, record["fp"] or 0, record["fn"] or 0
    unit = "group" if settings["unit"] == "group" else "image"
    worded = Closeness.of(settings).worded
    return [
        _Line("box_precision", "Precision", worded(f"{tp:,} of {counted(tp + fp, 'box')}")),
        _Line("box_recall", "Recall", f"{tp:,} of {counted(tp + fn, 'object')}"),
        _Line("box_f1", "F1"),
        _Line("false_alarms_per_image", "False alarms per image", f"{fp:,} in all"),
        _Line("false_alarms_per_group", "  per group"),
        _Line("false_alarms_per_positive", f"  per {unit} with the class"),
        _Line("false_alarms_per_negative", f"  per {unit} without it"),
        _Line("count_error", "Count error per image"),
        _Line("count_bias", "  with its sign", worded("boxes minus objects")),
    ]


def _misses(record: AtThreshold, settings: Settings) -> str:
    if not record["fn"]:
        return ""
    missed = f"{counted(record['fn'], 'object')} missed"
    under, never = record.get("under_threshold"), record.get("never_found")
    if under is None or settings.get("unscored"):
        return f"{missed}."
    return f"{missed}: {under:,} found under the threshold, {never:,} never found."


def alarms_table(classes: Mapping[str, DetectionClass], settings: Settings) -> Table:
    unit = "group" if settings["unit"] == "group" else "image"
    headings = {
        "under_threshold": "under",
        "never_found": "never",
        "box_fp": "false",
        f"false_alarms_per_{unit}": f"/{unit}",
        "false_alarms_per_positive": "/positive",
        "false_alarms_per_negative": "/negative",
        "count_error": "count error",
    }
    misses = "Missed objects were found under the threshold, or never. "
    if settings.get("unscored"):
        del headings["under_threshold"]
        headings["never_found"], misses = "missed", ""
    rows = []
    for name, record in classes.items():
        numbers = box_row(record["at_threshold"])
        rows.append([name, *(figure(numbers.get(key)) for key in headings)])
    caption = (
        f"{misses}False alarms are given in all, and per {unit}: any, with the class, and without it. "
        "The count error is per image."
    )
    return Table("Misses and false alarms, per class", ["class", *headings.values()], rows, caption)


def pooled_table(title: str, noun: str, parts: Mapping[str, Evaluation], settings: Settings) -> Table:
    """A row for each model or slice."""
    headings = {
        "box_precision": "precision",
        "box_recall": "recall",
        "box_f1": "F1",
        "false_alarms_per_image": "false/image",
        "count_error": "count error",
    }
    header = [noun, "thresh.", *headings.values()]
    rows = []
    for name, part in parts.items():
        numbers = box_row(part["at_threshold"])
        rows.append([name, score_text(numbers["threshold"]), *(figure(numbers[key]) for key in headings)])
    thresholds = {part["at_threshold"]["threshold"] for part in parts.values()}
    if len(thresholds) > 1:
        where = where_counted(None, settings).replace("each class's", f"each {noun}'s")
    else:
        where = where_counted(thresholds.pop(), settings)
        for row in (header, *rows):
            del row[1]
    return Table(f"{title}, {where}", header, rows)


def strata_table(attribute: str, strata: Mapping[str, Stratum], settings: Settings, *, details: bool) -> Table:
    """Each of a few classes gets its own rows."""
    rows, leads = [], []
    for value, stratum in strata.items():
        rows.append(_recall_row(value, stratum))
        leads.append(lead := {f"stratum.{attribute}": value, "show": "missed"})
        classes = stratum["classes"]
        if len(classes) > 1 and (details or len(classes) <= _MOST_CLASSES_IN_STRATA):
            names = [name for name, own in classes.items() if own["objects"]]
            rows += [_recall_row(f"  {name}", classes[name]) for name in names]
            leads += [lead | {"class": name} for name in names]
    header = [attribute, "objects", "found", "recall", f"{percent(settings['ci_level'])} interval"]
    return Table(f"Objects found at the threshold, by {attribute}", header, rows, leads=leads)


def strata_of_models_table(attribute: str, of_models: Mapping[str, Mapping[str, Stratum]]) -> Table:
    rows = []
    for value in next(iter(of_models.values())):
        for model, strata in of_models.items():
            label, *cells = _recall_row(value, strata[value])
            rows.append([label, model, *cells])
    header = [attribute, "model", "objects", "found", "recall", "interval"]
    return Table(f"Objects found at the threshold, by {attribute}", header, rows, labels=2)


def _recall_row(label: str, record: Recall) -> list[str]:
    counts = [figure(record["objects"]), figure(record["found"])]
    return [label, *counts, figure(record["recall"]), span(record["ci"]["recall"])]
