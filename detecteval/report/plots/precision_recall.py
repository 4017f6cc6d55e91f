"""One precision/recall curve."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.document import Document
from detecteval.data.arrays import Array
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing
from detecteval.report.plots.lookups import binary_record, curve_ap, overlap_of, require
from detecteval.report.plots.style import BLUE, GREY, INK, heading, label_axes, legend_below, share_scale, titled
from detecteval.report.plots.thinning import staircase, thinned
from detecteval.report.records import named_records


def precision_recall(document: Document, curves: Curves, name: str) -> Drawing:
    require(document["command"] != "counts", "Counts have no curves. Use evaluate, classify or ranked.")
    record, binary = named_records(document)[name], binary_record(document, name)
    require_objects(record.get("objects", binary.get("positives")), name)
    subject = f"PR at {overlap_of(document)}" if document["command"] == "evaluate" else "PR curve"

    def paint(ax: Axes) -> None:
        columns, entries = curves.precision_recall(name), dict[str, Artist]()
        # classify's AP is not interpolated: it is the area under the steps of precision itself.
        has_envelope = "envelope" in columns
        x, y = thinned(columns["recall"], columns["precision"]) if has_envelope else steps_of(columns, "precision")
        [entries["Precision"]] = ax.plot(x, y, color=BLUE, marker="." if x.size == 1 else "")
        if has_envelope:
            x, y = steps_of(columns, "envelope")
            [entries["Envelope"]] = ax.plot(x, y, color=INK, linestyle="--", linewidth=1)
        else:
            entries |= chance_level(ax, binary)
        if document["settings"].get("interpolation") == "none":
            x, y = steps_of(columns, "precision")
        key, value = curve_ap(document, record)
        [entries["AP area" if value is None else f"{key} {figure(value)}"]] = ax.fill(
            np.r_[0, x, x.max(initial=0)], np.r_[0, y, 0], color=BLUE, alpha=0.15, linewidth=0
        )
        if not x.size:
            ax.text(0.5, 0.6, "No predictions", ha="center")
        frame_pr(ax, heading(subject, name))
        legend_below(ax, entries)

    return Drawing("pr", f"Precision against recall for {name}", paint)


def require_objects(count: int, name: str) -> None:
    require(count, f"{name!r} never occurs in the truth, so its recall is undefined. Choose a class that does.")


def steps_of(columns: Columns, height: str) -> tuple[Array, Array]:
    """Each height holds over the recall that its point gained."""
    return staircase(np.r_[0, columns["recall"]], columns[height])


def chance_level(ax: Axes, record: Document) -> dict[str, Artist]:
    level = record["prevalence"]
    return {f"Chance {figure(level)}": ax.plot([0, 1], [level, level], color=GREY, linestyle=":", linewidth=1)[0]}


def frame_pr(ax: Axes, title: str) -> None:
    share_scale(ax.xaxis)
    share_scale(ax.yaxis)
    label_axes(ax, "Recall", "Precision")
    titled(ax, title)
