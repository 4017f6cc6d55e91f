"""The curves that the page draws, as points. `script/chart.js` draws them."""

from typing import Literal, NotRequired, TypedDict

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.froc import FrocRules
from detecteval.analysis.plan import TARGETS
from detecteval.analysis.schema import BinaryRecord, Calibration, Froc
from detecteval.data.arrays import Array
from detecteval.data.problems import printable
from detecteval.report.blocks import figure
from detecteval.report.thinning import staircase, steps_of, thinned
from detecteval.report.views.base import View
from detecteval.report.views.facts import Overlay, PrFacts

_MOST_OVERLAID = 6
_STEPS_OF_AN_AXIS = 4096
_MARGIN_OF_RATES = 2  # FROC's axis goes so many times beyond its rates, on both sides

Style = Literal["line", "area", "guide", "dots"]


class Series(TypedDict):
    name: str
    style: Style
    x: Array
    y: Array


class Chart(TypedDict):
    """Both axes run from 0 to 1."""

    title: str
    counts: Literal["boxes", "units"]
    x: str
    y: str
    series: list[Series]
    marker: NotRequired[tuple[str, str]]  # the columns of the dial that place the threshold on the curve
    rates: NotRequired[tuple[float, float]]  # the ends of x, where that is a logarithmic axis


def class_charts(view: View, curves: Curves, name: str) -> list[Chart]:
    overlay = view.class_overlay(name)
    if overlay:
        return _overlaid(view, curves, overlay)
    charts = []
    facts = view.pr_facts(name)
    if facts and facts.positives:
        charts.append(_precision_recall(curves.precision_recall(name), facts))
    if view.has_scored_units and _has_both_labels(record := view.binary_records()[name]):
        charts.append(_roc(view, [_roc_series(f"AUC {figure(record['auc'])}", curves.roc(name))]))
        charts[-1]["marker"] = ("fpr", "sensitivity")
    return charts + _of_class_or_all(view, curves, name)


def overall_charts(view: View, curves: Curves) -> list[Chart]:
    overlay = view.overall_overlay()
    return _overlaid(view, curves, overlay) if overlay else _of_class_or_all(view, curves, None)


def _of_class_or_all(view: View, curves: Curves, name: str | None) -> list[Chart]:
    charts = []
    froc = view.froc(name)
    if froc and froc["mean"] is not None:
        charts.append(_froc(curves.froc(name), froc, FrocRules.of(view.settings)))
    calibration = view.calibration(name)
    if calibration:
        charts.append(_reliability(calibration, "units" if froc is None else "boxes"))
    return charts


def _has_both_labels(record: BinaryRecord) -> bool:
    return bool(record["positives"] and record["negatives"])


def _series(name: str, style: Style, x: Array | list[float], y: Array | list[float]) -> Series:
    return {"name": printable(name), "style": style, "x": _rounded(x), "y": _rounded(y)}


def _rounded(shares: Array | list[float]) -> Array:
    """To far less than a pixel, in a form that compresses well."""
    return np.asarray(np.round(np.multiply(shares, _STEPS_OF_AN_AXIS)) / _STEPS_OF_AN_AXIS, np.float32)


def _gains(recall: Array) -> Array:
    """The points at which it rises."""
    return np.flatnonzero(recall != np.append(0, recall[:-1]))


def _precision_recall(columns: Columns, facts: PrFacts) -> Chart:
    gains = _gains(columns["recall"])
    corners = {key: column[gains] for key, column in columns.items()}
    area = steps_of(corners, "envelope" if facts.is_interpolated else "precision")
    series = [_series(f"{facts.ap_name} {figure(facts.ap)}", "area", *area)]
    if facts.chance is None:
        # Between two hits, precision only falls.
        turns = np.append(np.column_stack([gains - 1, gains]), columns["recall"].size - 1)
        turns = turns[turns >= 0]
        series.append(_series("Precision", "line", *thinned(columns["recall"][turns], columns["precision"][turns])))
    else:
        series.append(_series("Precision", "line", *area))
    chart = _precision_recall_frame(facts, series)
    chart["marker"] = ("box_recall", "box_precision") if facts.chance is None else ("sensitivity", "ppv")
    return chart


