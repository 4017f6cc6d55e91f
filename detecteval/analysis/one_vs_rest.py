"""The one-vs-rest adapter: hands each class's units to the binary core. It owns no formula."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import BinaryRecord
from detecteval.analysis.threshold_warnings import threshold_warnings
from detecteval.analysis.thresholds import Choice, own_threshold
from detecteval.analysis.units import Units
from detecteval.binary.record import describe
from detecteval.binary.resampling import counts_by_cluster, label_bases, resampled_areas, variance_of
from detecteval.binary.reversal import is_reversed, p_of_reversal
from detecteval.binary.stored import chance_of_meeting
from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import Nesting
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, examples
from detecteval.data.spelling import spell

RARE = 0.1  # the prevalence under which ROC curves flatter
_NEARLY_ALL = 0.9  # a prevalence
_FEW_NEGATIVES = 10
_GOOD_AUC = 0.75


class OneVsRest(NamedTuple):
    record: BinaryRecord
    p_reversed: float  # how often a score that knows nothing would have so low an AUC
    p_coincidence: float | None  # of a stored threshold being one of these scores; None unless it is one


def one_vs_rest(
    units: Units, label: int, plan: Plan, called: Flags | None = None, shared: Choice | None = None
) -> OneVsRest:
    """One class against the rest. `called` gives the positive calls where no threshold makes them."""
    sweep = units.sweep(label)
    if called is None:
        threshold, unreachable = shared or own_threshold(units, label, sweep, plan)
        counts = None if threshold is None else sweep.at(threshold)
    else:
        threshold = unreachable = None
        calls_as_scores = Sweep.of(units.cases(label).positive, called.astype(float))
        counts = calls_as_scores.at(1)
    nesting = _nesting(units, label, plan, threshold, called) if units.nested else None
    if plan.unscored:
        return OneVsRest(describe(counts, plan.reporting, nesting=nesting), p_reversed=1.0, p_coincidence=None)
    record = describe(counts, plan.reporting, sweep, threshold, nesting)
    if unreachable is not None and sweep.positives:
        record["unreachable"] = unreachable
    p_coincidence = None
    if plan.thresholds is not None and threshold is not None:
        p_coincidence = chance_of_meeting(threshold, units.finest_sweep(label))
    return OneVsRest(record, p_of_reversal(sweep, nesting), p_coincidence)


def _nesting(units: Units, label: int, plan: Plan, threshold: float | None, called: Flags | None) -> Nesting:
    """What the clusters that the units lie in do to the intervals."""
    from detecteval.binary.clustered import effective_shares

    cases = units.cases_to_resample(label) if called is None else units.cases(label)
    if called is None:
        called = cases.scores >= (np.inf if threshold is None else threshold)
    shares = effective_shares(counts_by_cluster(cases, called, units.clusters), plan.reporting.ci_level)
    positives, negatives = label_bases(cases)
    rarer_label = positives.least(negatives)
    if plan.unscored or not rarer_label.clusters:
        return Nesting(shares, 0.0, 0.0, positives, rarer_label)
    auc, average_precision = resampled_areas(cases, plan.draws(units.clusters))
    variances = variance_of(auc, rarer_label.clusters), variance_of(average_precision, positives.clusters)
    return Nesting(shares, *variances, positives, rarer_label)


# Warnings and notes


def one_vs_rest_warnings(
    results: Mapping[str, OneVsRest], plan: Plan, *, expects_positives: bool
) -> list[CodedWarning]:
    """With `expects_positives`, a class without any is warned of too. Detectors' class lists often have such."""
    records = {name: result.record for name, result in results.items()}
    return [
        *threshold_warnings(records, {name: result.p_coincidence for name, result in results.items()}, plan),
        *_one_label_warnings(records, plan.unit, expects_positives),
        *_below_chance_warnings(results),
    ]


def _one_label_warnings(records: Mapping[str, BinaryRecord], unit: str, expects_positives: bool) -> list[CodedWarning]:
    lacking = {name: record for name, record in records.items() if not (record["positives"] and record["negatives"])}
    names = [name for name, record in lacking.items() if record["positives"] or expects_positives]
    if not names:
        return []
    message = (
        f"Only one label is present for {len(names):,} of {len(records):,} ({examples(names)}): with no negative or "
        f"no positive {unit}s, the AUC and some statistics are undefined. Evaluate on data that has both."
    )
    return [warning_codes.ONE_LABEL.saying(message)]


def _below_chance_warnings(results: Mapping[str, OneVsRest]) -> list[CodedWarning]:
    tested = {name: result for name, result in results.items() if result.record["auc"] is not None}
    names = [
        name for name, result in tested.items() if is_reversed(result.record["auc"], result.p_reversed, len(tested))
    ]
    if not names:
        return []
    message = (
        f"The AUC is under 0.5, worse than chance, for {len(names):,} of {len(results):,} "
        f"({examples(names)}). A higher score always means positive, and nothing was flipped. "
        "Check the labels and the score's direction."
    )
    return [warning_codes.AUC_BELOW_CHANCE.saying(message)]


def few_negatives_notes(records: Mapping[str, BinaryRecord], unit: str) -> list[CodedWarning]:
    """For a detector's images or groups."""
    names = [
        name
        for name, record in records.items()
        if record["negatives"] < _FEW_NEGATIVES <= record["positives"] and (record["prevalence"] or 0) >= _NEARLY_ALL
    ]
    if not names or unit == "object":
        return []
    remedy = f"Add {unit}s without the class"
    if sum(record["positives"] > 0 for record in records.values()) > 1:
        remedy += f", or give {spell('unit', 'object')}, which takes the other classes' objects as the negatives"
    message = (
        f"Nearly every {unit} holds {examples(names)}, so specificity and AUC rest on under {_FEW_NEGATIVES} "
        f"negative {unit}s and say little. {remedy}."
    )
    return [warning_codes.FEW_NEGATIVES.saying(message)]


def rare_positives_warnings(records: Mapping[str, Mapping[str, Any]], unit: str) -> list[CodedWarning]:
    """The example is the class that its AUC flatters most, and if possible one whose AUC looks good."""
    rare = [name for name, record in records.items() if record["auc"] is not None and record["prevalence"] < RARE]
    if not rare:
        return []
    looking_good = [name for name in rare if records[name]["auc"] > _GOOD_AUC]
    name = max(looking_good or rare, key=lambda name: records[name]["auc"] - records[name]["average_precision"])
    example = records[name]
    message = (
        f"Positives are rare (under {RARE:.0%} of {unit}s) for {len(rare):,} of {len(records):,}, so ROC and AUC can "
        f"look good while precision is poor. {name!r} has AUC {example['auc']:.3f} but average precision "
        f"{example['average_precision']:.3f}, where chance is the prevalence, {example['prevalence']:.3f}."
    )
    return [warning_codes.RARE_POSITIVES.saying(message)]
