"""FROC: of one model, or of several on the same axes."""

from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.froc import FrocRules
from detecteval.analysis.schema import Froc
from detecteval.data.arrays import Floats
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.lettering import NAME_WIDTH, shortened
from detecteval.report.plots.style import (
    BLUE,
    INK,
    LEGEND_POINTS,
    SERIES,
    Legend,
    heading,
    label_axes,
    legend_below,
    line,
    share_scale,
    titled,
)
from detecteval.report.thinning import staircase, thinned
from detecteval.report.views.base import View

_MOST_TICKS = 5
_SAMPLES = 200  # along a straight line, which a logarithmic axis bends
_MOST_MODELS = 4
_LINEAR_LENGTH = 6  # that of the usual axis, from 1/8 to 8


class _Scale:
    """Rates are placed by their logarithm: a log axis costs more than the rest of the figure."""

    def __init__(self, rules: FrocRules) -> None:
        self._rules = rules
        rates = np.array(rules.rates, float)
        self._is_linear = not rates[0]  # 0 has no logarithm
        self.places = self._unclipped(rates)
        self._left = self.places[0] - 0.5
        self._right = max(self.places[-1], self.places[0] + 1) + 0.5

    def place(self, rates: Floats) -> Floats:
        """What is off the axis ends just outside it."""
        return np.clip(self._unclipped(rates), self._left - 1, self._right + 1)

    def _unclipped(self, rates: Floats) -> Floats:
        if self._is_linear:
            return rates / (self._rules.rates[-1] or 1) * _LINEAR_LENGTH
        with np.errstate(divide="ignore"):
            return np.log2(rates)

    def curve(self, ax: Axes, columns: Columns, **look: str) -> Artist:
        rates = np.r_[0, columns[f"fp_per_{self._rules.per}"]]
        heights = np.r_[0, columns["sensitivity"]]
        if self._rules.interpolation == "step":
            return line(ax, *staircase(self.place(np.r_[rates, np.inf]), heights), **look)
        reach = 4 * (self._rules.rates[-1] or 1)
        between = np.geomspace(reach / 2**14, reach, _SAMPLES)
        rates, heights = np.r_[rates, between], np.r_[heights, np.interp(between, rates, heights)]
        order = np.lexsort((heights, rates))
        return line(ax, *thinned(self.place(rates[order]), heights[order]), **look)

    def frame(self, ax: Axes, name: str | None) -> None:
        shown = slice(None, None, -(-len(self.places) // _MOST_TICKS))
        ax.set_xticks(self.places[shown], self._rules.names[shown])
        ax.set_xlim(self._left, self._right)
        share_scale(ax.yaxis)
        label_axes(ax, f"False alarms per {self._rules.per}", "Share of objects found")
        titled(ax, heading("FROC", name or "All classes"))


def froc(view: View, curves: Curves, name: str | None) -> Drawing:
    """Without a name, all classes under one threshold."""
    by_model = view.froc_of_models(name)
    own = view.froc(name)
    records = [own] if own else list(by_model.values())
    if not records:
        raise NotDrawable("FROC needs scored boxes on images. Use evaluate or compare, on predictions with scores.")
    if records[0]["mean"] is None:
        raise NotDrawable("FROC is undefined without objects. Choose a class that has some.")
    rules = FrocRules.of(view.settings)
    scale = _Scale(rules)

    def paint(ax: Axes) -> None:
        columns = curves.froc(name)
        if own:
            legend = [("Every threshold", scale.curve(ax, columns, color=BLUE)), *_points(ax, own, scale.places)]
        else:
            legend = _model_curves(ax, columns, by_model, scale)
        scale.frame(ax, name)
        legend_below(ax, legend)

    return Drawing("froc", f"Objects found against false alarms per {rules.per} for {name or 'all classes'}", paint)


def _points(ax: Axes, record: Froc, places: Sequence[float] | Floats) -> Legend:
    points = line(ax, places, list(record["sensitivity_at"].values()), "o", color=INK, markersize=3.5)
    if "ci" in record:
        for place, interval in zip(places, record["ci"]["sensitivity_at"].values(), strict=True):
            if interval:
                ax.plot([place, place], interval, color=INK, linewidth=0.8)
    return [(f"Mean {figure(record['mean'])}", points)]


def _model_curves(ax: Axes, columns: Columns, records: dict[str, Froc], scale: _Scale) -> Legend:
    """Of too many, the first ones."""
    legend: Legend = []
    for model, look in zip(list(records)[:_MOST_MODELS], SERIES, strict=False):
        own = {key: column[columns["model"] == model] for key, column in columns.items()}
        label = f"{shortened(model, NAME_WIDTH / 2, LEGEND_POINTS)} {figure(records[model]['mean'])}"
        legend.append((label, scale.curve(ax, own, **look)))
    return legend
