"""One model's metric, resampled: all that a comparison needs of it."""

import dataclasses
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.at_threshold import BoxRecords
from detecteval.analysis.bootstrap import Resampled, object_bases
from detecteval.analysis.boxes import BOX_STATISTICS
from detecteval.analysis.calls import Calls
from detecteval.analysis.froc import CPM, CPM_RULES, FrocRules
from detecteval.analysis.froc_intervals import FrocCases
from detecteval.analysis.metrics import FROC, MACRO_AUC, OF_UNITS, Metric
from detecteval.analysis.plan import Plan
from detecteval.analysis.schema import EvaluateDocument
from detecteval.analysis.units import DetectionUnits
from detecteval.analysis.weighable import Auc, ClassMeasure, Ratio, Weighable
from detecteval.binary.basis import Basis
from detecteval.binary.confusion import FRACTIONS
from detecteval.binary.resampling import counts_by_cluster, label_bases, resampled_areas
from detecteval.data.arrays import Array, Floats
from detecteval.detection.scoring import pass_of
from detecteval.detection.weighted import JudgedRows

FEWEST_FOR_RESAMPLING = 20  # images or groups; on fewer, differences get the exact test


class Measured(NamedTuple):
    """Its rows are the classes and, for a metric that pools them, one more."""

    resampled: Resampled
    overall: list[int]  # the rows whose mean is the model's value
    clusters: int  # the images or groups that this rests on
    weighable: Mapping[int, Weighable]  # at least for the rows that rest on few


class _Row(NamedTuple):
    resamples: Floats
    basis: Basis
    weighable: Weighable | None


class Measurer:
    def __init__(self, document: EvaluateDocument, calls: Calls, units: DetectionUnits, plan: Plan) -> None:
        self._document = document
        self._records: list[Mapping[str, Any]] = list(document["classes"].values())
        self._calls = calls
        self._matches = calls.matches
        self._units = units
        self._plan = plan
        self._boxes = BoxRecords(calls, units, plan)
        self._draws = plan.draws(units.clusters)

    def of_summary(self, key: str, resampled: Resampled) -> Measured:
        matches = self._matches
        measure = matches.protocol.measures()[key]
        levels = matches.protocol.levels(measure.iou)
        rare = [row for row, basis in enumerate(resampled.bases) if 0 < basis.clusters < FEWEST_FOR_RESAMPLING]
        weighable = {}
        if rare and levels:
            rows = JudgedRows.of(matches, *pass_of(matches, measure))
            weighable = {row: ClassMeasure(rows.of_class(row, levels), measure.recall) for row in rare}
        _, of_all = object_bases(matches, measure)
        return Measured(resampled, list(range(len(self._records))), of_all.clusters, weighable)

    def of_other(self, metric: Metric) -> Measured:
        if metric.name == MACRO_AUC:
            return self._macro(metric, self._auc)
        if metric.name in OF_UNITS:
            return self._macro(metric, lambda label: self._of_units(metric.name, label))
        labels = [*range(len(self._records)), None]
        estimates = [*map(metric.class_value, self._records), metric.value(self._document)]
        if metric.name in (FROC, CPM):
            rules = CPM_RULES if metric.name == CPM else self._plan.froc
            return _pooling(estimates, self._frocs(labels, rules), is_biased=True)
        return _pooling(estimates, [self._of_boxes(metric, label) for label in labels])

    def pooled_only(self, metric: Metric) -> Measured:
        """For a number of the boxes."""
        return _pooling([metric.value(self._document)], [self._of_boxes(metric, None)])

    def _macro(self, metric: Metric, row_of: Callable[[int], _Row]) -> Measured:
        rows = [row_of(label) for label in range(len(self._records))]
        averaged = [label for label, record in enumerate(self._records) if record["one_vs_rest"]["positives"]]
        of_classes = [rows[label].basis.clusters for label in averaged]
        with_objects = object_bases(self._matches)[1].clusters
        clusters = max([min(sum(of_classes), with_objects), *of_classes])  # the classes may share their images
        return _measured(map(metric.class_value, self._records), rows, averaged, clusters, self._draws.resamples)

    def _auc(self, label: int) -> _Row:
        cases = self._units.cases_to_resample(label)
        basis = Basis.least(*label_bases(cases)).for_auc()
        auc, _ = resampled_areas(cases, self._draws)
        return _Row(auc, basis, Auc(self._units.cases(label)) if basis.clusters < FEWEST_FOR_RESAMPLING else None)

    def _of_units(self, name: str, label: int) -> _Row:
        cases = self._units.cases_to_resample(label)
        counts = counts_by_cluster(cases, cases.scores >= self._calls.thresholds[label], self._units.clusters)
        successes, trials = FRACTIONS[name](*counts)
        return self._ratio(successes, trials, trials)

    def _of_boxes(self, metric: Metric, label: int | None) -> _Row:
        boxes = self._boxes
        per_image = self._calls.per_image(label)
        if metric.is_share:
            counts = boxes.by_cluster(per_image)
            successes, trials = FRACTIONS[BOX_STATISTICS[metric.name]](*counts)
            return self._ratio(successes, trials, counts.positives if metric.name == "f1" else trials)
        rates = boxes.alarm_rates(per_image, None) | boxes.count_rates(per_image)
        events, exposure = map(boxes.summed, rates[metric.overall[-1]])
        return self._ratio(events, exposure, exposure)

    def _ratio(self, above: Array, below: Array, cases: Array) -> _Row:
        """Precision rests on a model's own calls, so the other model may make any row a rare one."""
        ratio = Ratio.of(above, below)
        return _Row(ratio.under(self._draws.weights), Basis.of(cases), ratio)

    def _frocs(self, labels: Sequence[int | None], rules: FrocRules) -> list[_Row]:
        cases = FrocCases(self._matches, self._units, dataclasses.replace(self._plan, froc=rules))
        rows = []
        for label in labels:
            basis = cases.basis(label)
            whole = cases.whole(label) if basis.clusters < FEWEST_FOR_RESAMPLING else None
            rows.append(_Row(cases.resampled(label).mean(axis=0), basis, whole))
        return rows


def _pooling(estimates: Iterable[float | None], rows: Sequence[_Row], *, is_biased: bool = False) -> Measured:
    """The last row pools the classes."""
    pooled = rows[-1]
    measured = _measured(estimates, rows, [len(rows) - 1], pooled.basis.clusters, pooled.resamples.size)
    return measured._replace(resampled=measured.resampled._replace(is_biased=is_biased))


def _measured(
    estimates: Iterable[float | None], rows: Sequence[_Row], overall: list[int], clusters: int, resamples: int
) -> Measured:
    table = np.reshape([row.resamples for row in rows], (-1, resamples))
    resampled = Resampled(np.array(list(estimates), float), table, [row.basis for row in rows], is_biased=False)
    weighable = {index: row.weighable for index, row in enumerate(rows) if row.weighable is not None}
    return Measured(resampled, overall, clusters, weighable)
