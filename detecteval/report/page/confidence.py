"""The boxes' numbers at a grid of confidences, as a table on the page and as a file."""

from collections.abc import Iterable

from detecteval.analysis.curves import Curves
from detecteval.data.arrays import defined
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.page.stops import STOPS, stops_of, with_chosen
from detecteval.report.records import ALL_CLASSES, FlatRow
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


def confidence_rows(view: View, curves: Curves, names: Iterable[str]) -> list[FlatRow]:
    """All classes pooled, and then each of `names`."""
    rows: list[FlatRow] = []
    for name in (None, *names):
        rows += [{"class": ALL_CLASSES if name is None else name, **row} for row in _rows(view, curves, name, STOPS)]
    return rows


def confidence_tables(view: View, curves: Curves) -> list[Block]:
    rows = [
        [score_text(row["threshold"]), *(figure(_defined(row[key])) for key in _HEADINGS)]
        for row in _rows(view, curves, None, _ROWS_ON_THE_PAGE)
    ]
    return [Table("All boxes, by confidence", ["confidence", *_HEADINGS.values()], rows, is_live=True)] if rows else []


def _rows(view: View, curves: Curves, name: str | None, count: int) -> list[FlatRow]:
    sweep = curves.box_sweep(name)
    if sweep is None:
        return []
    columns = curves.confidence_table(name, with_chosen(stops_of(sweep, count), view.box_threshold(name)))
    values = zip(*(column.tolist() for column in columns.values()), strict=True)
    return [dict(zip(columns, row, strict=True)) for row in values]


def _defined(value: float) -> float | None:
    return value if isinstance(value, int) else defined(value)
