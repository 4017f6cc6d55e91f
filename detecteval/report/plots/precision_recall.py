"""One precision/recall curve."""

import numpy as np
from matplotlib.axes import Axes

from detecteval.analysis.curves import Columns, Curves
from detecteval.data.arrays import Array
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.needs import require_objects
from detecteval.report.plots.style import BLUE, INK, Legend, area, frame_shares, guide_line, heading, legend_below, line
from detecteval.report.thinning import steps_of, thinned
from detecteval.report.views.base import View
from detecteval.report.views.facts import PrFacts


def precision_recall(view: View, curves: Curves, name: str) -> Drawing:
    facts = view.pr_facts(name)
    if facts is None:
        raise NotDrawable("Counts have no curves. Use evaluate, classify or ranked.")
    require_objects(facts.positives, name)

    def paint(ax: Axes) -> None:
        columns = curves.precision_recall(name)
        if facts.chance is None:
            legend = _precision_line(ax, *thinned(columns["recall"], columns["precision"]))
            envelope = line(ax, *steps_of(columns, "envelope"), color=INK, linestyle="--", linewidth=1)
            legend.append(("Envelope", envelope))
        else:
            legend = _precision_line(ax, *steps_of(columns, "precision"))
            legend += chance_level(ax, facts.chance)
        legend += _ap_area(ax, columns, facts)
        if not columns["recall"].size:
            ax.text(0.5, 0.6, "No predictions", ha="center")
        frame_shares(ax, "Recall", "Precision", heading(facts.subject, name))
        legend_below(ax, legend)

    return Drawing("pr", f"Precision against recall for {name}", paint)


def _precision_line(ax: Axes, x: Array, y: Array) -> Legend:
    marker = "." if x.size == 1 else ""  # a line through one point does not show
    return [("Precision", line(ax, x, y, color=BLUE, marker=marker))]


def _ap_area(ax: Axes, columns: Columns, facts: PrFacts) -> Legend:
    x, y = steps_of(columns, "envelope" if facts.is_interpolated else "precision")
    shade = area(ax, np.r_[0, x, x.max(initial=0)], np.r_[0, y, 0], color=BLUE, alpha=0.15, linewidth=0)
    label = "AP area" if facts.ap is None else f"{facts.ap_name} {figure(facts.ap)}"
    return [(label, shade)]


def chance_level(ax: Axes, prevalence: float) -> Legend:
    return [(f"Chance {figure(prevalence)}", guide_line(ax, prevalence, prevalence))]
