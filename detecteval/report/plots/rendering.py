"""Drawings as files, which are the same on every run, or on a caller's axes."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from detecteval.report.plots.drawing import Drawing, Layout
from detecteval.report.plots.graph import Graph
from detecteval.report.plots.graph_axes import paint_graph
from detecteval.report.plots.graph_svg import graph_svg
from detecteval.report.plots.style import STYLE

_FILE_STYLE = STYLE | {"svg.fonttype": "none", "svg.hashsalt": "detecteval", "savefig.dpi": 150}
_WITHOUT_DATES: dict[str, dict[str, Any]] = {
    "svg": dict.fromkeys(["Date", "Creator", "Format", "Type"]),
    "png": {"Software": None},
    "pdf": dict.fromkeys(["CreationDate", "Creator", "Producer"]),
}
_OUTLINE = re.compile(rb'<path d="[^"]*"')
_SPARE_DIGITS = re.compile(rb"(?<=\.\d\d)\d+|\s(?=\s)")
_INDENT = re.compile(rb"\n +(?=<)")


def render(drawing: Drawing, formats: Sequence[str]) -> dict[str, bytes]:
    """The content of a file in each format: "svg", "png" or "pdf"."""
    files = {}
    if "svg" in formats and isinstance(drawing.content, Graph):
        files["svg"] = graph_svg(drawing.content, drawing.layout)
    if others := [name for name in formats if name not in files]:
        files |= _by_matplotlib(drawing, others)
    return files


def _by_matplotlib(drawing: Drawing, formats: Sequence[str]) -> dict[str, bytes]:
    with mpl.style.context(["default", _FILE_STYLE]), warnings.catch_warnings():
        # No installed font has the character. An SVG keeps it all the same, for the reader's fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not support")
        figure = Figure(figsize=(drawing.layout.width, drawing.layout.height))
        _paint(drawing, figure.subplots(gridspec_kw=drawing.layout.edges))
        return {name: _saved(figure, name) for name in formats}


def paint_on(drawing: Drawing, ax: Axes | None) -> Axes:
    """Without axes, on a new pyplot figure, so that notebooks show it."""
    if ax is None:
        ax = _new_axes(drawing.layout)
    with mpl.rc_context(STYLE):
        _paint(drawing, ax)
    return ax


def _paint(drawing: Drawing, ax: Axes) -> None:
    if isinstance(drawing.content, Graph):
        paint_graph(ax, drawing.content)
    else:
        drawing.content(ax)


def _new_axes(layout: Layout) -> Axes:
    import matplotlib.pyplot as plt

    # Outside our context: the first figure loads the backend, whose settings must outlast this call.
    figure = plt.figure(figsize=(layout.width, layout.height))
    with mpl.rc_context(STYLE):
        grid = figure.add_gridspec(1, 1, **layout.edges)
        ax = figure.add_subplot(grid[0])
        ax.tick_params(labelsize=STYLE["font.size"], length=0, grid_color=STYLE["grid.color"])
    return ax


def _saved(figure: Figure, name: str) -> bytes:
    file = io.BytesIO()
    figure.savefig(file, format=name, metadata=_WITHOUT_DATES[name])
    return _compact(file.getvalue()) if name == "svg" else file.getvalue()


def _compact(svg: bytes) -> bytes:
    """matplotlib writes millionths of a point."""
    rounded = _OUTLINE.sub(lambda path: _SPARE_DIGITS.sub(b"", path[0]), svg)
    return _INDENT.sub(b"\n", rounded)
