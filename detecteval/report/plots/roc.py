"""One ROC curve, and FROC."""

import numpy as np
from matplotlib.axes import Axes

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.froc import RATE_NAMES, RATES
from detecteval.analysis.plan import TARGETS
from detecteval.analysis.schema import BinaryRecord, Froc
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.needs import require_both_labels, scored_record
from detecteval.report.plots.style import (
    BLUE,
    INK,
    ORANGE,
    Legend,
    area,
    frame_shares,
    guide_line,
    heading,
    label_axes,
    legend_below,
    line,
    share_scale,
    titled,
)
from detecteval.report.plots.thinning import staircase, thinned
from detecteval.report.views.base import View

# FROC's rates are placed by their logarithm: a log axis costs more than the rest of the figure.
_PLACES = np.log2(RATES)
_LEFT = _PLACES[0] - 0.5
_RIGHT = _PLACES[-1] + 0.5


def roc(view: View, curves: Curves, name: str) -> Drawing:
    record = scored_record(view, name)
    require_both_labels(record, name)

    def paint(ax: Axes) -> None:
        columns = curves.roc(name)
        curve = line(ax, *thinned(columns["fpr"], columns["sensitivity"]), color=BLUE)
        legend: Legend = [(f"AUC {figure(record['auc'])}", curve)]
        legend += chance_diagonal(ax)
        legend += _operating_point(ax, record)
        legend += target_region(ax, view)
        frame_roc(ax, heading(f"ROC per {view.unit}", name))
        legend_below(ax, legend)

    return Drawing("roc", f"ROC curve for {name}", paint)


def _operating_point(ax: Axes, record: BinaryRecord) -> Legend:
    if record["fpr"] is None or record["sensitivity"] is None:
        return []
    label = "Top class" if record["threshold"] is None else f"Threshold {score_text(record['threshold'])}"
    return [(label, line(ax, record["fpr"], record["sensitivity"], "o", color=INK, markersize=5))]


def chance_diagonal(ax: Axes) -> Legend:
    return [("Chance", guide_line(ax, 0, 1))]


def target_region(ax: Axes, view: View) -> Legend:
    if not view.target:
        return []
    target = TARGETS[view.target]
    right = 1 - target["specificity"]
    low = target["sensitivity"]
    region = area(ax, [0, right, right, 0], [low, low, 1, 1], color=ORANGE, alpha=0.3, linewidth=0)
    return [("Target", region)]


def frame_roc(ax: Axes, title: str) -> None:
    frame_shares(ax, "False positive rate (1 − specificity)", "Sensitivity", title)


def froc(view: View, curves: Curves, name: str | None) -> Drawing:
    """Without a name, all classes under one threshold, of which only the reported points are known."""
    record = view.froc(name)
    if record is None:
        raise NotDrawable("FROC needs one model's boxes on images. Use evaluate.")
    if record["mean"] is None:
        raise NotDrawable("FROC is undefined without objects. Choose a class that has some.")

    def paint(ax: Axes) -> None:
        legend = [] if name is None else _froc_curve(ax, curves.froc(name))
        legend += _froc_points(ax, record)
        ax.set_xticks(_PLACES[::2], RATE_NAMES[::2])
        ax.set_xlim(_LEFT, _RIGHT)
        share_scale(ax.yaxis)
        label_axes(ax, "False alarms per image", "Share of objects found")
        titled(ax, heading("FROC", name or "All classes"))
        legend_below(ax, legend)

    return Drawing("froc", f"Objects found against false alarms per image for {name or 'all classes'}", paint)


def _froc_curve(ax: Axes, columns: Columns) -> Legend:
    rates = np.r_[0, columns["fp_per_image"], np.inf]
    # 0 and infinity have no place on this axis, so the steps end just outside it.
    edges = np.log2(np.clip(rates, 2 ** (_LEFT - 1), 2 ** (_RIGHT + 1)))
    heights = np.r_[0, columns["sensitivity"]]
    return [("Every threshold", line(ax, *staircase(edges, heights), color=BLUE))]


def _froc_points(ax: Axes, record: Froc) -> Legend:
    sensitivities = [record["sensitivity_at"][rate] for rate in RATE_NAMES]
    points = line(ax, _PLACES, sensitivities, "o", color=INK, markersize=3.5)
    if "ci" in record:
        for place, rate in zip(_PLACES, RATE_NAMES, strict=True):
            interval = record["ci"]["sensitivity_at"][rate]
            if interval:
                ax.plot([place, place], interval, color=INK, linewidth=0.8)
    return [(f"Mean {figure(record['mean'])}", points)]
