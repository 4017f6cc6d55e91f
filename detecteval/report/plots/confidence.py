"""The boxes' precision, recall and F1 against the confidence threshold."""

import numpy as np

from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.curves import Curves
from detecteval.detection.closeness import Closeness
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.graph import Graph, Line, share_scale
from detecteval.report.plots.scores import score_ends, score_scale, threshold_label, threshold_lines
from detecteval.report.plots.style import SERIES, heading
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

    low, high = score_ends(sweep, chosen)
    edges = np.r_[high, np.clip(sweep.thresholds, low, high), low]
    lines = []
    for (key, statistic), look in zip(BOX_STATISTICS.items(), SERIES, strict=False):
        heights = np.r_[0, sweep.column(statistic)]
        drawn = slice(1 if key == "precision" else 0, None)  # above every score, there is no precision
        lines.append(Line(_LABELS[key], *staircase(edges[drawn], heights[drawn]), *look))
    x_label = "Confidence" if chosen is None else threshold_label(view.settings["at"], chosen)
    title = heading(worded("boxes by confidence"), name or "All classes")
    graph = Graph(title, score_scale(x_label, low, high), share_scale("Rate"), lines + threshold_lines(chosen))
    description = f"{worded('Box')} precision, recall and F1 by confidence for {name or 'all classes'}"
    return Drawing("confidence", description, graph)
