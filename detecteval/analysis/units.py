"""Turning each class into labels and scores: of images, groups, objects or table rows."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from detecteval.analysis.boxes import box_sweep, judged_boxes
from detecteval.binary.resampling import Cases
from detecteval.binary.sweep import UNSCORED, Sweep
from detecteval.data.arrays import Array, Flags, Floats, Indices, Signs, first_of_each, stable_order, starts_of
from detecteval.detection.federated import listed_pairs
from detecteval.detection.matches import Matches
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import HIT

LEFT_OUT, NEGATIVE, POSITIVE = -1, 0, 1


class Units(ABC):
    """The units of every class. They are `nested` where several lie in one cluster and so are not independent."""

    names: tuple[str, ...]
    clusters: int
    nested: bool

    @abstractmethod
    def cases(self, label: int) -> Cases: ...

    def sweep(self, label: int) -> Sweep:
        return Sweep.of(*self.cases(label)[:2])

    @abstractmethod
    def finest_sweep(self, label: int) -> Sweep:
        """Of the boxes or rows, on which precision, recall and F1 choose a threshold."""


class _Scored(NamedTuple):
    state: Signs  # of every unit
    unit: Indices  # those that have a score and are not left out, highest first
    score: Floats


class DetectionUnits(Units):
    """`overlaps`, across classes and from the lowest IoU threshold up, is needed for the object unit alone."""

    def __init__(self, matches: Matches, unit: str, localized: bool, overlaps: Overlaps | None = None) -> None:
        self._matches, self._unit, self._localized, self._overlaps = matches, unit, localized, overlaps
        self.names = matches.classes
        self.cluster_of_image, self.clusters = matches.images.clusters()
        self.nested = unit == "object" or (unit == "image" and matches.images.groups is not None)
        order = stable_order(matches.object_label)
        counted = matches.counted()[order]
        self._holding = [
            np.split(matches.object_image[rows], starts_of(matches.object_label[rows], len(self.names))[1:-1])
            for rows in (order[~counted], order[counted])
        ]
        self._lacking = None
        if matches.protocol.federated:
            image, label = listed_pairs(matches.images, self.names, "absent")
            self._lacking = np.split(image[np.argsort(label)], starts_of(label, len(self.names))[1:-1])

    def sweep(self, label: int) -> Sweep:
        state, unit, score = self._scored(label)
        positives = int(np.count_nonzero(state > 0))
        return Sweep.of_ranked(state[unit] > 0, score, positives, state.size - int(np.count_nonzero(state)))

    def cases(self, label: int) -> Cases:
        state, unit, score = self._scored(label)
        scores = np.full(state.size, UNSCORED)
        scores[unit] = score
        cluster = np.arange(self.clusters) if self._unit == "group" else self.cluster_of_image
        cluster = cluster[self._matches.object_image] if self._unit == "object" else cluster
        judged = state != LEFT_OUT
        return Cases(state[judged] > 0, scores[judged], cluster[judged])

    def finest_sweep(self, label: int) -> Sweep:
        return box_sweep(*judged_boxes(self._matches, label), self.objects(label))

    def objects(self, label: int) -> int:
        return self._holding[1][label].size

    def _scored(self, label: int) -> _Scored:
        ranking = self._matches.ranking
        rows: slice | Indices = ranking.rows_of(label)
        if self._unit == "object":
            assert self._overlaps is not None
            pairs = slice(*np.searchsorted(self._overlaps.row, ranking.starts[label : label + 2]))
            rows, unit = self._overlaps.row[pairs], self._overlaps.object[pairs]
            state = np.where(self._matches.counted(), self._matches.object_label == label, LEFT_OUT).astype(np.int8)
            if self._lacking is not None:
                state[self._image_states(label)[self._matches.object_image] == LEFT_OUT] = LEFT_OUT
        else:
            unit, state = ranking.image[rows], self._image_states(label)
            if self._unit == "group":
                unit, state = self.cluster_of_image[unit], _group_states(state, self.cluster_of_image, self.clusters)
        states = state.take(unit)
        eligible = states != LEFT_OUT
        if self._localized:
            eligible &= (states == NEGATIVE) | (self._matches.verdict[rows] == HIT)
        if self._unit == "image" and not self._localized and self._lacking is None:
            top = (eligible & (ranking.rank[rows] == 0)).nonzero()[0]
        else:
            top = np.flatnonzero(eligible)[first_of_each(unit[eligible])]
        return _Scored(state, unit[top], ranking.score[rows][top])

    def _image_states(self, label: int) -> Signs:
        state = np.zeros(len(self._matches.images), np.int8)
        if self._lacking is not None:
            state[:] = LEFT_OUT
            state[self._lacking[label]] = NEGATIVE
        state[self._holding[0][label]] = LEFT_OUT
        state[self._holding[1][label]] = POSITIVE
        return state


def _group_states(state: Signs, group: Indices, groups: int) -> Signs:
    of_groups = np.zeros(groups, np.int8)
    for stronger in (LEFT_OUT, POSITIVE):
        of_groups[group[state == stronger]] = stronger
    return of_groups


class RowUnits(Units):
    """A classifier's table: per class or model, which rows are positive and their scores."""

    def __init__(self, columns: dict[str, tuple[Flags, Floats]], group: Indices | None, unit: str) -> None:
        self._columns, self._group, self._unit = list(columns.values()), group, unit
        self.names = tuple(columns)
        self.clusters = self._columns[0][0].size if group is None else int(group.max()) + 1
        self.nested = group is not None and unit == "row"

    def cases(self, label: int) -> Cases:
        positive, scores = self._columns[label]
        if self._group is None or self.nested:
            return Cases(positive, scores, np.arange(scores.size) if self._group is None else self._group)
        return Cases(self.any_row(positive), self._top(scores, UNSCORED), np.arange(self.clusters))

    def sweep(self, label: int) -> Sweep:
        return self.finest_sweep(label) if self._unit == "row" else super().sweep(label)

    def finest_sweep(self, label: int) -> Sweep:
        return Sweep.of(*self._columns[label])

    def are_shares(self, name: str) -> bool:
        scores = self._columns[self.names.index(name)][1]
        return bool(scores.min() >= 0 and scores.max() <= 1)

    def any_row(self, flags: Flags) -> Flags:
        """Per unit, whether any of its rows is flagged."""
        return flags if self._unit == "row" else self._top(flags, False)

    def _top(self, values: Array, lowest: float) -> Array:
        assert self._group is not None
        top = np.full(self.clusters, lowest, values.dtype)
        np.maximum.at(top, self._group, values)
        return top
