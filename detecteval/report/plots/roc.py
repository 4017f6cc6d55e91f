"""One ROC curve."""

from detecteval.analysis.curves import Curves
from detecteval.analysis.plan import TARGETS
from detecteval.analysis.schema import BinaryRecord
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing
from detecteval.report.plots.graph import Area, Graph, Line, Trace, guide_line, share_scale
from detecteval.report.plots.needs import require_both_labels, scored_record
from detecteval.report.plots.style import BLUE, INK, ORANGE, heading
from detecteval.report.thinning import thinned
from detecteval.report.views.base import View

CHANCE_DIAGONAL = guide_line("Chance", 0, 1)


def roc(view: View, curves: Curves, name: str) -> Drawing:
    record = scored_record(view, name)
    require_both_labels(record, name)

    columns = curves.roc(name)
    curve = Line(f"AUC {figure(record['auc'])}", *thinned(columns["fpr"], columns["sensitivity"]), BLUE)
    traces: list[Trace] = [curve, CHANCE_DIAGONAL, *_operating_point(record), *target_region(view)]
    return Drawing("roc", f"ROC curve for {name}", roc_graph(heading(f"ROC per {view.unit}", name), traces))


def _operating_point(record: BinaryRecord) -> list[Line]:
    if record["fpr"] is None or record["sensitivity"] is None:
        return []
    label = "Top class" if record["threshold"] is None else f"Threshold {score_text(record['threshold'])}"
    return [Line(label, [record["fpr"]], [record["sensitivity"]], INK, dashes="", dots=5)]


def target_region(view: View) -> list[Area]:
    if not view.target:
        return []
    target = TARGETS[view.target]
    right = 1 - target["specificity"]
    low = target["sensitivity"]
    return [Area("Target", [0, right, right, 0], [low, low, 1, 1], ORANGE, opacity=0.3)]


def roc_graph(title: str, traces: list[Trace], legend_columns: int = 2) -> Graph:
    x = share_scale("False positive rate (1 − specificity)")
    return Graph(title, x, share_scale("Sensitivity"), traces, legend_columns)
