"""AP as bars: of each class, and lost to each kind of error."""

from matplotlib.axes import Axes

from detecteval.analysis.schema import Interval
from detecteval.report.blocks import figure, percent
from detecteval.report.plots.drawing import MOST_ROWS, Drawing, NotDrawable
from detecteval.report.plots.lettering import shortened
from detecteval.report.plots.rows import interval_lines, name_rows, row_layout, value_column
from detecteval.report.plots.style import BLUE, heading, label_axes, titled
from detecteval.report.views.base import View

_ERROR_NAMES = {
    "classification": "Wrong class",
    "localization": "Poor location",
    "both": "Both",
    "duplicate": "Duplicate",
    "background": "Background",
    "missed": "Unseen",
}
# In inches:
_NAME_WIDTH = 1.8
_VALUE_WIDTH = 0.55


def ap_per_class(view: View) -> Drawing:
    estimates = view.class_aps()
    defined = {name: ap.value for name, ap in estimates.items() if ap.value is not None}
    if not defined:
        raise NotDrawable(
            "This figure needs one model's AP per class. Use evaluate, ranked, or classify on many classes."
        )
    best_first = sorted(defined, key=lambda name: -defined[name])
    shown = best_first[-MOST_ROWS:]
    names = [shortened(name, _NAME_WIDTH) for name in shown]

    def paint(ax: Axes) -> None:
        intervals = [estimates[name].interval for name in shown]
        _bars(ax, names, [defined[name] for name in shown])
        interval_lines(ax, intervals)
        ax.set_xlim(0, 1)
        label_axes(ax, _ap_label(view, intervals))
        titled(ax, _ap_title(len(shown), len(defined), len(estimates)))

    return Drawing("ap-per-class", "Average precision of each class", paint, row_layout(names, right=_VALUE_WIDTH))


def _ap_label(view: View, intervals: list[Interval | None]) -> str:
    if not any(intervals):
        return "AP"
    label = f"AP, with {percent(view.settings['ci_level'])} intervals"
    return label if all(intervals) else f"{label} where they can be estimated"


def _ap_title(shown: int, defined: int, classes: int) -> str:
    notes = []
    if shown < defined:
        notes.append(f"The weakest {shown} of {defined:,}")
    if defined < classes:
        notes.append(f"{classes - defined:,} left out: not in the truth")
    return f"AP per class\n{'; '.join(notes)}".strip()


def ap_lost(view: View, name: str | None) -> Drawing:
    lost = view.lost_ap(name)
    if lost is None:
        raise NotDrawable("Kinds of error need one model's boxes. Use evaluate.")
    losses = list(lost.by_kind.values())
    if all(loss is None for loss in losses):
        raise NotDrawable("AP needs objects. Choose a class that has some.")
    names = [_ERROR_NAMES[kind] for kind in lost.by_kind]

    def paint(ax: Axes) -> None:
        _bars(ax, names, losses)
        if not any(losses):
            ax.set_xlim(0, 1)
        ax.locator_params(axis="x", nbins=5)
        label_axes(ax, f"AP regained by repairing that kind alone, at {lost.criterion}")
        titled(ax, heading("AP lost per kind of error", name))

    return Drawing("errors", "AP lost to each kind of error", paint, row_layout(names, right=_VALUE_WIDTH))


def _bars(ax: Axes, names: list[str], values: list[float | None]) -> None:
    lengths = [value or 0 for value in values]
    ax.barh(range(len(names)), lengths, height=0.7, color=BLUE, alpha=0.6, linewidth=0)
    name_rows(ax, names)
    value_column(ax, [figure(value) for value in values])
    ax.yaxis.grid(visible=False)
