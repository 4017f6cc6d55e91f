"""Confusion matrices as heat maps, shaded by each cell's share of its row."""

import numpy as np
import seaborn as sns  # type: ignore[import-untyped, unused-ignore]
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from detecteval.analysis.document import Document
from detecteval.data.arrays import Array
from detecteval.report.blocks import ABSENT, figure, score_text
from detecteval.report.plots.drawing import MOST_ROWS, Drawing, Layout
from detecteval.report.plots.lettering import POINTS, shortened, width_of
from detecteval.report.plots.lookups import binary_record, require
from detecteval.report.plots.style import heading, name_ticks, titled

_MOST_WITH_COUNTS = 13


def two_by_two(document: Document, name: str) -> Drawing:
    require(
        document["command"] in ("evaluate", "classify", "counts"),
        "A 2x2 table needs one model's true negatives. Use evaluate, classify or counts.",
    )
    record = binary_record(document, name)
    require(record["tp"] is not None, f"No threshold was found for {name!r}. Give a threshold, or an easier rule.")

    def paint(ax: Axes) -> None:
        keys = [["tp", "fn"], ["fp", "tn"]]
        notes = np.array([[f"{key.upper()}\n{figure(record[key])}" for key in row] for row in keys])
        _annotated(ax, np.array([[record[key] for key in row] for row in keys]), notes)
        name_ticks(ax.xaxis, ["positive", "negative"], first=0.5, rotation=0)
        name_ticks(ax.yaxis, ["positive", "negative"], first=0.5, rotation=90, va="center")
        at = "" if record["threshold"] is None else f" at threshold {score_text(record['threshold'])}"
        ax.set(xlabel=f"Predicted{at}", ylabel="Truth")
        unit = document["settings"].get("unit")
        titled(ax, heading(f"{unit}s", name) if unit else "Confusion matrix")

    return Drawing("two-by-two", f"True and false positives and negatives for {name}", paint, Layout(bottom=0.5))


def class_matrix(document: Document) -> Drawing:
    matrix = document.get("errors", document).get("confusion") or {}
    require(matrix, "This result has no matrix of classes. Give a name for its 2x2 table, or use evaluate or classify.")
    counts, has_background = np.array(matrix["counts"]), "errors" in document
    classes = len(counts) - has_background
    require(classes, "No class has a threshold, so there is no matrix. Give a threshold, or an easier rule.")
    kept = [*_most_confused(counts, classes), *([classes] if has_background else [])]
    small = len(kept) <= _MOST_WITH_COUNTS
    points = POINTS if small else 7
    names = [shortened(matrix["labels"][index], 1.3, points) for index in kept]
    title = f"Confusion of classes\nThe {MOST_ROWS} most confused of {classes:,}" if classes > MOST_ROWS else None

    def paint(ax: Axes) -> None:
        shown = counts[np.ix_(kept, kept)]
        if small:
            notes = np.array([[figure(count) for count in row] for row in shown.tolist()])
            if has_background:
                notes[-1, -1] = ABSENT  # boxes have no true negatives
            _annotated(ax, shown, notes)
        else:
            # One image, since thousands of cells would each be a path. The root makes rare confusions visible.
            shares, extent = _row_shares(counts[kept])[:, kept], (0, len(kept), len(kept), 0)
            image = ax.imshow(shares, "Blues", PowerNorm(0.5, 0, 1), aspect="auto", interpolation="none", extent=extent)
            ax.grid(visible=True, linewidth=0.3, color="black", alpha=0.08)
            bar = ax.inset_axes((1.02, 0.3, 0.02, 0.4))
            ax.figure.colorbar(image, cax=bar, ticks=[0, 0.1, 0.5, 1], label="Share of the row")
        across = small and max(map(width_of, names)) < 0.35
        name_ticks(ax.xaxis, names, first=0.5, rotation=0 if across else 90, fontsize=points)
        name_ticks(ax.yaxis, names, first=0.5, rotation=0, fontsize=points)
        ax.set(xlabel="Predicted", ylabel="Truth")
        titled(ax, title or "Confusion of classes" + "\nShaded by the share of the row" * small)

    cell = max(0.4, width_of(figure(int(counts.max()))) + 0.1) if small else 0.125
    side, margin = max(cell * len(kept), 2.2 if small else 3.5), max(width_of(name, points) for name in names) + 0.4
    layout = Layout.around(side, side, left=margin, bottom=margin, right=0.25 if small else 0.6 + 0.04 * side)
    return Drawing("confusion", "True classes against predicted classes", paint, layout)


def _most_confused(counts: Array, classes: int) -> list[int]:
    """By confusions with other classes, then with the background; in their own order."""
    between, everything = (
        (part.sum(axis=0) + part.sum(axis=1) - 2 * part.diagonal())[:classes]
        for part in (counts[:classes, :classes], counts)
    )
    return sorted(np.lexsort((-everything, -between))[:MOST_ROWS].tolist())


def _row_shares(counts: Array) -> Array:
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))


def _annotated(ax: Axes, counts: Array, notes: Array) -> None:
    look = {"cmap": "Blues", "vmin": 0, "vmax": 1, "cbar": False, "linewidths": 1}
    sns.heatmap(_row_shares(counts), annot=notes, fmt="", xticklabels=False, yticklabels=False, ax=ax, **look)
