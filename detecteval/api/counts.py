"""`counts`."""

from detecteval.analysis.document import new_document, numbers_of
from detecteval.analysis.plan import Plan
from detecteval.api.results import Result, announced
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import describe
from detecteval.data.problems import Notice
from detecteval.options.values import whole_number

_ONE_LABEL = Notice(
    "one-label",
    "There are no positives (TP + FN) or no negatives (FP + TN), so some statistics are undefined and the predictive "
    "values mean nothing. Count on data that has both labels.",
)


def counts(
    *,
    tp: int,
    fp: int,
    fn: int,
    tn: int,
    target: str | None = None,
    prevalence: float | None = None,
    ci_level: float = 0.95,
    interval: str = "wilson",
) -> Result:
    """The statistics of one confusion matrix, with their intervals."""
    plan = Plan.of(locals())
    record = describe(Confusion(*map(whole_number, Confusion._fields, (tp, fp, fn, tn))), plan.reporting)
    notices = [] if record["positives"] and record["negatives"] else [_ONE_LABEL]
    document = new_document("counts", plan.interval_settings(), notices, summary=numbers_of(record), statistics=record)
    return announced(Result(plan.held_to_target(document, "statistics")))
