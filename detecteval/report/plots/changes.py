"""How the models of a comparison differ: over checkpoints, and class by class."""

import math

import numpy as np
from matplotlib.axes import Axes

from detecteval.report.blocks import percent
from detecteval.report.plots.drawing import MOST_ROWS, Drawing, Layout, NotDrawable
from detecteval.report.plots.lettering import NAME_WIDTH, as_written, shortened, width_of
from detecteval.report.plots.rows import interval_lines, name_rows, row_layout
from detecteval.report.plots.style import BLUE, GREY, INK, ORANGE, Legend, label_axes, legend_below, line, titled
from detecteval.report.views.base import View
from detecteval.report.views.facts import ClassChange, Standings

_MARKERS = {"worse": ("<", ORANGE), "unclear": ("o", "white"), "better": (">", BLUE)}
_OUTLINED = {"markeredgecolor": INK, "markeredgewidth": 0.6}
_MOST_NAMED = 40
_MODEL_WIDTH = 1.0  # inches, after a class's name


def checkpoints(view: View) -> Drawing:
    standings = _standings(view)
    metric = standings.metric
    count = len(standings.models)
    stride = math.ceil(count / _MOST_NAMED)
    names = [shortened(name, NAME_WIDTH) for name in standings.models][::stride]
    width = max(3.6, 0.2 * len(names))
    longest = max(map(width_of, names))
    upright = longest + 0.1 > width / len(names)

    def paint(ax: Axes) -> None:
        _plot_models(ax, standings)
        ax.set_xticks(range(0, count, stride), names, rotation=90 if upright else 0)
        as_written(ax.get_xticklabels())
        ax.set(xlim=(-0.5, count - 0.5), ylabel=metric)
        ax.locator_params(axis="y", nbins=5)
        titled(ax, f"{metric} with {_intervals_text(view)}\nStar: the best. Dashed: the baseline.")

    bottom = longest + 0.2 if upright else 0.3
    layout = Layout.around(width, 2.2, left=0.75, bottom=bottom)
    return Drawing("checkpoints", f"{metric} of each checkpoint", paint, layout)


def _plot_models(ax: Axes, standings: Standings) -> None:
    estimates = standings.models.values()
    values = np.array([estimate.value for estimate in estimates], float)
    ax.plot(values, "o-", color=BLUE, markersize=4)
    for place, estimate in enumerate(estimates):
        if estimate.interval:
            ax.plot([place, place], estimate.interval, color=BLUE, linewidth=0.9)
    order = list(standings.models)
    baseline = order.index(standings.baseline)
    best = order.index(standings.best)
    ax.axhline(values[baseline], color=GREY, linestyle="--", linewidth=1)
    line(ax, best, values[best], "*", color=ORANGE, markersize=11, **_OUTLINED)


def differences(view: View) -> Drawing:
    standings = _standings(view)
    if not standings.changes:
        raise NotDrawable("No class has a defined difference. Compare two or more models on truth that has objects.")
    clearest_first = sorted(standings.changes, key=lambda row: row.change["verdict"] == "unclear")
    rows = sorted(clearest_first[:MOST_ROWS], key=lambda row: row.difference)
    names = [_row_name(row, standings) for row in rows]

    def paint(ax: Axes) -> None:
        ax.axvline(0, color=GREY, linewidth=1)
        interval_lines(ax, [row.change["ci"] for row in rows])
        legend = _mark_verdicts(ax, rows)
        name_rows(ax, names)
        ax.locator_params(axis="x", nbins=5)
        label_axes(ax, f"Change in {standings.metric}, with {_intervals_text(view)}")
        titled(ax, _differences_title(standings, rows))
        legend_below(ax, legend, columns=3)

    title = f"Change in each class's {standings.metric} from {standings.baseline}"
    return Drawing("differences", title, paint, row_layout(names, bottom=0.68))


def _has_one_challenger(standings: Standings) -> bool:
    return len(standings.models) == 2


def _row_name(row: ClassChange, standings: Standings) -> str:
    name = shortened(row.name, NAME_WIDTH)
    if _has_one_challenger(standings):
        return name
    return f"{name} · {shortened(row.model, _MODEL_WIDTH)}"


def _differences_title(standings: Standings, rows: list[ClassChange]) -> str:
    subject = shortened(rows[0].model, NAME_WIDTH) if _has_one_challenger(standings) else "Each model"
    title = f"{subject} against {shortened(standings.baseline, NAME_WIDTH)}"
    if len(rows) < len(standings.changes):
        title += f"\n{len(rows)} of {len(standings.changes):,}: those with a verdict, then the largest"
    return title


def _mark_verdicts(ax: Axes, rows: list[ClassChange]) -> Legend:
    legend: Legend = []
    for verdict, (marker, color) in _MARKERS.items():
        places = [place for place, row in enumerate(rows) if row.change["verdict"] == verdict]
        values = [rows[place].difference for place in places]
        legend.append((verdict, line(ax, values, places, marker, color=color, **_OUTLINED)))
    return legend


def _standings(view: View) -> Standings:
    standings = view.standings()
    if standings is None:
        raise NotDrawable("This figure needs several models. Use compare.")
    return standings


def _intervals_text(view: View) -> str:
    return f"{percent(view.settings['ci_level'])} intervals"
