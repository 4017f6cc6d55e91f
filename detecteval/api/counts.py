"""`counts`."""

from detecteval.analysis.document import new_document
from detecteval.api.results import Result, announced
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import describe
from detecteval.data.options import whole_number
from detecteval.report.records import numbers_of


def counts(*, tp: int, fp: int, fn: int, tn: int) -> Result:
    """The statistics of one confusion matrix."""
    cells = Confusion(*map(whole_number, Confusion._fields, (tp, fp, fn, tn)))
    record = describe(cells)
    return announced(Result(new_document("counts", {}, [], summary=numbers_of(record), statistics=record)))
