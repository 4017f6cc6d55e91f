"""Figures with one named row per estimate."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from detecteval.report.plots.drawing import Layout
from detecteval.report.plots.lettering import width_of
from detecteval.report.plots.style import INK, name_ticks

Interval = Sequence[float] | None


def row_layout(names: Sequence[str], *, bottom: float = 0.5, right: float = 0.25) -> Layout:
    height = max(0.6, len(names) * (0.25 if len(names) <= 12 else 0.15))
    return Layout.around(3.8, height, left=max(map(width_of, names)) + 0.2, bottom=bottom, right=right)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """The first at the top."""
    name_ticks(ax.yaxis, names)
    ax.set_ylim(len(names) - 0.4, -0.6)


def interval_lines(ax: Axes, intervals: Sequence[Interval]) -> None:
    known = [(row, *interval) for row, interval in enumerate(intervals) if interval]
    if known:
        rows, lows, highs = zip(*known, strict=True)
        ax.hlines(rows, lows, highs, color=INK, linewidth=1)


def value_column(ax: Axes, texts: Sequence[str]) -> None:
    """To the right of the axes, clear of every bar and interval."""
    for row, text in enumerate(texts):
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center")
