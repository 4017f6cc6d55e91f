"""The one-vs-rest adapter: hands each class's units to the binary core. It owns no formula."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from detecteval.analysis.plan import Plan
from detecteval.analysis.units import Units
from detecteval.binary.confusion import Confusion
from detecteval.binary.record import Record, describe
from detecteval.binary.resampling import clusters_of_rarer_label, effective_sample_share, resampled_auc, variance_of
from detecteval.binary.sweep import Sweep
from detecteval.binary.uncertainty import Nesting
from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.problems import CodedWarning, InputError, counted, examples

RARE = 0.1  # the prevalence under which ROC curves flatter


class Judged(NamedTuple):
    record: Record
    backward: bool  # the AUC is under 0.5, and at least one positive has a score


def judge(units: Units, label: int, plan: Plan, called: Flags | None = None) -> Judged:
    """One class against the rest. `called` gives the positive calls where no threshold makes them."""
    sweep = units.sweep(label)
    unreachable: Record = {}
    counts: Confusion | None
    if called is not None:
        threshold, counts = None, Sweep.of(units.cases(label).positive, called.astype(float)).at(1)
    else:
        threshold, unreachable = _threshold(units, label, sweep, plan)
        counts = None if threshold is None else sweep.at(threshold)
    nesting = None
    if units.nested:
        cases, draws = units.cases(label), plan.draws(units.clusters)
        called = cases.scores >= (np.inf if threshold is None else threshold) if called is None else called
        clusters = clusters_of_rarer_label(cases)
        variance = variance_of(resampled_auc(cases, draws), clusters) if clusters > 1 else 0.0
        nesting = Nesting(effective_sample_share(cases, called, draws, plan.reporting.ci_level), variance, clusters)
    record = describe(counts, plan.reporting, sweep, threshold, nesting) | unreachable
    return Judged(record, sweep.auc is not None and sweep.auc < 0.5 and bool(sweep.tp[-1:].any()))


def _threshold(units: Units, label: int, sweep: Sweep, plan: Plan) -> tuple[float | None, Record]:
    if plan.thresholds is not None:
        return plan.thresholds.get(units.names[label]), {}
    if plan.rule is None:
        return plan.common_threshold, {}
    measured = units.finest_sweep(label) if plan.rule.measured_on_boxes else sweep
    threshold = plan.rule.choose(measured)
    if threshold is None and measured.positives:
        defined = plan.rule.bound is not None and (measured.negatives or plan.rule.name != "specificity")
        return None, {
            "unreachable": {"rule": str(plan.rule), "best": plan.rule.best_reachable(measured) if defined else None}
        }
    return threshold, {}


def doubts(judged: Mapping[str, Judged], plan: Plan, *, absent_is_odd: bool) -> list[CodedWarning]:
    """`absent_is_odd`: warn of a class without positives too. Detectors' class lists often have such."""
    records = {name: item.record for name, item in judged.items()}
    warnings = _threshold_doubts(records, plan)
    lone = [name for name, r in records.items() if r["auc"] is None and (r["positives"] or absent_is_odd)]
    if lone:
        message = (
            f"Only one label is present for {len(lone):,} of {len(records):,} ({examples(lone)}): with no negative or "
            f"no positive {plan.unit}s, the AUC and some statistics are undefined. Evaluate on data that has both."
        )
        warnings.append(warning_codes.ONE_LABEL.saying(message))
    if backward := [name for name, item in judged.items() if item.backward]:
        message = (
            f"The AUC is under 0.5, worse than chance, for {len(backward):,} of {len(records):,} "
            f"({examples(backward)}). A higher score always means positive, and nothing was flipped. "
            "Check the labels and the score's direction."
        )
        warnings.append(warning_codes.AUC_BELOW_CHANCE.saying(message))
    return warnings


def _threshold_doubts(records: Mapping[str, Record], plan: Plan) -> list[CodedWarning]:
    warnings = []
    if plan.rule is not None:
        message = (
            f"The threshold ({plan.rule}) was chosen on the same data that it is judged on, so it meets its aim by "
            "construction, and the statistics and intervals at it are optimistic. Choose on validation data, then "
            "apply that result to test data with --thresholds-from."
        )
        warnings.append(warning_codes.THRESHOLD_CHOSEN_HERE.saying(message))
    if missed := {name: record["unreachable"]["best"] for name, record in records.items() if "unreachable" in record}:
        shown = [name if best is None else f"{name}: at best {best:.3f}" for name, best in missed.items()]
        remedy = (
            "If low scores were cut off, save the predictions with them."
            if any(best is not None or records[name]["negatives"] for name, best in missed.items())
            else "The rule needs negatives, and there are none. Evaluate on data that has both labels."
        )
        message = (
            f"No threshold reaches {plan.rule} for {len(missed):,} of {len(records):,} ({examples(shown)}); their "
            f"threshold and all that depends on it are null. {remedy}"
        )
        warnings.append(warning_codes.TARGET_UNREACHABLE.saying(message))
    if plan.thresholds is not None:
        if not any(name in plan.thresholds for name in records):
            raise InputError(
                f"--thresholds-from has thresholds for {examples(list(plan.thresholds))}, but none for "
                f"{examples(list(records))}. Give a result with the same class or column names."
            )
        if lacking := [name for name, r in records.items() if r["threshold"] is None and r["positives"]]:
            message = (
                f"--thresholds-from has no threshold for {counted(len(lacking), 'name')} ({examples(lacking)}), so "
                "all that depends on one is null. Choose thresholds on data that has them."
            )
            warnings.append(warning_codes.THRESHOLD_MISSING.saying(message))
    return warnings


def rarity(records: Mapping[str, Record], unit: str) -> list[CodedWarning]:
    rare = {name: r for name, r in records.items() if r["auc"] is not None and r["prevalence"] < RARE}
    if not rare:
        return []
    name, record = max(
        rare.items(), key=lambda item: (item[1]["auc"] > 0.75, item[1]["auc"] - item[1]["average_precision"])
    )
    message = (
        f"Positives are rare (under {RARE:.0%} of {unit}s) for {len(rare):,} of {len(records):,}, so ROC and AUC can "
        f"look good while precision is poor. {name!r} has AUC {record['auc']:.3f} but average precision "
        f"{record['average_precision']:.3f}, where chance is the prevalence, {record['prevalence']:.3f}."
    )
    return [warning_codes.RARE_POSITIVES.saying(message)]
