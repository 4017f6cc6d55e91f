"""A graph on matplotlib's axes: for the `plot_*` methods, PNG and PDF."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.report.plots.graph import NOTE_PLACE, Graph, Line, Trace
from detecteval.report.plots.style import EDGE_WIDTH, label_axes, legend_below, line, titled


def paint_graph(ax: Axes, graph: Graph) -> None:
    drawn = [(trace.label, _traced(ax, trace)) for trace in graph.traces]
    ax.set_xlim(graph.x.low, graph.x.high)
    ax.set_ylim(graph.y.low, graph.y.high)
    for axis, scale in ((ax.xaxis, graph.x), (ax.yaxis, graph.y)):
        axis.set_major_locator(scale.ticks)
        axis.set_major_formatter(scale.tick_text)
        axis.get_major_ticks()  # makes them now, since a caller's figure is drawn after our style is gone
    if graph.note:
        ax.text(*NOTE_PLACE, graph.note, ha="center", transform=ax.transAxes)
    label_axes(ax, graph.x.label, graph.y.label)
    titled(ax, graph.title)
    legend_below(ax, [(label, artist) for label, artist in drawn if label is not None], graph.legend_columns)


def _traced(ax: Axes, trace: Trace) -> Artist:
    if isinstance(trace, Line):
        dots = {"marker": "o", "markersize": trace.dots} if trace.dots else {}
        return line(ax, trace.x, trace.y, color=trace.color, linestyle=trace.dashes, linewidth=trace.width, **dots)
    [polygon] = ax.fill(
        trace.x,
        trace.y,
        facecolor=(trace.color, trace.opacity),
        edgecolor=trace.edge or "none",
        linestyle=trace.dashes,
        linewidth=EDGE_WIDTH,
    )
    return polygon
