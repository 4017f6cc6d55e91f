"""Figures with one named row per estimate."""

from collections.abc import Sequence

from matplotlib.axes import Axes

from detecteval.analysis.schema import Interval
from detecteval.report.plots.drawing import Layout
from detecteval.report.plots.lettering import width_of
from detecteval.report.plots.style import INK, name_ticks

_MOST_ROOMY_ROWS = 12
# In inches:
_ROOMY_ROW = 0.25
_TIGHT_ROW = 0.15
_LEAST_HEIGHT = 0.6
_WIDTH = 3.8


def row_layout(names: Sequence[str], *, bottom: float = 0.5, right: float = 0.25) -> Layout:
    row_height = _ROOMY_ROW if len(names) <= _MOST_ROOMY_ROWS else _TIGHT_ROW
    height = max(_LEAST_HEIGHT, len(names) * row_height)
    longest_name = max(map(width_of, names))
    return Layout.around(_WIDTH, height, left=longest_name + 0.2, bottom=bottom, right=right)


def name_rows(ax: Axes, names: Sequence[str]) -> None:
    """The first at the top."""
    name_ticks(ax.yaxis, names)
    ax.set_ylim(len(names) - 0.4, -0.6)


def interval_lines(ax: Axes, intervals: Sequence[Interval | None]) -> None:
    known = {row: interval for row, interval in enumerate(intervals) if interval}
    if known:
        lows, highs = zip(*known.values(), strict=True)
        ax.hlines(list(known), lows, highs, color=INK, linewidth=1)


def value_column(ax: Axes, texts: Sequence[str]) -> None:
    """To the right of the axes, clear of every bar and interval."""
    for row, text in enumerate(texts):
        ax.text(1.02, row, text, transform=ax.get_yaxis_transform(), va="center")
