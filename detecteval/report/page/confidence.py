"""The boxes' numbers at a grid of confidences, as a table on the page and as a file."""

from collections.abc import Mapping

import numpy as np

from detecteval.analysis.curves import Columns, Curves
from detecteval.data.arrays import defined
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.page.dials import Dial
from detecteval.report.page.stops import stops_of, with_chosen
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


def confidence_columns(pooled: Dial | None, dials: Mapping[str, Dial]) -> Columns:
    """At the sliders' stops: all classes pooled, and then each of `dials`. Empty without scored boxes."""
    if pooled is None:
        return {}
    names = np.array([ALL_CLASSES, *dials], object)
    tables = [dial.columns for dial in (pooled, *dials.values())]
    columns = {key: np.concatenate([table[key] for table in tables]) for key in pooled.columns}
    return {"class": names.repeat([table["threshold"].size for table in tables]), **columns}


def confidence_tables(view: View, curves: Curves) -> list[Block]:
    sweep = curves.box_sweep(None)
    if sweep is None:
        return []
    columns = curves.confidence_table(None, with_chosen(stops_of(sweep, _ROWS_ON_THE_PAGE), view.box_threshold(None)))
    values = zip(*(columns[key].tolist() for key in ("threshold", *_HEADINGS)), strict=True)
    rows = [[score_text(threshold), *(figure(_defined(value)) for value in others)] for threshold, *others in values]
    title = Closeness.of(view.settings).worded("All boxes, by confidence")
    return [Table(title, ["confidence", *_HEADINGS.values()], rows, is_live=True)]


def _defined(value: float) -> float | None:
    return value if isinstance(value, int) else defined(value)
