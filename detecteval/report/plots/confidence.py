"""The boxes' precision, recall and F1 against the confidence threshold."""

import numpy as np
from matplotlib.axes import Axes

from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.curves import Curves
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import score_text
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.scores import score_scale, threshold_label
from detecteval.report.plots.style import (
    INK,
    SERIES,
    Legend,
    heading,
    label_axes,
    legend_below,
    line,
    share_scale,
    titled,
)
from detecteval.report.thinning import staircase
from detecteval.report.views.base import View

_LABELS = {"precision": "Precision", "recall": "Recall", "f1": "F1"}


def by_confidence(view: View, curves: Curves, name: str | None) -> Drawing:
    """Without a name, all classes under one threshold."""
    sweep = curves.box_sweep(name)
    if sweep is None:
        raise NotDrawable("This figure needs one model's scored boxes. Use evaluate, on predictions with scores.")
    if not sweep.positives:
        raise NotDrawable("Recall is undefined without objects. Choose a class that has some.")
    chosen = view.box_threshold(name)
    worded = Closeness.of(view.settings).worded

    def paint(ax: Axes) -> None:
        low, high = score_scale(ax, sweep, chosen)
        edges = np.r_[high, np.clip(sweep.thresholds, low, high), low]
        legend: Legend = []
        for (key, statistic), look in zip(BOX_STATISTICS.items(), SERIES, strict=False):
            heights = np.r_[0, sweep.column(statistic)]
            drawn = slice(1 if key == "precision" else 0, None)  # above every score, there is no precision
            legend.append((_LABELS[key], line(ax, *staircase(edges[drawn], heights[drawn]), **look)))
        if chosen is not None:
            mark = line(ax, [chosen, chosen], [0, 1], color=INK, linewidth=0.9)
            legend.append((f"Threshold {score_text(chosen)}", mark))
        share_scale(ax.yaxis)
        label_axes(ax, "Confidence" if chosen is None else threshold_label(view.settings["at"], chosen), "Rate")
        titled(ax, heading(worded("boxes by confidence"), name or "All classes"))
        legend_below(ax, legend)

    description = f"{worded('Box')} precision, recall and F1 by confidence for {name or 'all classes'}"
    return Drawing("confidence", description, paint)
