"""One precision/recall curve."""

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.data.arrays import Array
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.graph import Area, Graph, Line, guide_line, share_scale
from detecteval.report.plots.needs import require_objects
from detecteval.report.plots.style import BLUE, INK, heading
from detecteval.report.thinning import steps_of, thinned
from detecteval.report.views.base import View
from detecteval.report.views.facts import PrFacts


def precision_recall(view: View, curves: Curves, name: str) -> Drawing:
    facts = view.pr_facts(name)
    if facts is None:
        raise NotDrawable("Counts have no curves. Use evaluate, classify or ranked.")
    require_objects(facts.positives, name)

    columns = curves.precision_recall(name)
    if facts.chance is None:
        precision = _precision_line(*thinned(columns["recall"], columns["precision"]))
        lines = [precision, Line("Envelope", *steps_of(columns, "envelope"), INK, "--", width=1)]
    else:
        lines = [_precision_line(*steps_of(columns, "precision")), chance_level(facts.chance)]
    graph = Graph(
        heading(facts.subject, name),
        share_scale("Recall"),
        share_scale("Precision"),
        [*lines, _ap_area(columns, facts)],
        note="" if columns["recall"].size else "No predictions",
    )
    return Drawing("pr", f"Precision against recall for {name}", graph)


def _precision_line(x: Array, y: Array) -> Line:
    return Line("Precision", x, y, BLUE, dots=3 if x.size == 1 else 0)  # a line through one point does not show


def _ap_area(columns: Columns, facts: PrFacts) -> Area:
    x, y = steps_of(columns, "envelope" if facts.is_interpolated else "precision")
    label = "AP area" if facts.ap is None else f"{facts.ap_name} {figure(facts.ap)}"
    return Area(label, np.r_[0, x, x.max(initial=0)], np.r_[0, y, 0], BLUE, opacity=0.15)


def chance_level(prevalence: float) -> Line:
    return guide_line(f"Chance {figure(prevalence)}", prevalence, prevalence)
