"""`counts`."""

from typing import Unpack

from detecteval.analysis.plan import Plan
from detecteval.analysis.results.counts import describe_counts
from detecteval.api.keywords import checked, taking
from detecteval.api.provenance import with_provenance
from detecteval.api.results import Result, announced
from detecteval.binary.confusion import Confusion
from detecteval.options.commands import CountsOptions


@taking(CountsOptions)
@with_provenance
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
    return announced(Result(dict(describe_counts(confusion, plan))))
