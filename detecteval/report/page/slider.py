"""The threshold slider's values. All are computed here, so that the page's script holds no formula."""

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.curves import Curves
from detecteval.analysis.plan import DEFAULT_THRESHOLD
from detecteval.binary.confusion import statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Floats
from detecteval.report.blocks import ABSENT, figure
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import INFINITE, LABELS

_STATISTICS = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "f1", "lr_positive", "lr_negative")
_BOX_LABELS = {
    "tp": "Objects found",
    "fn": "Objects missed",
    "fp": "False boxes",
    "precision": "Box precision",
    "recall": "Box recall",
}
STOPS = 101


class Slider(NamedTuple):
    start: int
    last: int
    texts: dict[str, list[str]]  # by the key of an element: its text at each stop
    rows: list[tuple[str, str]]  # the key and the label of each row of its table


def slider(view: View, curves: Curves, name: str) -> Slider | None:
    if not view.has_scored_units:
        return None
    chosen = view.binary_records()[name]["threshold"]
    units = curves.sweep(name)
    boxes = curves.box_sweep(name)
    stops = stops_of(boxes or units, chosen, STOPS)

    texts = {"threshold": [repr(stop) for stop in stops.tolist()]}
    texts |= _texts(units, stops, {key: key for key in _STATISTICS})
    rows = [(key, LABELS[key]) for key in _STATISTICS]
    if boxes is not None:
        box_texts = _texts(boxes, stops, BOX_STATISTICS)
        for key, label in _BOX_LABELS.items():
            texts[f"box_{key}"] = box_texts[key]
            rows.append((f"box_{key}", label))

    first_shown = DEFAULT_THRESHOLD if chosen is None else chosen
    start = int(np.abs(stops - first_shown).argmin())
    return Slider(start, stops.size - 1, texts, rows)


def stops_of(sweep: Sweep, chosen: float | None, count: int) -> Floats:
    """Even steps for confidences, otherwise scores spread over those observed; and the threshold in use."""
    scores = sweep.thresholds  # the highest first
    if not scores.size or (scores[0] <= 1 and scores[-1] >= 0):
        stops = np.arange(count) / (count - 1)
    else:
        ranks = np.linspace(0, scores.size - 1, count).astype(int)
        stops = scores[ranks]
    if chosen is not None:
        stops = np.append(stops, chosen)
    return np.unique(stops)


def _texts(sweep: Sweep, stops: Floats, formulas: Mapping[str, str]) -> dict[str, list[str]]:
    """The four counts, and the statistics that `formulas` names, at each stop."""
    counts = sweep.at_each(stops)
    texts = {}
    for cell, column in counts._asdict().items():
        texts[cell] = [figure(count) for count in column.tolist()]
    for key, formula in formulas.items():
        values = statistic_column(formula, counts).tolist()
        texts[key] = [_statistic_text(value) for value in values]
    return texts


def _statistic_text(value: float) -> str:
    if value == math.inf:
        return INFINITE
    if math.isnan(value):
        return ABSENT
    return figure(value)
