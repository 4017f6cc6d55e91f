"""Figures along the score: its distributions, the rates at each threshold, and reliability."""

import numpy as np
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from detecteval.analysis.curves import Curves
from detecteval.analysis.plan import TARGETS
from detecteval.analysis.schema import CalibrationBin, Settings
from detecteval.binary.confusion import statistic
from detecteval.binary.operating import Rule
from detecteval.binary.sweep import UNSCORED, Sweep
from detecteval.data.arrays import Array
from detecteval.data.problems import counted
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing, Layout, NotDrawable
from detecteval.report.plots.graph import Area, Graph, Line, Scale, Trace, guide_line, share_scale
from detecteval.report.plots.needs import require_both_labels, scored_record
from detecteval.report.plots.style import BLUE, GREY, INK, ORANGE, heading
from detecteval.report.thinning import staircase
from detecteval.report.views.base import View

_BINS = 20
_MARGIN = 0.03  # beside scores that are not shares, as a part of their range
_LEAST_IN_WHOLE_PERCENT = 0.03
_FARTHEST = 1e300  # beyond it, the length of a scale overflows
_SHARES = (0.0, 1.0)
_THIN = 0.9  # points
_RATE_LOOKS = {"sensitivity": (BLUE, "-"), "specificity": (ORANGE, "--")}
_TARGET_LOOKS = {"sensitivity": (BLUE, ":"), "specificity": (ORANGE, "-.")}


def thresholds(view: View, curves: Curves, name: str) -> Drawing:
    record = scored_record(view, name)
    require_both_labels(record, name)
    chosen = record["threshold"]
    targets = _targets(view.settings)

    sweep = curves.sweep(name)
    low, high = score_ends(sweep, chosen)
    lines = _rate_lines(sweep, low, high) + threshold_lines(chosen)
    for rate, bound in targets.items():
        lines.append(Line(f"Target {rate[:4]}. {bound:g}", [low, high], [bound, bound], *_TARGET_LOOKS[rate], _THIN))
    x = score_scale(threshold_label(view.settings["at"], chosen), low, high)
    graph = Graph(heading(f"rates per {view.unit}", name), x, share_scale("Rate"), lines)
    layout = Layout(bottom=0.95) if len(targets) > 1 else Layout()
    return Drawing("thresholds", f"Sensitivity and specificity against the threshold for {name}", graph, layout)


def _rate_lines(sweep: Sweep, low: float, high: float) -> list[Line]:
    edges = np.r_[high, np.clip(sweep.thresholds, low, high), low]
    lines = []
    for rate, look in _RATE_LOOKS.items():
        above_every_score = statistic(rate, sweep.at(np.inf))
        heights = np.r_[above_every_score, sweep.column(rate)]
        lines.append(Line(rate.capitalize(), *staircase(edges, heights), *look))
    return lines


def threshold_lines(chosen: float | None) -> list[Line]:
    if chosen is None:
        return []
    return [Line(f"Threshold {score_text(chosen)}", [chosen, chosen], [0, 1], INK, width=_THIN)]


def _targets(settings: Settings) -> dict[str, float]:
    """The rates that the threshold's rule or a target asks for."""
    asked = {}
    if settings["at"]:
        rule = Rule.parse(settings["at"])
        if rule.bound is not None and rule.name in _RATE_LOOKS:
            asked[rule.name] = rule.bound
    return asked | TARGETS.get(settings["target"], {})


def threshold_label(rule: str | None, chosen: float | None) -> str:
    if not rule:
        return "Threshold"
    outcome = "none meets" if chosen is None else "chosen for"
    return f"Threshold, {outcome} {rule}"


