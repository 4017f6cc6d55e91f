"""One ROC curve."""

from matplotlib.axes import Axes

from detecteval.analysis.curves import Curves
from detecteval.analysis.plan import TARGETS
from detecteval.analysis.schema import BinaryRecord
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing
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
    legend_below,
    line,
)
from detecteval.report.thinning import thinned
from detecteval.report.views.base import View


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
