"""Figures along the score: its distributions, the rates at each threshold, and reliability."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.analysis.plan import TARGETS
from detecteval.binary.confusion import statistic
from detecteval.binary.operating import Rule
from detecteval.binary.sweep import UNSCORED, Sweep
from detecteval.data.problems import counted
from detecteval.report.blocks import figure, score_text
from detecteval.report.plots.drawing import Drawing, Layout
from detecteval.report.plots.lookups import require, require_both_labels, scored_record
from detecteval.report.plots.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    heading,
    label_axes,
    legend_below,
    share_scale,
    titled,
)
from detecteval.report.plots.thinning import staircase
from detecteval.report.records import named_records

_BINS = 20
_RATES = {"sensitivity": (BLUE, "-"), "specificity": (ORANGE, "--")}


def thresholds(document: Document, curves: Curves, name: str) -> Drawing:
    record, settings = scored_record(document, name), document["settings"]
    require_both_labels(record, name)

    def paint(ax: Axes) -> None:
        sweep, chosen, entries = curves.sweep(name), record["threshold"], dict[str, Artist]()
        low, high = _score_scale(ax, sweep, chosen)
        edges = np.r_[high, np.clip(sweep.thresholds, low, high), low]
        for rate, (color, dashes) in _RATES.items():
            heights = np.r_[statistic(rate, sweep.at(np.inf)), sweep.column(rate)]
            [entries[rate.capitalize()]] = ax.plot(*staircase(edges, heights), color=color, linestyle=dashes)
        if chosen is not None:
            [entries[f"Threshold {score_text(chosen)}"]] = ax.plot([chosen] * 2, [0, 1], color=INK, linewidth=0.9)
        for rate, bound in _targets(settings).items():
            color, dashes = _RATES[rate][0], ":" if rate == "sensitivity" else "-."
            label = f"Target {rate[:4]}. {bound:g}"
            [entries[label]] = ax.plot([low, high], [bound] * 2, color=color, linestyle=dashes, linewidth=0.9)
        share_scale(ax.yaxis)
        outcome = "none meets" if chosen is None else "chosen for"
        label_axes(ax, f"Threshold, {outcome} {settings['at']}" if settings["at"] else "Threshold", "Rate")
        titled(ax, heading(f"rates per {settings['unit']}", name))
        legend_below(ax, entries)

    layout = Layout(bottom=0.95) if len(_targets(settings)) > 1 else Layout()
    return Drawing("thresholds", f"Sensitivity and specificity against the threshold for {name}", paint, layout)


def _targets(settings: Document) -> dict[str, float]:
    rule = Rule.parse(settings["at"]) if settings["at"] else None
    asked = {rule.name: rule.bound} if rule and rule.bound is not None and rule.name in _RATES else {}
    return asked | TARGETS.get(settings["target"], {})


def distributions(document: Document, curves: Curves, name: str) -> Drawing:
    record = scored_record(document, name)

    def paint(ax: Axes) -> None:
        sweep, entries = curves.sweep(name), dict[str, Artist]()
        low, high = _score_scale(ax, sweep, None)
        edges, scored, tallest = np.linspace(low, high, _BINS + 1), sweep.at(UNSCORED), 0.0
        for noun, called, total, unscored, color, dashes in (
            ("positive", sweep.tp, sweep.positives, scored.fn, BLUE, "-"),
            ("negative", sweep.fp, sweep.negatives, scored.tn, ORANGE, "--"),
        ):
            counts, _ = np.histogram(np.clip(sweep.thresholds, low, high), edges, weights=np.diff(called, prepend=0))
            x, y = staircase(edges, counts / max(total, 1))
            label = counted(total, noun) + (
                f", {unscored:,} with no score" if unscored else ", all scored" if total else ""
            )
            [entries[label]] = ax.fill(
                np.r_[low, x, high], np.r_[0, y, 0], facecolor=(color, 0.25), edgecolor=color, linestyle=dashes
            )
            tallest = max(tallest, y.max())
        if record["threshold"] is not None and low <= record["threshold"] <= high:
            ax.axvline(record["threshold"], color=INK, linewidth=0.9)
        ax.set_ylim(0, 1.08 * tallest or 1)
        ax.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=None if tallest < 0.03 else 0, symbol=""))
        label_axes(ax, "Score" if record["threshold"] is None else "Score (line: threshold)", "Percent of each kind")
        titled(ax, heading(f"scores per {document['settings']['unit']}", name))
        legend_below(ax, entries, columns=1)

    return Drawing("scores", f"Scores of the positives and the negatives for {name}", paint)


def _score_scale(ax: Axes, sweep: Sweep, chosen: float | None) -> tuple[float, float]:
    """From 0 to 1 where the scores are shares, and otherwise as far as they go."""
    shown = np.r_[sweep.thresholds, [] if chosen is None else chosen]
    shown = shown[np.isfinite(shown)]
    if not shown.size or (shown.min() >= 0 and shown.max() <= 1):
        share_scale(ax.xaxis)
        return 0.0, 1.0
    low, high = float(shown.min()), float(shown.max())
    margin = 0.03 * ((high - low) or abs(high))
    ax.set_xlim(low - margin, high + margin)
    ax.xaxis.set_major_locator(MaxNLocator(4))
    ax.xaxis.set_major_formatter("{x:g}")
    return low - margin, high + margin


def reliability(document: Document, name: str | None) -> Drawing:
    record = (document if name is None else named_records(document)[name]).get("calibration") or {}
    bins = [found for found in record.get("bins", []) if found["count"]]
    require(bins, "Reliability needs scores between 0 and 1. Use evaluate or classify on probabilities.")

    def paint(ax: Axes) -> None:
        low, high, count, confidence, observed = (
            np.array([found[key] for found in bins]) for key in ("low", "high", "count", "confidence", "observed")
        )
        x, y = np.c_[low, low, high, high].ravel(), np.outer(count / count.sum(), [0, 1, 1, 0]).ravel()
        entries: dict[str, Artist] = {
            f"ECE {figure(record['ece'])}": ax.plot(confidence, observed, "o-", color=BLUE, markersize=3.5)[0],
            "Calibrated": ax.plot([0, 1], [0, 1], color=GREY, linestyle=":", linewidth=1)[0],
            "Share of the scores": ax.fill(x, y, facecolor=(GREY, 0.25), edgecolor="white")[0],
        }
        share_scale(ax.xaxis)
        share_scale(ax.yaxis)
        label_axes(ax, "Mean score", "Observed share")
        titled(ax, heading("reliability", name or "All classes"))
        legend_below(ax, entries)

    return Drawing("reliability", f"Observed share against the score for {name or 'all classes'}", paint)