def distributions(view: View, curves: Curves, name: str) -> Drawing:
    chosen = scored_record(view, name)["threshold"]
    sweep = curves.sweep(name)
    low, high = score_ends(sweep, None)
    edges = np.linspace(low, high, _BINS + 1)
    positives = _shares_per_bin(sweep, sweep.tp, sweep.positives, edges)
    negatives = _shares_per_bin(sweep, sweep.fp, sweep.negatives, edges)
    never_called = sweep.at(UNSCORED)

    x = score_scale("Score" if chosen is None else "Score (line: threshold)", low, high)
    y = _percent_scale("Percent of each kind", tallest=max(positives.max(), negatives.max()))
    traces: list[Trace] = [
        _histogram(_kind_label("positive", sweep.positives, never_called.fn), edges, positives, BLUE, "-"),
        _histogram(_kind_label("negative", sweep.negatives, never_called.tn), edges, negatives, ORANGE, "--"),
    ]
    if chosen is not None and low <= chosen <= high:
        traces.append(Line(None, [chosen, chosen], [y.low, y.high], INK, width=_THIN))
    graph = Graph(heading(f"scores per {view.unit}", name), x, y, traces, legend_columns=1)
    return Drawing("scores", f"Scores of the positives and the negatives for {name}", graph)


def _shares_per_bin(sweep: Sweep, called: Array, total: int, edges: Array) -> Array:
    """`called` counts the units of one kind at or above each score."""
    scores = np.clip(sweep.thresholds, edges[0], edges[-1])
    counts, _ = np.histogram(scores, edges, weights=np.diff(called, prepend=0))
    return np.asarray(counts / max(total, 1))


def _histogram(label: str, edges: Array, heights: Array, color: str, dashes: str) -> Area:
    x, y = staircase(edges, heights)
    return Area(label, np.r_[edges[0], x, edges[-1]], np.r_[0, y, 0], color, opacity=0.25, edge=color, dashes=dashes)


def _kind_label(noun: str, total: int, unscored: int) -> str:
    label = counted(total, noun)
    if unscored:
        return f"{label}, {unscored:,} with no score"
    return f"{label}, all scored" if total else label


def _percent_scale(label: str, tallest: float) -> Scale:
    decimals = None if tallest < _LEAST_IN_WHOLE_PERCENT else 0
    text = PercentFormatter(1, decimals=decimals, symbol="")
    return Scale(label, 0, 1.08 * tallest or 1, MaxNLocator(3, steps=[1, 2, 5, 10]), text)


def score_ends(sweep: Sweep, chosen: float | None) -> tuple[float, float]:
    """0 and 1 where the scores are shares, and otherwise a little beyond the lowest and the highest."""
    shown = sweep.thresholds if chosen is None else np.append(sweep.thresholds, chosen)
    shown = shown[np.isfinite(shown)].clip(-_FARTHEST, _FARTHEST)
    if not shown.size or (shown.min() >= 0 and shown.max() <= 1):
        return _SHARES
    lowest = float(shown.min())
    highest = float(shown.max())
    margin = _MARGIN * ((highest - lowest) or abs(highest))
    return lowest - margin, highest + margin


def score_scale(label: str, low: float, high: float) -> Scale:
    if (low, high) == _SHARES:
        return share_scale(label)
    ticks = MaxNLocator(4)
    return Scale(label, *ticks.nonsingular(low, high), ticks, StrMethodFormatter("{x:g}"))


def reliability(view: View, name: str | None) -> Drawing:
    calibration = view.calibration(name)
    if calibration is None or not any(part["count"] for part in calibration["bins"]):
        raise NotDrawable("Reliability needs scores between 0 and 1. Use evaluate or classify on probabilities.")
    bins = [part for part in calibration["bins"] if part["count"]]

    confidences = np.array([part["confidence"] for part in bins])
    observed = np.array([part["observed"] for part in bins])
    curve = Line(f"ECE {figure(calibration['ece'])}", confidences, observed, BLUE, dots=3.5)
    graph = Graph(
        heading("reliability", name or "All classes"),
        share_scale("Mean score"),
        share_scale("Observed share"),
        [curve, guide_line("Calibrated", 0, 1), _bin_bars(bins)],
    )
    return Drawing("reliability", f"Observed share against the score for {name or 'all classes'}", graph)


def _bin_bars(bins: list[CalibrationBin]) -> Area:
    """All bars as one outline."""
    total = sum(part["count"] for part in bins)
    x: list[float] = []
    y: list[float] = []
    for part in bins:
        share = part["count"] / total
        x += [part["low"], part["low"], part["high"], part["high"]]
        y += [0, share, share, 0]
    return Area("Share of the scores", x, y, GREY, opacity=0.25, edge="white")
