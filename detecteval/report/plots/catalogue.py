"""Which figures a result has."""

import contextlib
from collections.abc import Callable, Iterable
from functools import partial

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.report.plots.bars import ap_lost, ap_per_class
from detecteval.report.plots.changes import checkpoints, differences
from detecteval.report.plots.confusion import class_matrix, two_by_two
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.overlays import overlaid_pr, overlaid_roc
from detecteval.report.plots.precision_recall import precision_recall
from detecteval.report.plots.roc import froc, roc
from detecteval.report.plots.scores import distributions, reliability, thresholds

WITHOUT_FIGURES = ("check", "demo")


def overall_drawings(document: Document, curves: Curves) -> list[Drawing]:
    """The figures that cover all classes or all models."""
    if document["command"] in WITHOUT_FIGURES:
        return []
    overlays = (overlaid_pr, overlaid_roc) if len(document.get("scores", ())) > 1 else ()
    return _applicable(
        [
            *(partial(overlay, document, curves, None) for overlay in overlays),
            *(partial(describe, document) for describe in (checkpoints, differences, ap_per_class)),
            partial(ap_lost, document, None),
            partial(class_matrix, document),
            partial(froc, document, curves, None),
            partial(reliability, document, None),
        ]
    )


def class_drawings(document: Document, curves: Curves, name: str, *, all_kinds: bool) -> list[Drawing]:
    """The figures of one class or score column, all of one size."""
    if document["command"] in WITHOUT_FIGURES:
        return []
    if "models" in document:
        return _applicable(partial(overlay, document, curves, name) for overlay in (overlaid_pr, overlaid_roc))
    main = [partial(kind, document, curves, name) for kind in (precision_recall, roc, thresholds, distributions)]
    more = [
        partial(two_by_two, document, name),
        partial(froc, document, curves, name),
        partial(reliability, document, name),
    ]
    return _applicable(main + more if all_kinds else main)


def _applicable(candidates: Iterable[Callable[[], Drawing]]) -> list[Drawing]:
    drawings = []
    for describe in candidates:
        with contextlib.suppress(NotDrawable):
            drawings.append(describe())
    return drawings
