"""Confusion matrices as heat maps, shaded by each cell's share of its row."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm

from detecteval.analysis.class_confusion import pools_classes
from detecteval.data import limits
from detecteval.data.arrays import Array
from detecteval.report.blocks import ABSENT, figure, score_text
from detecteval.report.plots.drawing import MOST_ROWS, Drawing, Layout, NotDrawable
from detecteval.report.plots.lettering import NAME_WIDTH, POINTS, shortened, width_of
from detecteval.report.plots.style import heading, name_ticks, titled
from detecteval.report.views.base import View
from detecteval.report.views.facts import ClassMatrix

_MOST_WITH_COUNTS = 13
_SMALL_POINTS = 7
_CELL_CENTRE = 0.5
# In inches:
_WIDEST_LEVEL_NAME = 0.35
_LEAST_CELL_WITH_COUNT = 0.4
_CELL_WITHOUT_COUNT = 0.125
_TITLE = "Confusion of classes"


def two_by_two(view: View, name: str) -> Drawing:
    record = view.binary_records().get(name)
    if record is None:
        raise NotDrawable("A 2x2 table needs one model's true negatives. Use evaluate, classify or counts.")
    if record["tp"] is None:
        raise NotDrawable(f"No threshold was found for {name!r}. Give a threshold, or an easier rule.")

    def paint(ax: Axes) -> None:
        cells = {"TP": record["tp"], "FN": record["fn"], "FP": record["fp"], "TN": record["tn"]}
        notes = [f"{cell}\n{figure(count)}" for cell, count in cells.items()]
        _annotated(ax, np.array(list(cells.values())).reshape(2, 2), np.reshape(notes, (2, 2)))
        labels = ["positive", "negative"]
        name_ticks(ax.xaxis, labels, first=_CELL_CENTRE, rotation=0)
        name_ticks(ax.yaxis, labels, first=_CELL_CENTRE, rotation=90, va="center")
        x_label = "Predicted"
        if record["threshold"] is not None:
            x_label += f" at threshold {score_text(record['threshold'])}"
        ax.set(xlabel=x_label, ylabel="Truth")
        titled(ax, heading(f"{view.unit}s", name) if view.unit else "Confusion matrix")

    return Drawing("two-by-two", f"True and false positives and negatives for {name}", paint, Layout(bottom=0.5))


def class_matrix(view: View) -> Drawing:
    matrix = view.class_matrix()
    if matrix is None:
        raise NotDrawable(
            "This result has no matrix of classes. Give a name for its 2x2 table, or use evaluate or classify."
        )
    if not _classes_in(matrix):
        raise NotDrawable("No class has a threshold, so there is no matrix. Give a threshold, or an easier rule.")
    if len(matrix.labels) <= _MOST_WITH_COUNTS:
        return _small_matrix(matrix)
    return _large_matrix(matrix)


def _classes_in(matrix: ClassMatrix) -> int:
    return len(matrix.labels) - 1 if matrix.has_background else len(matrix.labels)


def _small_matrix(matrix: ClassMatrix) -> Drawing:
    """With the count in each cell."""
    counts = np.array(matrix.counts)
    names = [shortened(label, NAME_WIDTH) for label in matrix.labels]
    longest = max(map(width_of, names))

    def paint(ax: Axes) -> None:
        notes = np.array([list(map(figure, row)) for row in matrix.counts])
        if matrix.has_background:
            notes[-1, -1] = ABSENT  # boxes have no true negatives
        _annotated(ax, counts, notes)
        _name_classes(ax, names, POINTS, upright=longest >= _WIDEST_LEVEL_NAME)
        titled(ax, f"{_TITLE}\nShaded by the share of the row")

    widest_count = width_of(figure(int(counts.max())))
    cell = max(_LEAST_CELL_WITH_COUNT, widest_count + 0.1)
    side = max(cell * len(names), 2.2)
    return _matrix_drawing(paint, side, longest, right=0.25)


def _large_matrix(matrix: ClassMatrix) -> Drawing:
    """As one image, since thousands of cells would each be a path. Of too many classes, the most confused."""
    counts = np.array(matrix.counts)
    classes = _classes_in(matrix)
    is_pooled = pools_classes(matrix.labels)
    kept = _most_confused(counts, classes, named=classes - is_pooled)
    if matrix.has_background:
        kept.append(classes)
    names = [shortened(matrix.labels[index], NAME_WIDTH, _SMALL_POINTS) for index in kept]
    title = _TITLE
    if is_pooled:
        title += f"\nThe {MOST_ROWS} most confused of over {limits.CLASSES_IN_WHOLE_MATRIX:,}"
    elif classes > MOST_ROWS:
        title += f"\nThe {MOST_ROWS} most confused of {classes:,}"

    def paint(ax: Axes) -> None:
        _shaded(ax, _row_shares(counts[kept])[:, kept])
        _name_classes(ax, names, _SMALL_POINTS, upright=True)
        titled(ax, title)

    side = max(_CELL_WITHOUT_COUNT * len(names), 3.5)
    longest = max(width_of(name, _SMALL_POINTS) for name in names)
    return _matrix_drawing(paint, side, longest, right=0.6 + 0.04 * side)


def _matrix_drawing(paint: Callable[[Axes], None], side: float, longest_name: float, right: float) -> Drawing:
    margin = longest_name + 0.4
    layout = Layout.around(side, side, left=margin, bottom=margin, right=right)
    return Drawing("confusion", "True classes against predicted classes", paint, layout)


def _name_classes(ax: Axes, names: list[str], points: float, *, upright: bool) -> None:
    name_ticks(ax.xaxis, names, first=_CELL_CENTRE, rotation=90 if upright else 0, fontsize=points)
    name_ticks(ax.yaxis, names, first=_CELL_CENTRE, rotation=0, fontsize=points)
    ax.set(xlabel="Predicted", ylabel="Truth")


def _most_confused(counts: Array, classes: int, *, named: int) -> list[int]:
    """Of the first `named` classes: by confusions with other classes, then with the background; in their own order."""
    with_classes = _off_diagonal(counts[:classes, :classes])
    with_anything = _off_diagonal(counts)[:classes]
    most_first = np.lexsort((-with_anything[:named], -with_classes[:named]))
    return sorted(most_first[:MOST_ROWS].tolist())


def _off_diagonal(counts: Array) -> Array:
    """For each label, the rest of its row and of its column."""
    return np.asarray(counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal())


def _row_shares(counts: Array) -> Array:
    totals = counts.sum(axis=1, keepdims=True)
    return np.asarray(counts / np.maximum(totals, 1))


def _annotated(ax: Axes, counts: Array, notes: Array) -> None:
    import seaborn as sns  # type: ignore[import-untyped, unused-ignore]

    look = {"cmap": "Blues", "vmin": 0, "vmax": 1, "cbar": False, "linewidths": 1}
    sns.heatmap(_row_shares(counts), annot=notes, fmt="", xticklabels=False, yticklabels=False, ax=ax, **look)


def _shaded(ax: Axes, shares: Array) -> None:
    size = len(shares)
    square_root = PowerNorm(0.5, 0, 1)  # makes rare confusions visible
    image = ax.imshow(shares, "Blues", square_root, aspect="auto", interpolation="none", extent=(0, size, size, 0))
    ax.grid(visible=True, linewidth=0.3, color="black", alpha=0.08)
    bar = ax.inset_axes((1.02, 0.3, 0.02, 0.4))
    ax.figure.colorbar(image, cax=bar, ticks=[0, 0.1, 0.5, 1], label="Share of the row")
