"""What several figures need of a result, and the refusal where it has none."""

from detecteval.analysis.schema import BinaryRecord
from detecteval.report.plots.drawing import NotDrawable
from detecteval.report.views.base import View


def scored_record(view: View, name: str) -> BinaryRecord:
    """A binary record that has a sweep behind it."""
    if not view.has_scored_units:
        raise NotDrawable("This figure needs one model's scores of positives and negatives. Use evaluate or classify.")
    return view.binary_records()[name]


def require_both_labels(record: BinaryRecord, name: str) -> None:
    for label in ("positives", "negatives"):
        if not record[label]:
            raise NotDrawable(f"{name!r} has no {label}, so this curve is undefined. Use data that has both.")


def require_objects(count: int, name: str) -> None:
    if not count:
        raise NotDrawable(f"{name!r} never occurs in the truth, so its recall is undefined. Choose a class that does.")
