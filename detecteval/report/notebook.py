"""The few figures that a notebook shows with a result."""

import base64
import functools
import html
import itertools
from collections.abc import Callable, Iterator

from detecteval.analysis.curves import Curves
from detecteval.data.problems import InputError, printable
from detecteval.report.plots import Drawing, render
from detecteval.report.plots.bars import ap_per_class
from detecteval.report.plots.changes import checkpoints, differences
from detecteval.report.plots.confidence import by_confidence
from detecteval.report.plots.confusion import two_by_two
from detecteval.report.plots.overlays import overlaid_pr, overlaid_roc
from detecteval.report.plots.precision_recall import precision_recall
from detecteval.report.plots.roc import roc
from detecteval.report.views.base import View

_MOST_FIGURES = 3
_MOST_ROWS = 20  # a figure with a row for each of more is neither small nor quick


def figures_html(view: View, curves: Curves) -> str:
    """Empty where there is nothing to draw. As images, the figures' styles and ids cannot reach the notebook."""
    images = list(itertools.islice(_images(view, curves), _MOST_FIGURES))
    return f"\n<div>{''.join(images)}</div>" if images else ""


def _images(view: View, curves: Curves) -> Iterator[str]:
    for describe in _candidates(view, curves):
        try:
            yield _image(describe())
        except InputError:  # the result has no such numbers, or has kept no curves
            continue


def _candidates(view: View, curves: Curves) -> Iterator[Callable[[], Drawing]]:
    """The most telling first. Nothing here needs the error analysis, which would have to be computed."""
    if overlay := view.overall_overlay():
        yield lambda: overlaid_pr(curves, overlay)
        yield lambda: overlaid_roc(view, curves, overlay)
        return
    names = view.weakest_first()
    if standings := view.standings():
        yield lambda: checkpoints(view)
        if len(standings.changes) <= _MOST_ROWS:
            yield lambda: differences(view)
        if names and (of_class := view.class_overlay(names[0])):
            yield lambda: overlaid_pr(curves, of_class)
        return
    if 1 < len(names) <= _MOST_ROWS:
        yield lambda: ap_per_class(view)
    yield lambda: by_confidence(view, curves, None)
    for name in names[:1]:
        yield functools.partial(precision_recall, view, curves, name)
        yield functools.partial(roc, view, curves, name)
        yield functools.partial(two_by_two, view, name)


def _image(drawing: Drawing) -> str:
    content = base64.b64encode(render(drawing, ["svg"])["svg"]).decode()
    style = "display:inline-block;max-width:100%;vertical-align:top"
    title = html.escape(printable(drawing.title))
    return f'<img src="data:image/svg+xml;base64,{content}" alt="{title}" style="{style}">'
