"""The curves of several checkpoints, or of several score columns, on the same axes."""

import math
from collections.abc import Collection, Sequence

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from detecteval.analysis.curves import Columns, Curves
from detecteval.analysis.document import Document
from detecteval.analysis.model_curves import ModelCurves
from detecteval.report.blocks import figure
from detecteval.report.plots.drawing import Drawing, Layout
from detecteval.report.plots.lettering import shortened, width_of
from detecteval.report.plots.lookups import binary_record, curve_ap, overlap_of, require_both_labels
from detecteval.report.plots.precision_recall import chance_level, frame_pr, require_objects, steps_of
from detecteval.report.plots.roc import chance_diagonal, frame_roc, target_region
from detecteval.report.plots.style import LEGEND_POINTS, SERIES, heading, legend_below
from detecteval.report.plots.thinning import thinned
from detecteval.report.views.compare import value_of

_MOST_WITH_VALUES = 6


def overlaid_pr(document: Document, curves: Curves, name: str | None) -> Drawing:
    """Of a comparison's class; without a name, of the score columns."""
    records = _records(document, name)
    first = next(iter(records.values()))
    require_objects(first["positives" if name is None else "objects"], name or "The positive label")
    subject = "PR curves" if name is None else f"PR at {overlap_of(document)}"

    def paint(ax: Axes) -> None:
        entries = []
        for (model, record), look in zip(records.items(), SERIES, strict=False):
            columns = _columns(curves, model, name, of_roc=False)
            [line] = ax.plot(*steps_of(columns, "precision" if name is None else "envelope"), **look)
            entries.append((_label(model, *curve_ap(document, record), records), line))
        frame_pr(ax, heading(subject, name) + _omission(document))
        if name is not None:
            ax.set_ylabel("Precision envelope")
        _legend(ax, [*entries, *(chance_level(ax, first).items() if name is None else [])], len(records))

    title = f"Precision against recall of each model{f' for {name}' if name else ''}"
    return Drawing("pr", title, paint, _layout(document, len(records), extra=int(name is None)))


def overlaid_roc(document: Document, curves: Curves, name: str | None) -> Drawing:
    """Of a comparison's class; without a name, of the score columns."""
    records = {model: record.get("one_vs_rest", record) for model, record in _records(document, name).items()}
    first = name or next(iter(records))
    require_both_labels(binary_record(document, first), first)

    def paint(ax: Axes) -> None:
        entries = []
        for (model, record), look in zip(records.items(), SERIES, strict=False):
            columns = _columns(curves, model, name, of_roc=True)
            [line] = ax.plot(*thinned(columns["fpr"], columns["sensitivity"]), **look)
            entries.append((_label(model, "AUC", record["auc"], records), line))
        frame_roc(ax, heading(f"ROC per {document['settings']['unit']}", name) + _omission(document))
        _legend(ax, [*entries, *(chance_diagonal(ax) | target_region(ax, document)).items()], len(records))

    layout = _layout(document, len(records), extra=1 + bool(document["settings"].get("target")))
    return Drawing("roc", f"ROC curve of each model{f' for {name}' if name else ''}", paint, layout)


def _records(document: Document, name: str | None) -> dict[str, Document]:
    """In their own order. Of too many, the baseline and the best."""
    if name is None:
        records = document["scores"]
        baseline, merit = next(iter(records)), {model: record["auc"] for model, record in records.items()}
    else:
        records = {model: found["classes"][name] for model, found in document["models"].items()}
        baseline = document["baseline"]
        merit = {model: value_of(found, document["metric"]) for model, found in document["models"].items()}
    shown = sorted(records, key=lambda model: (model != baseline, -(merit[model] or 0)))[: len(SERIES)]
    return {model: record for model, record in records.items() if model in shown}


def _columns(curves: Curves, model: str, name: str | None, *, of_roc: bool) -> Columns:
    if name is not None and isinstance(curves, ModelCurves):
        return curves.models[model][name][of_roc]
    return curves.roc(model) if of_roc else curves.precision_recall(model)


def _omission(document: Document) -> str:
    total = len(document.get("models") or document["scores"])
    return f"\nThe baseline and the best {len(SERIES) - 1} of {total:,}" if total > len(SERIES) else ""


def _label(model: str, key: str, value: float | None, models: Collection[str]) -> str:
    """Names come first: where there is no room for both, the values are left to the tables."""
    if len(models) > _MOST_WITH_VALUES:
        return shortened(model, 0.78, LEGEND_POINTS)
    has_room = all(width_of(other, LEGEND_POINTS) <= 0.65 for other in models)
    return shortened(model, 1.3, LEGEND_POINTS) + (f" {key} {figure(value)}" if has_room and value is not None else "")


def _legend_columns(models: int) -> int:
    return 3 if models > _MOST_WITH_VALUES else 2


def _legend(ax: Axes, entries: Sequence[tuple[str, Artist]], models: int) -> None:
    legend_below(ax, entries, _legend_columns(models))


def _layout(document: Document, models: int, *, extra: int) -> Layout:
    rows = math.ceil((models + extra) / _legend_columns(models))
    return Layout(bottom=0.5 + 0.15 * max(rows, 2), top=0.45 if _omission(document) else 0.3)
