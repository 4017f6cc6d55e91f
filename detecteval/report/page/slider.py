"""The threshold slider's values. All are computed here, so that the page's script holds no formula."""

from typing import Any

import numpy as np

from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.curves import Curves, UnitCurves
from detecteval.analysis.document import Document
from detecteval.binary.confusion import Confusion, statistic_column
from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import Floats
from detecteval.report.blocks import figure
from detecteval.report.views.binary_tables import LABELS

_STATISTICS = ("sensitivity", "specificity", "ppv", "npv", "accuracy", "f1", "lr_positive", "lr_negative")
_STOPS = 101


def slider(curves: Curves, name: str, record: Document) -> dict[str, Any] | None:
    """`values[key][stop]` is the text of the element with that key."""
    if not isinstance(curves, UnitCurves):
        return None
    sweep, boxes = curves.sweep(name), curves.box_sweep(name)
    stops = _stops(boxes or sweep, record["threshold"])
    counts = _counts(sweep, stops)
    values = {"threshold": [repr(stop) for stop in stops.tolist()]} | _texts(counts, {key: key for key in _STATISTICS})
    rows = [(key, LABELS[key]) for key in _STATISTICS]
    if boxes is not None:
        of_boxes = _texts(_counts(boxes, stops), BOX_STATISTICS)
        titles = {
            "tp": "Objects found",
            "fn": "Objects missed",
            "fp": "False boxes",
            "precision": "Box precision",
            "recall": "Box recall",
        }
        values |= {f"box_{key}": of_boxes[key] for key in titles}
        rows += [(f"box_{key}", title) for key, title in titles.items()]
    start = np.abs(stops - (0.5 if record["threshold"] is None else record["threshold"])).argmin()
    return {"start": int(start), "last": stops.size - 1, "texts": values, "rows": rows}


def _stops(sweep: Sweep, chosen: float | None) -> Floats:
    """Hundredths for confidences, otherwise scores spread over those observed; and the threshold in use."""
    scores = sweep.thresholds
    if not scores.size or (scores[0] <= 1 and scores[-1] >= 0):
        stops = np.arange(_STOPS) / (_STOPS - 1)
    else:
        stops = scores[np.linspace(0, scores.size - 1, _STOPS).astype(int)]
    return np.unique(stops if chosen is None else np.append(stops, chosen))


def _counts(sweep: Sweep, stops: Floats) -> Confusion:
    return Confusion(*np.array([sweep.at(stop) for stop in stops.tolist()]).T)


def _texts(counts: Confusion, statistics: dict[str, str]) -> dict[str, list[str]]:
    texts = {cell: [figure(count) for count in column.tolist()] for cell, column in counts._asdict().items()}
    for key, name in statistics.items():
        texts[key] = [
            "infinite" if value == np.inf else figure(None if value != value else value)
            for value in statistic_column(name, counts).tolist()
        ]
    return texts
