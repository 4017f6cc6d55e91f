"""FROC: of one model, or of several on the same axes."""

from functools import partial

import numpy as np
from matplotlib.ticker import FixedLocator, FuncFormatter

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.froc import FrocRules
from detecteval.analysis.schema import Froc
from detecteval.data.arrays import Array, Floats
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, NotDrawable
from detecteval.report.plots.graph import Graph, Line, Scale, share_scale
from detecteval.report.plots.lettering import NAME_WIDTH, shortened
from detecteval.report.plots.style import BLUE, INK, LEGEND_POINTS, SERIES, heading
from detecteval.report.thinning import staircase, thinned
from detecteval.report.views.base import View

_MOST_TICKS = 5
_SAMPLES = 200  # along a straight line, which a logarithmic axis bends
_MOST_MODELS = 4
_LINEAR_LENGTH = 6  # that of the usual axis, from 1/8 to 8


class _RateAxis:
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

    def curve(self, columns: Columns) -> tuple[Array, Array]:
        rates = np.r_[0, columns[f"fp_per_{self._rules.per}"]]
        heights = np.r_[0, columns["sensitivity"]]
        if self._rules.interpolation == "step":
            return staircase(self.place(np.r_[rates, np.inf]), heights)
        reach = 4 * (self._rules.rates[-1] or 1)
        between = np.geomspace(reach / 2**14, reach, _SAMPLES)
        rates, heights = np.r_[rates, between], np.r_[heights, np.interp(between, rates, heights)]
        order = np.lexsort((heights, rates))
        return thinned(self.place(rates[order]), heights[order])

    def scale(self) -> Scale:
        shown = slice(None, None, -(-len(self.places) // _MOST_TICKS))
        names = dict(zip(self.places[shown].tolist(), self._rules.names[shown], strict=True))
        text = FuncFormatter(partial(_tick_name, names))  # unlike a lambda, it lets a figure be pickled
        return Scale(f"False alarms per {self._rules.per}", self._left, self._right, FixedLocator(list(names)), text)


def _tick_name(names: dict[float, str], place: float, _index: int | None) -> str:
    return names.get(place, "")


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
    axis = _RateAxis(rules)

    columns = curves.froc(name)
    if own:
        lines = [Line("Every threshold", *axis.curve(columns), BLUE), *_points(own, axis.places)]
    else:
        lines = _model_curves(columns, by_model, axis)
    graph = Graph(heading("FROC", name or "All classes"), axis.scale(), share_scale("Share of objects found"), lines)
    return Drawing("froc", f"Objects found against false alarms per {rules.per} for {name or 'all classes'}", graph)


def _points(record: Froc, places: Floats) -> list[Line]:
    found = np.array(list(record["sensitivity_at"].values()))
    lines = [Line(f"Mean {figure(record['mean'])}", places, found, INK, dashes="", dots=3.5)]
    if "ci" in record:
        for place, interval in zip(places, record["ci"]["sensitivity_at"].values(), strict=True):
            if interval:
                lines.append(Line(None, [place, place], interval, INK, width=0.8))
    return lines


def _model_curves(columns: Columns, records: dict[str, Froc], axis: _RateAxis) -> list[Line]:
    """Of too many, the first ones."""
    lines = []
    for model, look in zip(list(records)[:_MOST_MODELS], SERIES, strict=False):
        own = {key: column[columns["model"] == model] for key, column in columns.items()}
        label = f"{shortened(model, NAME_WIDTH / 2, LEGEND_POINTS)} {figure(records[model]['mean'])}"
        lines.append(Line(label, *axis.curve(own), *look))
    return lines
