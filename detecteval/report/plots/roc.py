"""One ROC curve, and FROC."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.analysis.froc import RATE_NAMES, RATES
from detecteval.analysis.plan import TARGETS
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing
from detecteval.report.plots.lookups import require, require_both_labels, scored_record
from detecteval.report.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    heading,
    label_axes,
    legend_below,
    share_scale,
    titled,
)
from detecteval.report.plots.thinning import staircase, thinned


def roc(document: Document, curves: Curves, name: str) -> Drawing:
    record = scored_record(document, name)
    require_both_labels(record, name)

    def paint(ax: Axes) -> None:
        columns, entries = curves.roc(name), dict[str, Artist]()
        points = thinned(columns["fpr"], columns["sensitivity"])
        [entries[f"AUC {figure(record['auc'])}"]] = ax.plot(*points, color=BLUE)
        entries |= chance_diagonal(ax)
        if record["fpr"] is not None and record["sensitivity"] is not None:
            label = "Top class" if record["threshold"] is None else f"Threshold {score_text(record['threshold'])}"
            [entries[label]] = ax.plot(record["fpr"], record["sensitivity"], "o", color=INK, markersize=5)
        entries |= target_region(ax, document)
        frame_roc(ax, heading(f"ROC per {document['settings']['unit']}", name))
        legend_below(ax, entries)

    return Drawing("roc", f"ROC curve for {name}", paint)


def chance_diagonal(ax: Axes) -> dict[str, Artist]:
    return {"Chance": ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)[0]}


def target_region(ax: Axes, document: Document) -> dict[str, Artist]:
    if not (target := TARGETS.get(document["settings"].get("target"))):
        return {}
    right, low = 1 - target["specificity"], target["sensitivity"]
    return {"Target": ax.fill([0, right, right, 0], [low, low, 1, 1], color=ORANGE, alpha=0.3, linewidth=0)[0]}


def frame_roc(ax: Axes, title: str) -> None:
    share_scale(ax.xaxis)
    share_scale(ax.yaxis)
    label_axes(ax, "False positive rate (1 − specificity)", "Sensitivity")
    titled(ax, title)


def froc(document: Document, curves: Curves, name: str | None) -> Drawing:
    """Without a name, all classes under one threshold, of which only the reported points are known."""
    require(document["command"] == "evaluate", "FROC needs one model's boxes on images. Use evaluate.")
    record = (document if name is None else document["classes"][name]).get("froc", {})
    require(record.get("mean") is not None, "FROC is undefined without objects. Choose a class that has some.")

    def paint(ax: Axes) -> None:
        # Rates are placed by their logarithm: a log axis costs more than the rest of the figure.
        places, entries = np.log2(RATES), dict[str, Artist]()
        left, right = places[0] - 0.5, places[-1] + 0.5
        if name is not None:
            columns = curves.froc(name)
            edges = np.log2(np.clip(np.r_[0, columns["fp_per_image"], np.inf], 2 ** (left - 1), 2 ** (right + 1)))
            [entries["Every threshold"]] = ax.plot(*staircase(edges, np.r_[0, columns["sensitivity"]]), color=BLUE)
        found = [record["sensitivity_at"][rate] for rate in RATE_NAMES]
        [entries[f"Mean {figure(record['mean'])}"]] = ax.plot(places, found, "o", color=INK, markersize=3.5)
        intervals = (record.get("ci") or {}).get("sensitivity_at") or {}
        for place, rate in zip(places, RATE_NAMES, strict=True):
            if intervals.get(rate):
                ax.plot([place, place], intervals[rate], color=INK, linewidth=0.8)
        ax.set_xticks(places[::2], RATE_NAMES[::2])
        ax.set_xlim(left, right)
        share_scale(ax.yaxis)
        label_axes(ax, "False alarms per image", "Share of objects found")
        titled(ax, heading("FROC", name or "All classes"))
        legend_below(ax, entries)

    return Drawing("froc", f"Objects found against false alarms per image for {name or 'all classes'}", paint)
