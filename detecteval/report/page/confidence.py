"""The boxes' numbers at a grid of confidences, as a table on the page and as a file."""

from collections.abc import Iterable

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.data.arrays import defined
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.page.stops import STOPS, stops_of, with_chosen
from detecteval.report.records import ALL_CLASSES
from detecteval.report.views.base import View

_ROWS_ON_THE_PAGE = 11
_HEADINGS = {
    "box_tp": "found",
    "box_fn": "missed",
    "box_fp": "false",
    "box_precision": "precision",
    "box_recall": "recall",
    "box_f1": "F1",
    "false_alarms_per_image": "false/image",
}


def confidence_columns(view: View, curves: Curves, names: Iterable[str]) -> Columns:
    """All classes pooled, and then each of `names`. Empty without scored boxes."""
    if curves.box_sweep(None) is None:
        return {}
    tables = []
    for name in (None, *names):
        columns = _columns(view, curves, name, STOPS)
        label = np.full(columns["threshold"].size, ALL_CLASSES if name is None else name, object)
        tables.append({"class": label, **columns})
    return {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}


def confidence_tables(view: View, curves: Curves) -> list[Block]:
    if curves.box_sweep(None) is None:
        return []
    columns = _columns(view, curves, None, _ROWS_ON_THE_PAGE)
    values = zip(*(columns[key].tolist() for key in ("threshold", *_HEADINGS)), strict=True)
    rows = [[score_text(threshold), *(figure(_defined(value)) for value in others)] for threshold, *others in values]
    title = Closeness.of(view.settings).worded("All boxes, by confidence")
    return [Table(title, ["confidence", *_HEADINGS.values()], rows, is_live=True)]


def _columns(view: View, curves: Curves, name: str | None, count: int) -> Columns:
    sweep = curves.box_sweep(name)
    assert sweep is not None
    return curves.confidence_table(name, with_chosen(stops_of(sweep, count), view.box_threshold(name)))


def _defined(value: float) -> float | None:
    return value if isinstance(value, int) else defined(value)
