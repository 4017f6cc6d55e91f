"""Figures along the score: its distributions, the rates at each threshold, and reliability."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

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
from detecteval.report.plots.needs import require_both_labels, scored_record
from detecteval.report.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Legend,
    area,
    frame_shares,
    guide_line,
    heading,
    label_axes,
    legend_below,
    line,
    share_scale,
    titled,
)
from detecteval.report.thinning import staircase
from detecteval.report.views.base import View

_BINS = 20
_MARGIN = 0.03  # beside scores that are not shares, as a part of their range
_LEAST_IN_WHOLE_PERCENT = 0.03
_RATE_LOOKS = {
    "sensitivity": {"color": BLUE, "linestyle": "-"},
    "specificity": {"color": ORANGE, "linestyle": "--"},
}
_TARGET_LOOKS = {
    "sensitivity": {"color": BLUE, "linestyle": ":"},
    "specificity": {"color": ORANGE, "linestyle": "-."},
}


def thresholds(view: View, curves: Curves, name: str) -> Drawing:
    record = scored_record(view, name)
    require_both_labels(record, name)
    chosen = record["threshold"]
    targets = _targets(view.settings)

    def paint(ax: Axes) -> None:
        sweep = curves.sweep(name)
        low, high = score_scale(ax, sweep, chosen)
        legend = _rate_lines(ax, sweep, low, high)
        if chosen is not None:
            mark = line(ax, [chosen, chosen], [0, 1], color=INK, linewidth=0.9)
            legend.append((f"Threshold {score_text(chosen)}", mark))
        for rate, bound in targets.items():
            mark = line(ax, [low, high], [bound, bound], linewidth=0.9, **_TARGET_LOOKS[rate])
            legend.append((f"Target {rate[:4]}. {bound:g}", mark))
        share_scale(ax.yaxis)
        label_axes(ax, threshold_label(view.settings["at"], chosen), "Rate")
        titled(ax, heading(f"rates per {view.unit}", name))
        legend_below(ax, legend)

    layout = Layout(bottom=0.95) if len(targets) > 1 else Layout()
    return Drawing("thresholds", f"Sensitivity and specificity against the threshold for {name}", paint, layout)


def _rate_lines(ax: Axes, sweep: Sweep, low: float, high: float) -> Legend:
    edges = np.r_[high, np.clip(sweep.thresholds, low, high), low]
    legend: Legend = []
    for rate, look in _RATE_LOOKS.items():
        above_every_score = statistic(rate, sweep.at(np.inf))
        heights = np.r_[above_every_score, sweep.column(rate)]
        legend.append((rate.capitalize(), line(ax, *staircase(edges, heights), **look)))
    return legend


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

    def paint(ax: Axes) -> None:
        sweep = curves.sweep(name)
        low, high = score_scale(ax, sweep, None)
        edges = np.linspace(low, high, _BINS + 1)
        positives = _shares_per_bin(sweep, sweep.tp, sweep.positives, edges)
        negatives = _shares_per_bin(sweep, sweep.fp, sweep.negatives, edges)
        never_called = sweep.at(UNSCORED)
        legend: Legend = [
            (_kind_label("positive", sweep.positives, never_called.fn), _histogram(ax, edges, positives, BLUE, "-")),
            (_kind_label("negative", sweep.negatives, never_called.tn), _histogram(ax, edges, negatives, ORANGE, "--")),
        ]
        if chosen is not None and low <= chosen <= high:
            ax.axvline(chosen, color=INK, linewidth=0.9)
        _percent_scale(ax, tallest=max(positives.max(), negatives.max()))
        label_axes(ax, "Score" if chosen is None else "Score (line: threshold)", "Percent of each kind")
        titled(ax, heading(f"scores per {view.unit}", name))
        legend_below(ax, legend, columns=1)

    return Drawing("scores", f"Scores of the positives and the negatives for {name}", paint)


def _shares_per_bin(sweep: Sweep, called: Array, total: int, edges: Array) -> Array:
    """`called` counts the units of one kind at or above each score."""
    scores = np.clip(sweep.thresholds, edges[0], edges[-1])
    counts, _ = np.histogram(scores, edges, weights=np.diff(called, prepend=0))
    return np.asarray(counts / max(total, 1))


def _histogram(ax: Axes, edges: Array, heights: Array, color: str, dashes: str) -> Artist:
    x, y = staircase(edges, heights)
    outline = np.r_[edges[0], x, edges[-1]], np.r_[0, y, 0]
    return area(ax, *outline, facecolor=(color, 0.25), edgecolor=color, linestyle=dashes)


def _kind_label(noun: str, total: int, unscored: int) -> str:
    label = counted(total, noun)
    if unscored:
        return f"{label}, {unscored:,} with no score"
    return f"{label}, all scored" if total else label


def _percent_scale(ax: Axes, tallest: float) -> None:
    ax.set_ylim(0, 1.08 * tallest or 1)
    ax.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    decimals = None if tallest < _LEAST_IN_WHOLE_PERCENT else 0
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=decimals, symbol=""))


def score_scale(ax: Axes, sweep: Sweep, chosen: float | None) -> tuple[float, float]:
    """From 0 to 1 where the scores are shares, and otherwise as far as they go. Returns the two ends."""
    shown = sweep.thresholds if chosen is None else np.append(sweep.thresholds, chosen)
    shown = shown[np.isfinite(shown)]
    if not shown.size or (shown.min() >= 0 and shown.max() <= 1):
        share_scale(ax.xaxis)
        return 0.0, 1.0
    lowest = float(shown.min())
    highest = float(shown.max())
    margin = _MARGIN * ((highest - lowest) or abs(highest))
    ends = lowest - margin, highest + margin
    ax.set_xlim(*ends)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.xaxis.set_major_formatter("{x:g}")
    return ends


def reliability(view: View, name: str | None) -> Drawing:
    calibration = view.calibration(name)
    if calibration is None or not any(part["count"] for part in calibration["bins"]):
        raise NotDrawable("Reliability needs scores between 0 and 1. Use evaluate or classify on probabilities.")
    bins = [part for part in calibration["bins"] if part["count"]]

    def paint(ax: Axes) -> None:
        confidences = [part["confidence"] for part in bins]
        observed = [part["observed"] for part in bins]
        legend: Legend = [
            (f"ECE {figure(calibration['ece'])}", line(ax, confidences, observed, "o-", color=BLUE, markersize=3.5)),
            ("Calibrated", guide_line(ax, 0, 1)),
            ("Share of the scores", _bin_bars(ax, bins)),
        ]
        frame_shares(ax, "Mean score", "Observed share", heading("reliability", name or "All classes"))
        legend_below(ax, legend)

    return Drawing("reliability", f"Observed share against the score for {name or 'all classes'}", paint)


def _bin_bars(ax: Axes, bins: list[CalibrationBin]) -> Artist:
    """All bars as one outline."""
    total = sum(part["count"] for part in bins)
    x: list[float] = []
    y: list[float] = []
    for part in bins:
        share = part["count"] / total
        x += [part["low"], part["low"], part["high"], part["high"]]
        y += [0, share, share, 0]
    return area(ax, x, y, facecolor=(GREY, 0.25), edgecolor="white")