def _precision_recall_frame(facts: PrFacts, series: list[Series]) -> Chart:
    if facts.chance is None:
        return {"title": facts.subject, "counts": "boxes", "x": "Recall", "y": "Precision", "series": series}
    chance = _series(f"Chance {figure(facts.chance)}", "guide", [0, 1], [facts.chance] * 2)
    return {"title": facts.subject, "counts": "units", "x": "Recall", "y": "Precision", "series": [*series, chance]}


def _roc_series(name: str, columns: Columns) -> Series:
    return _series(name, "line", *thinned(columns["fpr"], columns["sensitivity"]))


def _roc(view: View, series: list[Series]) -> Chart:
    series = [*series, _series("Chance", "guide", [0, 1], [0, 1])]
    if view.target:
        bounds = TARGETS[view.target]
        right, bottom = 1 - bounds["specificity"], bounds["sensitivity"]
        series.append(_series("Target", "dots", [right], [bottom]))
    title = f"ROC curve, by {view.unit}"
    return {"title": title, "counts": "units", "x": "1 - specificity", "y": "Sensitivity", "series": series}


def _overlaid(view: View, curves: Curves, overlay: Overlay) -> list[Chart]:
    shared = overlay.models[overlay.baseline]
    models = {name: overlay.models[name] for name in overlay.leading(_MOST_OVERLAID)}
    charts = []
    if shared.pr.positives:
        height = "envelope" if shared.pr.is_interpolated else "precision"
        series = []
        for name, model in models.items():
            steps = steps_of(curves.precision_recall_of_model(name, overlay.name), height)
            series.append(_series(f"{name}: {model.pr.ap_name} {figure(model.pr.ap)}", "line", *steps))
        charts.append(_precision_recall_frame(shared.pr, series))
    if _has_both_labels(shared.binary):
        labels = {name: f"{name}: AUC {figure(model.binary['auc'])}" for name, model in models.items()}
        charts.append(
            _roc(view, [_roc_series(labels[name], curves.roc_of_model(name, overlay.name)) for name in models])
        )
    if len(models) < len(overlay.models):
        for chart in charts:
            chart["title"] += f" (the baseline and the best {len(models) - 1} of {len(overlay.models):,})"
    return charts


def _froc(columns: Columns, record: Froc, rules: FrocRules) -> Chart:
    above_zero = [rate for rate in rules.rates if rate] or [1]
    low, high = above_zero[0] / _MARGIN_OF_RATES, above_zero[-1] * _MARGIN_OF_RATES

    def place(rates: Array) -> Array:
        return np.asarray(np.log(rates.clip(low, high) / low) / np.log(high / low))

    rates = columns[f"fp_per_{rules.per}"]
    gains = _gains(columns["sensitivity"][rates <= high])
    edges = place(np.r_[0, rates[gains], high])
    curve = _series("Every threshold", "line", *staircase(edges, np.r_[0, columns["sensitivity"][gains]]))
    found = np.array(list(record["sensitivity_at"].values()))
    points = _series(f"Mean {figure(record['mean'])}", "dots", place(np.array(rules.rates, float)), found)
    return {
        "title": "FROC",
        "counts": "boxes",
        "x": f"False alarms per {rules.per}",
        "y": "Recall",
        "series": [curve, points],
        "marker": (f"false_alarms_per_{rules.per}", "box_recall"),
        "rates": (low, high),
    }


def _reliability(calibration: Calibration, counts: Literal["boxes", "units"]) -> Chart:
    filled = np.array([(part["confidence"], part["observed"]) for part in calibration["bins"] if part["count"]])
    series = [
        _series(f"Expected error {figure(calibration['ece'])}", "dots", *filled.T),
        _series("Calibrated", "guide", [0, 1], [0, 1]),
    ]
    return {"title": "Calibration", "counts": counts, "x": "Score", "y": "Share that is right", "series": series}
