"""How the score columns of `classify` differ from the first, in AUC and in average precision."""

import math
from collections.abc import Sequence

import numpy as np

from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import BinaryRecord, Change
from detecteval.analysis.units import RowUnits
from detecteval.binary.areas import paired_delong_variance
from detecteval.binary.basis import Basis
from detecteval.binary.influence import on_areas
from detecteval.binary.resampling import label_bases, resampled_areas, variance_of
from detecteval.binary.verdicts import Gap, Tested, agreeing, judged, least_p
from detecteval.data.arrays import Floats

_BASELINE = 0  # the first score column
_SEEN_ENOUGH = 5  # times the variance that few cases could hide


def add_changes(units: RowUnits, plan: Plan, baseline: BinaryRecord, others: Sequence[BinaryRecord]) -> None:
    """The differences in AUC are one family, and those in average precision another."""
    level = plan.reporting.ci_level
    columns = list(enumerate(others, 1))
    of_auc = judged([_auc_difference(units, column, record, baseline, plan) for column, record in columns], level)
    if plan.reporting.auc_interval == "score":  # the others' intervals stay pROC's
        of_auc = [agreeing(change, level) for change in of_auc]
    of_precision = judged([_ap_difference(units, column, record, baseline, level) for column, record in columns], level)
    for record, auc, precision in zip(others, of_auc, of_precision, strict=True):
        record["versus_baseline"] = {
            **_with_reasons(auc, record, "auc"),
            "average_precision": _with_reasons(agreeing(precision, level), record, "average_precision"),
        }


def _with_reasons(change: Change, record: BinaryRecord, statistic: str) -> Change:
    undefined = {}
    if change["difference"] is None:
        undefined["difference"] = record["undefined"][statistic]
    elif change["ci"] is None:
        undefined["ci"] = "the difference has no spread to estimate"
    return {**change, "undefined": undefined}


def _ap_difference(units: RowUnits, column: int, record: BinaryRecord, baseline: BinaryRecord, level: float) -> Tested:
    """By the delta method: each row moves both models' average precision, and rows of one group move it together."""
    if record["average_precision"] is None or baseline["average_precision"] is None:
        return Tested(None, None, None, None)
    difference = record["average_precision"] - baseline["average_precision"]
    cases = units.cases(_BASELINE)
    basis, of_negatives = label_bases(cases)
    if basis.clusters < 2 or not of_negatives.clusters:
        return Tested(difference, None, None, None)
    by_cluster = np.bincount(cases.cluster, _influence(units, column) - _influence(units, _BASELINE))
    variance = float(by_cluster @ by_cluster) * basis.inflation + basis.unseen_variance
    gap = Gap(difference, math.sqrt(variance), freedom=basis.clusters - 1 if units.nested else None)
    return Tested(difference, gap.interval(level), max(gap.p, least_p(basis.clusters)), gap)


def _influence(units: RowUnits, column: int) -> Floats:
    cases = units.cases(column)
    _, on_average_precision = on_areas(units.sweep(column), cases.positive, cases.scores)
    return on_average_precision


def _auc_difference(units: RowUnits, column: int, record: BinaryRecord, baseline: BinaryRecord, plan: Plan) -> Tested:
    if record["auc"] is None or baseline["auc"] is None:  # both are, since they have the same labels
        return Tested(None, None, None, None)
    difference = record["auc"] - baseline["auc"]
    basis = Basis.least(*label_bases(units.cases(_BASELINE))).for_auc()
    variance = _variance_of_difference(units, column, plan, basis.clusters)
    if plan.reporting.auc_interval == "score":
        # It fades as more is seen, so that the usual comparison is DeLong's to the digit.
        variance += max(0.0, basis.unseen_variance - variance / _SEEN_ENOUGH)
    if not variance:
        return Tested(difference, None, _sign_test(difference, basis.clusters), None)
    gap = Gap(difference, math.sqrt(variance), freedom=max(1, basis.clusters - 1) if units.nested else None)
    p = max(gap.p, least_p(basis.clusters)) if plan.reporting.auc_interval == "score" else gap.p
    return Tested(difference, gap.interval(plan.reporting.ci_level), p if basis.clusters > 1 else None, gap)


def _sign_test(difference: float, units: int) -> float | None:
    """For a difference that is the same in all the `units`."""
    if not difference:
        return 1.0
    return least_p(units) if units > 1 else None


def _variance_of_difference(units: RowUnits, column: int, plan: Plan, of_rarer_label: int) -> float:
    """By DeLong's paired method or, for nested rows, by resampling both models alike."""
    if of_rarer_label < 2:
        return 0.0
    baseline = units.cases(_BASELINE)
    model = units.cases(column)
    if not units.nested:
        return paired_delong_variance(baseline.positive, baseline.scores, model.scores)
    (of_baseline, _), (of_model, _) = (
        resampled_areas(cases, plan.draws(units.clusters)) for cases in (baseline, model)
    )
    return variance_of(of_model - of_baseline, of_rarer_label)
