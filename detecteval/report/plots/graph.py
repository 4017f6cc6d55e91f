"""Lines and areas between two scales, as plain data. `graph_axes.py` and `graph_svg.py` draw them."""

from collections.abc import Sequence
from typing import NamedTuple

from matplotlib.ticker import FixedLocator, Formatter, Locator, StrMethodFormatter

from detecteval.data.arrays import Array
from detecteval.report.plots.style import GREY, LINE_WIDTH

NOTE_PLACE = (0.5, 0.6)  # as shares of the axes


class Line(NamedTuple):
    """Its width and the diameter of the dots on its points are in points. Without a label, it is not in the legend."""

    label: str | None
    x: Array | Sequence[float]
    y: Array | Sequence[float]
    color: str
    dashes: str = "-"  # as matplotlib writes them, where "" is no line
    width: float = LINE_WIDTH
    dots: float = 0


class Area(NamedTuple):
    label: str
    x: Array | Sequence[float]
    y: Array | Sequence[float]
    color: str
    opacity: float
    edge: str | None = None  # its colour
    dashes: str = "-"


Trace = Line | Area


class Scale(NamedTuple):
    label: str
    low: float
    high: float
    ticks: Locator
    tick_text: Formatter


class Graph(NamedTuple):
    title: str
    x: Scale
    y: Scale
    traces: Sequence[Trace]
    legend_columns: int = 2
    note: str = ""


def share_scale(label: str) -> Scale:
    """From 0 to 1."""
    return Scale(label, -0.03, 1.03, FixedLocator([0, 0.5, 1]), StrMethodFormatter("{x:g}"))


def guide_line(label: str, left: float, right: float) -> Line:
    """A faint line from x = 0 to x = 1, between two heights."""
    return Line(label, [0, 1], [left, right], GREY, ":", width=1)
