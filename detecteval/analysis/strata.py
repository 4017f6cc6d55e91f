"""Recall at the threshold, for each value of an attribute of the objects."""

from collections.abc import Iterable

import numpy as np

from detecteval.analysis.calls import Calls
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import Recall, Stratum
from detecteval.binary.clustered import effective_share
from detecteval.binary.intervals import PROPORTION_METHODS
from detecteval.data.arrays import Indices, Integers, stable_order, starts_of
from detecteval.data.attributes import in_order, refuse_too_many
from detecteval.options.strata import StrataColumn


def describe_strata(calls: Calls, cluster_of_image: Indices, plan: Plan) -> dict[str, dict[str, Stratum]]:
    matches = calls.matches
    assert matches.object_strata is not None
    counter = _Counter(calls, cluster_of_image, plan)
    counted = np.flatnonzero(matches.counted())
    strata = {}
    for column, value_of_object in zip(plan.strata, matches.object_strata[counted].T, strict=True):
        values = _values_of(column, value_of_object.tolist())
        strata[column.name] = {value: counter.stratum(counted[value_of_object == value]) for value in values}
    return strata


def _values_of(column: StrataColumn, given: Iterable[str]) -> list[str]:
    """Every range between the edges, also an empty one; and then whatever else occurs."""
    ranges = column.ranges()
    others = set(given) - set(ranges)
    refuse_too_many(others, f"The attribute {column.name!r}", "For ranges of a number, give edges.")  # across batches
    return [*ranges, *in_order(others)]


class _Counter:
    def __init__(self, calls: Calls, cluster_of_image: Indices, plan: Plan) -> None:
        self._calls = calls
        self._reporting = plan.reporting
        self._cluster = cluster_of_image[calls.matches.object_image]
        self._labels = np.flatnonzero(calls.matches.objects()).tolist()

    def stratum(self, objects: Integers) -> Stratum:
        matches = self._calls.matches
        has_threshold = self._calls.has_threshold
        label_of_object = matches.object_label[objects]
        starts = starts_of(label_of_object, len(matches.classes))
        of_class = np.split(objects[stable_order(label_of_object)], starts[1:-1])
        classes = {
            matches.classes[label]: self._recall(of_class[label], is_judged=bool(has_threshold[label]))
            for label in self._labels
        }
        return {**self._recall(objects, is_judged=bool(has_threshold.any())), "classes": classes}

    def _recall(self, objects: Integers, *, is_judged: bool) -> Recall:
        is_found = self._calls.found[objects]
        found = int(is_found.sum()) if is_judged else None
        if found is None or not objects.size:
            return {"objects": objects.size, "found": found, "recall": None, "ci": {"recall": None}}
        _, cluster = np.unique(self._cluster[objects], return_inverse=True)
        level = self._reporting.ci_level
        share = effective_share(np.bincount(cluster, is_found), np.bincount(cluster), level)
        method = PROPORTION_METHODS[self._reporting.interval]
        interval = method(found * share, objects.size * share, level) if share else None
        return {"objects": objects.size, "found": found, "recall": found / objects.size, "ci": {"recall": interval}}
