"""`counts`."""

from typing import Unpack

from detecteval.analysis.document import new_document, numbers_of
from detecteval.analysis.plan import Plan
from detecteval.api.keywords import checked, taking
from detecteval.api.results import Result, announced
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import describe
from detecteval.data import warning_codes
from detecteval.options.commands import CountsOptions

_ONE_LABEL = warning_codes.ONE_LABEL.saying(
    "There are no positives (TP + FN) or no negatives (FP + TN), so some statistics are undefined and the predictive "
    "values mean nothing. Count on data that has both labels.",
)


@taking(CountsOptions)
def counts(**options: Unpack[CountsOptions]) -> Result:
    """Compute the statistics of one confusion matrix, with their intervals.

    Parameters
    ----------
    **options

    Returns
    -------
    Result
        `summary` holds the statistics, and `per_class` has them in one row with their intervals.

    Raises
    ------
    InputError
        If a count or an option cannot be used.

    Examples
    --------
    >>> result = counts(tp=45, fp=10, fn=5, tn=40)
    >>> result.summary["sensitivity"], result.summary["specificity"]
    (0.9, 0.8)
    """
    options = checked(CountsOptions, options, "counts")
    plan = Plan.of(options)
    confusion = Confusion(options["tp"], options["fp"], options["fn"], options["tn"])
    record = describe(confusion, plan.reporting)
    warnings = [] if record["positives"] and record["negatives"] else [_ONE_LABEL]
    document = new_document("counts", plan.interval_settings(), warnings, summary=numbers_of(record), statistics=record)
    return announced(Result(plan.held_to_target(document, "statistics")))
