"""A graph as SVG, laid out as `graph_axes.py` has matplotlib do it.

A report has hundreds of graphs, and matplotlib takes over fifty times as long to make and draw the axes of each.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats
from detecteval.report.plots import style, svg
from detecteval.report.plots.drawing import Layout
from detecteval.report.plots.graph import NOTE_PLACE, Area, Graph, Line, Scale, Trace
from detecteval.report.plots.lettering import POINTS, POINTS_PER_INCH, width_of

# The font's measures, in ems:
_ASCENT = 0.76
_DESCENT = 0.24
_LINE_PITCH = 1.2


class _Frame(NamedTuple):
    """The place of the axes, in points."""

    left: float
    top: float
    width: float
    height: float

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def x(self, share: float) -> float:
        return self.left + share * self.width

    def y(self, share: float) -> float:
        return self.bottom - share * self.height


def graph_svg(graph: Graph, layout: Layout) -> bytes:
    width, height, left, bottom, right, top = (inches * POINTS_PER_INCH for inches in layout)
    frame = _Frame(left, top, width - left - right, height - top - bottom)
    areas_first = sorted(graph.traces, key=lambda trace: isinstance(trace, Line))
    traces = [element for trace in areas_first for element in _traced(trace, _points(trace, graph, frame))]
    elements = [
        *_x_axis(graph.x, frame),
        *_y_axis(graph.y, frame),
        # Named by its place, since the figures that are pasted into one page share their names.
        *svg.clipped(traces, "axes-" + "-".join(f"{length:.0f}" for length in frame), *frame),
        svg.rectangle(*frame, f'fill="none" {svg.stroke(style.FRAME_COLOR, style.FRAME_WIDTH)}'),
        *_title(graph.title, frame),
        *_legend(graph, frame),
    ]
    if graph.note:
        elements.append(svg.text(graph.note, frame.x(NOTE_PLACE[0]), frame.y(NOTE_PLACE[1]), POINTS))
    return svg.document(width, height, elements)


def _shares(values: Array | Sequence[float], scale: Scale) -> Floats:
    """From 0 at the scale's low end to 1 at its high end."""
    return np.asarray(np.subtract(values, scale.low) / (scale.high - scale.low))


def _points(trace: Trace, graph: Graph, frame: _Frame) -> Floats:
    x = frame.left + frame.width * _shares(trace.x, graph.x)
    y = frame.bottom - frame.height * _shares(trace.y, graph.y)
    return np.column_stack([x, y])


def _traced(trace: Trace, points: Floats) -> Iterator[str]:
    if isinstance(trace, Area):
        yield svg.polygon(points, _area_look(trace))
        return
    if trace.dashes:
        yield svg.line(points, svg.stroke(trace.color, trace.width, trace.dashes))
    if trace.dots:
        yield from (svg.dot(x, y, trace.dots + style.EDGE_WIDTH, trace.color) for x, y in points.tolist())


def _area_look(area: Area) -> str:
    fill = f'fill="{area.color}" fill-opacity="{area.opacity:g}"'
    return f"{fill} {svg.stroke(area.edge, style.EDGE_WIDTH, area.dashes)}" if area.edge else fill


def _ticks(scale: Scale) -> list[tuple[float, str]]:
    """Each visible one's share of the scale, and its text."""
    values = list(scale.ticks.tick_values(scale.low, scale.high))
    scale.tick_text.create_dummy_axis()  # the number of decimals may depend on its length
    assert scale.tick_text.axis is not None
    scale.tick_text.axis.set_view_interval(scale.low, scale.high)
    ticks = zip(_shares(values, scale).tolist(), scale.tick_text.format_ticks(values), strict=True)
    return [(share, text) for share, text in ticks if 0 <= round(share, 9) <= 1]


def _grid_line(*ends: tuple[float, float]) -> str:
    return svg.line(np.array(ends), svg.stroke(style.GRID_COLOR, style.FRAME_WIDTH))


def _x_axis(scale: Scale, frame: _Frame) -> Iterator[str]:
    baseline = frame.bottom + _ASCENT * POINTS
    for share, text in _ticks(scale):
        x = frame.x(share)
        yield _grid_line((x, frame.bottom), (x, frame.top))
        yield svg.text(text, x, baseline + style.TICK_PAD, POINTS)
    yield svg.text(scale.label, frame.x(0.5), baseline + style.X_LABEL_PAD, POINTS)


def _y_axis(scale: Scale, frame: _Frame) -> Iterator[str]:
    for share, text in _ticks(scale):
        y = frame.y(share)
        yield _grid_line((frame.left, y), (frame.x(1), y))
        yield svg.text(text, frame.left - style.TICK_PAD, y + _ASCENT * POINTS / 2, POINTS, "end")
    x = frame.left - style.Y_LABEL_PAD - _DESCENT * POINTS
    yield svg.text(scale.label, x, frame.y(0.5), POINTS, upright=True)


def _title(title: str, frame: _Frame) -> Iterator[str]:
    lines = title.split("\n")
    for number, words in enumerate(lines, 1):
        raised = style.TITLE_PAD + (len(lines) - number) * _LINE_PITCH * style.TITLE_POINTS
        yield svg.text(words, frame.x(0.5), frame.top - raised, style.TITLE_POINTS)


def _legend(graph: Graph, frame: _Frame) -> Iterator[str]:
    """Column by column, of which the first ones are the longer."""
    em = style.LEGEND_POINTS
    gaps = {name: ems * em for name, ems in style.LEGEND_SPACING.items()}
    entries = [(trace.label, trace) for trace in graph.traces if trace.label is not None]
    columns = np.array_split(np.arange(len(entries)), min(graph.legend_columns, len(entries)))
    indent = gaps["handlelength"] + gaps["handletextpad"]
    label_widths = np.array([width_of(label, em) * POINTS_PER_INCH for label, _ in entries])
    pitches = [indent + label_widths[column].max() + gaps["columnspacing"] for column in columns]

    left = frame.x(0.5) - style.LEGEND_SHIFT - (sum(pitches) - gaps["columnspacing"]) / 2
    first_baseline = frame.bottom + style.LEGEND_PAD + gaps["borderaxespad"] + _ASCENT * em
    for column, pitch in zip(columns, pitches, strict=True):
        for row, index in enumerate(column):
            label, trace = entries[index]
            baseline = first_baseline + row * (em + gaps["labelspacing"])
            yield from _handle(trace, left, baseline, gaps["handlelength"], gaps["handleheight"])
            yield svg.text(label, left + indent, baseline, em, "start")
        left += pitch


def _handle(trace: Trace, left: float, baseline: float, width: float, height: float) -> Iterator[str]:
    """The sample of a trace in the legend."""
    if isinstance(trace, Area):
        yield svg.rectangle(left, baseline - height, width, height, _area_look(trace))
        return
    y = baseline - height / 2
    yield from _traced(trace._replace(dots=0), np.array([(left, y), (left + width, y)]))
    yield from _traced(trace._replace(dashes=""), np.array([(left + width / 2, y)]))
