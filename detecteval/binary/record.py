"""The BINARY record of docs/reference.md."""

from typing import Any, NamedTuple

from detecteval.binary.areas import partial_auc
from detecteval.binary.confusion import FRACTIONS, Confusion, statistic, why_undefined
from detecteval.binary.intervals import Interval
from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import (
    Nesting,
    auc_interval,
    derived_intervals,
    proportion_intervals,
    ratio_intervals,
)

Record = dict[str, Any]
_AREAS = ("auc", "average_precision")
_WITH_INTERVALS = ("prevalence", "auc", *(name for name in FRACTIONS if name not in ("prevalence", "mcc")))


class Reporting(NamedTuple):
    ci_level: float = 0.95
    interval: str = "wilson"
    prevalence: float | None = None
    max_fpr: float | None = None


def describe(
    counts: Confusion | None,
    reporting: Reporting,
    sweep: Sweep | None = None,
    threshold: float | None = None,
    nesting: Nesting | None = None,
) -> Record:
    """`counts` is None where there are scores but no threshold; all that depends on one is then null."""
    cells = counts or (sweep.at(float("inf")) if sweep else Confusion(0, 0, 0, 0))
    known = FRACTIONS if counts else ("prevalence",)
    record: Record = {
        "positives": cells.positives,
        "negatives": cells.negatives,
        "prevalence": None,
        "auc": sweep.auc if sweep else None,
        "average_precision": sweep.average_precision if sweep else None,
        "threshold": threshold,
        **(counts._asdict() if counts else dict.fromkeys(Confusion._fields)),
        **{name: statistic(name, cells) if name in known else None for name in FRACTIONS},
    }
    lacking = "no scores" if sweep is None else "no negatives" if cells.positives else "no positives"
    undefined = {name: lacking for name in _AREAS if record[name] is None}
    if threshold is None:
        undefined["threshold"] = (
            "no scores" if sweep is None else "the highest score decides" if counts else "no threshold"
        )
    for name in FRACTIONS:
        if record[name] is None:
            undefined[name] = why_undefined(name, cells) if name in known else "no threshold"

    found = proportion_intervals(cells, reporting.interval, reporting.ci_level, nesting)
    if counts:
        found |= derived_intervals(record, found) | ratio_intervals(record, counts, reporting.ci_level, nesting)
    if sweep:
        found["auc"] = auc_interval(sweep, reporting.ci_level, nesting)
    ci: dict[str, Interval | None] = dict.fromkeys(_WITH_INTERVALS)
    for name in _WITH_INTERVALS:
        if record[name] is not None:
            if isinstance(interval := found[name], str):
                undefined[f"{name}_ci"] = interval
            else:
                ci[name] = interval

    if reporting.max_fpr is not None and sweep:
        areas = (None, None) if sweep.auc is None else partial_auc(sweep, reporting.max_fpr)
        record |= zip(("partial_auc", "partial_auc_standardized"), areas, strict=True)
        undefined |= {} if sweep.auc is not None else {"partial_auc": lacking, "partial_auc_standardized": lacking}
    if reporting.prevalence is not None:
        record["at_prevalence"] = _at_prevalence(record, ci, reporting.prevalence)
    return record | {"ci": ci, "undefined": undefined}


def _at_prevalence(record: Record, ci: dict[str, Interval | None], prevalence: float) -> Record:
    """Bayes' rule, as the table that this test would give in such a population."""

    def predictive(name: str, if_ill: float, if_well: float) -> float | None:
        ill, well = prevalence * if_ill, (1 - prevalence) * if_well
        return statistic(name, Confusion(ill, well, ill, well))

    sensitivity, specificity = record["sensitivity"], record["specificity"]
    known = sensitivity is not None and specificity is not None
    return {
        "prevalence": prevalence,
        "ppv": predictive("ppv", sensitivity, 1 - specificity) if known else None,
        "npv": predictive("npv", 1 - sensitivity, specificity) if known else None,
        # Each depends on its likelihood ratio alone, and so takes its interval from there.
        "ci": {
            "ppv": ci["lr_positive"] and [predictive("ppv", ratio, 1) for ratio in ci["lr_positive"]],
            "npv": ci["lr_negative"] and [predictive("npv", ratio, 1) for ratio in ci["lr_negative"][::-1]],
        },
    }
