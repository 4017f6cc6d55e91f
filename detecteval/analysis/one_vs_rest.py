"""The one-vs-rest adapter: hands each class's units to the binary core. It owns no formula."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import BinaryRecord, Unreachable
from detecteval.analysis.units import Units
from detecteval.binary.operating import Rule
from detecteval.binary.record import describe
from detecteval.binary.resampling import clusters_of_rarer_label, effective_sample_share, resampled_auc, variance_of
from detecteval.binary.reversal import is_reversed, p_of_reversal
from detecteval.binary.stored import chance_of_meeting, were_chosen_on
from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import Nesting
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell

RARE = 0.1  # the prevalence under which ROC curves flatter
_NEARLY_ALL = 0.9  # a prevalence
_FEW_NEGATIVES = 10
_GOOD_AUC = 0.75


class OneVsRest(NamedTuple):
    record: BinaryRecord
    p_reversed: float  # how often a score that knows nothing would have so low an AUC
    p_coincidence: float | None  # of a stored threshold being one of these scores; None unless it is one


def one_vs_rest(units: Units, label: int, plan: Plan, called: Flags | None = None) -> OneVsRest:
    """One class against the rest. `called` gives the positive calls where no threshold makes them."""
    sweep = units.sweep(label)
    if called is None:
        threshold, unreachable = _threshold(units, label, sweep, plan)
        counts = None if threshold is None else sweep.at(threshold)
    else:
        threshold = unreachable = None
        calls_as_scores = Sweep.of(units.cases(label).positive, called.astype(float))
        counts = calls_as_scores.at(1)
    nesting = _nesting(units, label, plan, threshold, called) if units.nested else None
    record = describe(counts, plan.reporting, sweep, threshold, nesting)
    if unreachable is not None:
        record["unreachable"] = unreachable
    p_coincidence = None
    if plan.thresholds is not None and threshold is not None:
        p_coincidence = chance_of_meeting(threshold, units.finest_sweep(label))
    return OneVsRest(record, p_of_reversal(sweep, nesting), p_coincidence)


def _threshold(units: Units, label: int, sweep: Sweep, plan: Plan) -> tuple[float | None, Unreachable | None]:
    if plan.thresholds is not None:
        return plan.thresholds.get(units.names[label]), None
    if plan.rule is None:
        return plan.common_threshold, None
    measured = units.finest_sweep(label) if plan.rule.measured_on_boxes else sweep
    threshold = plan.rule.choose(measured)
    if threshold is None and measured.positives:
        return None, _unreachable(plan.rule, measured)
    return threshold, None


def _unreachable(rule: Rule, sweep: Sweep) -> Unreachable:
    lacks_negatives = rule.name == "specificity" and not sweep.negatives
    best = None if rule.bound is None or lacks_negatives else rule.best_reachable(sweep)
    return {"rule": str(rule), "best": best}


def _nesting(units: Units, label: int, plan: Plan, threshold: float | None, called: Flags | None) -> Nesting:
    """Resamples the clusters that the units lie in."""
    cases = units.cases_to_resample(label) if called is None else units.cases(label)
    draws = plan.draws(units.clusters)
    if called is None:
        called = cases.scores >= (np.inf if threshold is None else threshold)
    clusters = clusters_of_rarer_label(cases)
    auc_variance = variance_of(resampled_auc(cases, draws), clusters) if clusters > 1 else 0.0
    shares = effective_sample_share(cases, called, draws, plan.reporting.ci_level)
    return Nesting(shares, auc_variance, clusters)


# Warnings and notes


def one_vs_rest_warnings(
    results: Mapping[str, OneVsRest], plan: Plan, *, expects_positives: bool
) -> list[CodedWarning]:
    """With `expects_positives`, a class without any is warned of too. Detectors' class lists often have such."""
    records = {name: result.record for name, result in results.items()}
    return [
        *_chosen_here_warnings(plan),
        *_stored_from_here_warnings(results, plan),
        *_unreachable_warnings(records, plan),
        *_missing_threshold_warnings(records, plan),
        *_one_label_warnings(records, plan.unit, expects_positives),
        *_below_chance_warnings(results),
    ]


def _chosen_here_warnings(plan: Plan) -> list[CodedWarning]:
    if plan.rule is None:
        return []
    message = (
        f"The threshold ({plan.rule}) was chosen on the same data that it is judged on, so it meets its aim by "
        "construction, and the statistics and intervals at it are optimistic. Choose on validation data, then "
        f"apply that result to test data with {spell('thresholds_from')}."
    )
    return [warning_codes.THRESHOLD_CHOSEN_HERE.saying(message)]


def _stored_from_here_warnings(results: Mapping[str, OneVsRest], plan: Plan) -> list[CodedWarning]:
    if plan.thresholds is None:
        return []
    applied = {name: result for name, result in results.items() if result.record["threshold"] is not None}
    records = {name: result.record for name, result in applied.items()}
    if not were_chosen_on(records, plan.thresholds, [result.p_coincidence for result in applied.values()]):
        return []
    message = (
        f"The thresholds of {spell('thresholds_from')} seem to have been chosen on the same data that they are now "
        "judged on, so the statistics and intervals at them are optimistic. Apply them to data that had no part in "
        "choosing them."
    )
    return [warning_codes.THRESHOLD_CHOSEN_HERE.saying(message)]


def _unreachable_warnings(records: Mapping[str, BinaryRecord], plan: Plan) -> list[CodedWarning]:
    best_of = {name: record["unreachable"]["best"] for name, record in records.items() if "unreachable" in record}
    if not best_of:
        return []
    shown = [name if best is None else f"{name}: at best {best:.3f}" for name, best in best_of.items()]
    if all(best is None and not records[name]["negatives"] for name, best in best_of.items()):
        remedy = "The rule needs negatives, and there are none. Evaluate on data that has both labels."
    else:
        remedy = "If low scores were cut off, save the predictions with them."
    message = (
        f"No threshold reaches {plan.rule} for {len(shown):,} of {len(records):,} ({examples(shown)}); their "
        f"threshold and all that depends on it are null. {remedy}"
    )
    return [warning_codes.TARGET_UNREACHABLE.saying(message)]


def _missing_threshold_warnings(records: Mapping[str, BinaryRecord], plan: Plan) -> list[CodedWarning]:
    """Thresholds that fit no name at all are refused."""
    if plan.thresholds is None:
        return []
    option = spell("thresholds_from")
    if not any(name in plan.thresholds for name in records):
        raise InputError(
            f"{option} has thresholds for {examples(list(plan.thresholds))}, but none for "
            f"{examples(list(records))}. Give a result with the same class or column names."
        )
    lacking = [name for name, record in records.items() if record["threshold"] is None and record["positives"]]
    if not lacking:
        return []
    message = (
        f"{option} has no threshold for {counted(len(lacking), 'name')} ({examples(lacking)}), so "
        "all that depends on one is null. Choose thresholds on data that has them."
    )
    return [warning_codes.THRESHOLD_MISSING.saying(message)]


def _one_label_warnings(records: Mapping[str, BinaryRecord], unit: str, expects_positives: bool) -> list[CodedWarning]:
    names = [
        name for name, record in records.items() if record["auc"] is None and (record["positives"] or expects_positives)
    ]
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
