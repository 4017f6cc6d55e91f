"""AP as bars: of each class, and lost to each kind of error."""

from matplotlib.axes import Axes

from detecteval.analysis.document import Document
from detecteval.report.blocks import figure, percent
from detecteval.report.plots.drawing import MOST_ROWS, Drawing
from detecteval.report.plots.lettering import shortened
from detecteval.report.plots.lookups import require
from detecteval.report.plots.rows import interval_lines, name_rows, row_layout, value_column
from detecteval.report.plots.style import BLUE, heading, label_axes, titled

_ERROR_NAMES = {
    "classification": "Wrong class",
    "localization": "Poor location",
    "both": "Both",
    "duplicate": "Duplicate",
    "background": "Background",
    "missed": "Missed",
}


def ap_per_class(document: Document) -> Drawing:
    key = "average_precision" if document["command"] == "classify" else "AP"
    every = {name: r if key == "AP" else r["one_vs_rest"] for name, r in document.get("classes", {}).items()}
    defined = sorted((name for name in every if every[name][key] is not None), key=lambda name: -every[name][key])
    require(defined, "This figure needs one model's AP per class. Use evaluate, ranked, or classify on many classes.")
    shown = defined[-MOST_ROWS:]
    names, values = [shortened(name, 1.8) for name in shown], [every[name][key] for name in shown]
    intervals = [(every[name].get("ci") or {}).get(key) for name in shown]
    notes = [f"The weakest {len(shown)} of {len(defined):,}"] if len(shown) < len(defined) else []
    notes += [f"{len(every) - len(defined):,} left out: not in the truth"] if len(defined) < len(every) else []

    def paint(ax: Axes) -> None:
        _bars(ax, names, values)
        interval_lines(ax, intervals)
        ax.set_xlim(0, 1)
        level = f", with {percent(document['settings']['ci_level'])} intervals" if any(intervals) else ""
        label_axes(ax, f"AP{level}{' where they can be estimated' if level and not all(intervals) else ''}")
        titled(ax, f"AP per class\n{'; '.join(notes)}".strip())

    return Drawing("ap-per-class", "Average precision of each class", paint, row_layout(names, right=0.55))


def ap_lost(document: Document, name: str | None) -> Drawing:
    require(document.get("errors"), "Kinds of error need one model's boxes. Use evaluate.")
    lost = ((document if name is None else document["classes"][name]).get("errors") or {}).get("ap_lost", {})
    require(any(value is not None for value in lost.values()), "AP needs objects. Choose a class that has some.")
    names = [_ERROR_NAMES.get(kind, kind) for kind in lost]

    def paint(ax: Axes) -> None:
        _bars(ax, names, list(lost.values()))
        if not any(lost.values()):
            ax.set_xlim(0, 1)
        ax.locator_params(axis="x", nbins=5)
        label_axes(ax, f"AP regained by repairing that kind alone, at IoU {document['errors']['iou']:g}")
        titled(ax, heading("AP lost per kind of error", name))

    return Drawing("errors", "AP lost to each kind of error", paint, row_layout(names, right=0.55))


def _bars(ax: Axes, names: list[str], values: list[float | None]) -> None:
    ax.barh(range(len(names)), [value or 0 for value in values], height=0.7, color=BLUE, alpha=0.6, linewidth=0)
    name_rows(ax, names)
    value_column(ax, [figure(value) for value in values])
    ax.yaxis.grid(visible=False)
