"""Each class's threshold: given, stored, or chosen by a rule for the class alone or for all together."""

from typing import NamedTuple

import numpy as np

from detecteval.analysis.froc import pooled_sweep
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import Unreachable
from detecteval.analysis.units import DetectionUnits, Units
from detecteval.binary.operating import Rule
from detecteval.binary.stored import shared_among
from detecteval.binary.sweep import Sweep
from detecteval.detection.matches import Matches


class Choice(NamedTuple):
    threshold: float | None
    unreachable: Unreachable | None = None


def own_threshold(units: Units, label: int, sweep: Sweep, plan: Plan) -> Choice:
    """`sweep` is that of the class's units."""
    if plan.thresholds is not None:
        return Choice(plan.thresholds.get(units.names[label], shared_among(plan.thresholds)))
    if plan.rule is None:
        return Choice(plan.common_threshold)
    measured = units.finest_sweep(label) if plan.rule.measured_on_boxes else sweep
    return _chosen(plan.rule, measured, units.places(plan.froc.per))


def shared_threshold(matches: Matches, units: DetectionUnits, plan: Plan) -> Choice | None:
    """None unless the plan asks for one."""
    if plan.rule is None or not plan.shared_threshold:
        return None
    if plan.rule.measured_on_boxes:
        pooled = pooled_sweep(matches)
    else:  # a class that is only listed would add nothing but true negatives
        occurring = np.flatnonzero(matches.objects() + matches.predictions()).tolist()
        pooled = Sweep.pooled([units.sweep(label) for label in occurring])
    return _chosen(plan.rule, pooled, units.places(plan.froc.per))


def _chosen(rule: Rule, sweep: Sweep, places: int) -> Choice:
    threshold = rule.choose(sweep, places)
    if threshold is not None or not sweep.positives:
        return Choice(threshold)
    return Choice(None, {"rule": str(rule), "best": rule.best_reachable(sweep, places)})
