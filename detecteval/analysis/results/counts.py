"""The result of `counts`: the statistics of one confusion matrix."""

from detecteval.analysis.document import header, numbers_of
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import CountsDocument
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import describe
from detecteval.data import warning_codes

_ONE_LABEL = warning_codes.ONE_LABEL.saying(
    "There are no positives (TP + FN) or no negatives (FP + TN), so some statistics are undefined and the predictive "
    "values mean nothing. Count on data that has both labels.",
)


def describe_counts(counts: Confusion, plan: Plan) -> CountsDocument:
    record = describe(counts, plan.reporting)
    warnings = [] if counts.positives and counts.negatives else [_ONE_LABEL]
    document: CountsDocument = {
        **header("counts", plan.interval_settings(), warnings),
        "summary": numbers_of(record),
        "statistics": record,
    }
    return plan.held_to_target(document, "statistics")
