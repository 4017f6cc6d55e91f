"""The curves of several checkpoints, or of several score columns, on the same axes."""

import math
from collections.abc import Collection

from detecteval.analysis.curves import Curves
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, Layout
from detecteval.report.plots.graph import Graph, Line, Trace, share_scale
from detecteval.report.plots.lettering import NAME_WIDTH, shortened, width_of
from detecteval.report.plots.needs import require_both_labels, require_objects
from detecteval.report.plots.precision_recall import chance_level
from detecteval.report.plots.roc import CHANCE_DIAGONAL, roc_graph, target_region
from detecteval.report.plots.style import LEGEND_POINTS, SERIES, heading
from detecteval.report.thinning import steps_of, thinned
from detecteval.report.views.base import View
from detecteval.report.views.facts import Overlay

_MOST_WITH_VALUES = 6
# In inches:
_NAME_IN_THREE_COLUMNS = 0.78
_NAME_BESIDE_A_VALUE = 0.65
_LEGEND_ROW = 0.15


def overlaid_pr(curves: Curves, overlay: Overlay) -> Drawing:
    name = overlay.name
    shared = overlay.models[overlay.baseline].pr  # all but the AP is the same for every model
    require_objects(shared.positives, name or "The positive label")
    shown = _shown_models(overlay)

    traces = []
    for model, look in zip(shown, SERIES, strict=False):
        columns = curves.precision_recall_of_model(model, name)
        steps = steps_of(columns, "envelope" if shared.is_interpolated else "precision")
        traces.append(Line(_label(model, shared.ap_name, overlay.models[model].pr.ap, shown), *steps, *look))
    if shared.chance is not None:
        traces.append(chance_level(shared.chance))
    title = heading(shared.subject, name) + _omission(overlay)
    y = share_scale("Precision envelope" if shared.is_interpolated else "Precision")
    graph = Graph(title, share_scale("Recall"), y, traces, _legend_columns(shown))
    return Drawing("pr", _title("Precision against recall", name), graph, _layout(overlay, graph))


def overlaid_roc(view: View, curves: Curves, overlay: Overlay) -> Drawing:
    name = overlay.name
    require_both_labels(overlay.models[overlay.baseline].binary, name or overlay.baseline)
    shown = _shown_models(overlay)

    traces: list[Trace] = []
    for model, look in zip(shown, SERIES, strict=False):
        columns = curves.roc_of_model(model, name)
        points = thinned(columns["fpr"], columns["sensitivity"])
        traces.append(Line(_label(model, "AUC", overlay.models[model].binary["auc"], shown), *points, *look))
    traces += [CHANCE_DIAGONAL, *target_region(view)]
    graph = roc_graph(heading(f"ROC per {view.unit}", name) + _omission(overlay), traces, _legend_columns(shown))
    return Drawing("roc", _title("ROC curve", name), graph, _layout(overlay, graph))


def _shown_models(overlay: Overlay) -> list[str]:
    return overlay.leading(len(SERIES))


def _title(subject: str, name: str | None) -> str:
    return f"{subject} of each model for {name}" if name else f"{subject} of each model"


def _omission(overlay: Overlay) -> str:
    if len(overlay.models) <= len(SERIES):
        return ""
    return f"\nThe baseline and the best {len(SERIES) - 1} of {len(overlay.models):,}"


def _label(model: str, key: str, value: float | None, shown: Collection[str]) -> str:
    """Names come first: where there is no room for both, the values are left to the tables."""
    if len(shown) > _MOST_WITH_VALUES:
        return shortened(model, _NAME_IN_THREE_COLUMNS, LEGEND_POINTS)
    label = shortened(model, NAME_WIDTH, LEGEND_POINTS)
    has_room = all(width_of(other, LEGEND_POINTS) <= _NAME_BESIDE_A_VALUE for other in shown)
    if has_room and value is not None:
        label += f" {key} {figure(value)}"
    return label


def _legend_columns(shown: Collection[str]) -> int:
    return 3 if len(shown) > _MOST_WITH_VALUES else 2


def _layout(overlay: Overlay, graph: Graph) -> Layout:
    """With room for the legend."""
    rows = math.ceil(len(graph.traces) / graph.legend_columns)
    top = 0.45 if _omission(overlay) else 0.3
    return Layout(bottom=0.5 + _LEGEND_ROW * max(rows, 2), top=top)
