"""`counts`."""

from detecteval.analysis.document import new_document, numbers_of
from detecteval.analysis.plan import Plan
from detecteval.api.results import Result, announced
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import describe
from detecteval.data.options import whole_number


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
    document = new_document("counts", plan.interval_settings(), [], summary=numbers_of(record), statistics=record)
    return announced(Result(plan.held_to_target(document, "statistics")))
