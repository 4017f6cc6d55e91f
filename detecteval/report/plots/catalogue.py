"""Which figures a result has: each is tried, and those that the view has nothing for are left out."""

import contextlib
from collections.abc import Callable, Iterable

from detecteval.analysis.curves import Curves
from detecteval.report.plots.bars import ap_lost, ap_per_class
from detecteval.report.plots.changes import checkpoints, differences
from detecteval.report.plots.confidence import by_confidence
from detecteval.report.plots.confusion import class_matrix, two_by_two
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.froc import froc
from detecteval.report.plots.overlays import overlaid_pr, overlaid_roc
from detecteval.report.plots.precision_recall import precision_recall
from detecteval.report.plots.roc import roc
from detecteval.report.plots.scores import distributions, reliability, thresholds
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES
from detecteval.report.views.facts import Overlay

_MOST_WITH_THRESHOLD_FIGURES = 40


def overall_drawings(view: View, curves: Curves) -> list[Drawing]:
    """The figures that cover all classes or all models."""
    overlay = view.overall_overlay()
    overlaid = _overlaid(view, curves, overlay) if overlay else []
    return overlaid + _drawable(
        [
            lambda: checkpoints(view),
            lambda: differences(view),
            lambda: ap_per_class(view),
            lambda: ap_lost(view, None),
            lambda: class_matrix(view),
            lambda: by_confidence(view, curves, None),
            lambda: froc(view, curves, None),
            lambda: reliability(view, None),
        ]
    )


def class_drawings(view: View, curves: Curves, name: str, *, among: int) -> list[Drawing]:
    """The figures of one class or score column, all of one size. The more it is `among`, the fewer."""
    overlay = view.class_overlay(name)
    if overlay:
        return _overlaid(view, curves, overlay)
    candidates = [
        lambda: precision_recall(view, curves, name),
        lambda: roc(view, curves, name),
        lambda: distributions(view, curves, name),
    ]
    if among <= _MOST_WITH_THRESHOLD_FIGURES:
        candidates.append(lambda: thresholds(view, curves, name))
    if among <= FEW_CLASSES:
        candidates += [
            lambda: two_by_two(view, name),
            lambda: by_confidence(view, curves, name),
            lambda: froc(view, curves, name),
            lambda: reliability(view, name),
        ]
    return _drawable(candidates)


def _overlaid(view: View, curves: Curves, overlay: Overlay) -> list[Drawing]:
    return _drawable([lambda: overlaid_pr(curves, overlay), lambda: overlaid_roc(view, curves, overlay)])


def _drawable(candidates: Iterable[Callable[[], Drawing]]) -> list[Drawing]:
    drawings = []
    for describe in candidates:
        with contextlib.suppress(NotDrawable):
            drawings.append(describe())
    return drawings
