"""Turning each class into labels and scores: of images, groups, objects or table rows."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import NamedTuple

import numpy as np

from detecteval.analysis.boxes import box_sweep, judged_boxes
from detecteval.binary.resampling import Cases, Population
from detecteval.binary.sweep import UNSCORED, Sweep
from detecteval.data.arrays import Array, Flags, Floats, Indices, Signs, first_of_each, stable_order, starts_of
from detecteval.detection.federated import listed_pairs
from detecteval.detection.matches import Matches
from detecteval.detection.similarity import Overlaps
from detecteval.kernels.loops import HIT

# The state of a unit for one class.
LEFT_OUT = -1
NEGATIVE = 0
POSITIVE = 1


class Units(ABC):
    """The units of every class. They are `nested` where several lie in one cluster and so are not independent."""

    names: tuple[str, ...]
    clusters: int
    nested: bool

    @abstractmethod
    def cases(self, label: int) -> Cases: ...

    def cases_to_resample(self, label: int) -> Cases:
        """The same cases, in whatever form is resampled fastest."""
        return self.cases(label)

    def sweep(self, label: int) -> Sweep:
        cases = self.cases(label)
        return Sweep.of(cases.positive, cases.scores)

    @abstractmethod
    def finest_sweep(self, label: int) -> Sweep:
        """Of the boxes or rows, on which precision, recall and F1 choose a threshold."""

    def places(self, per: str) -> int:
        """How many images, or groups, there are to divide false alarms by."""
        return self.clusters


class _Scored(NamedTuple):
    state: Signs  # of every unit
    unit: Indices  # those that have a score and are not left out, highest first
    score: Floats


class DetectionUnits(Units):
    """Images, groups or objects, each scored by its most confident prediction of the class.

    `overlaps`, across classes and from the lowest IoU threshold up, is needed for the object unit alone.
    """

    def __init__(self, matches: Matches, unit: str, localized: bool, overlaps: Overlaps | None = None) -> None:
        self._matches = matches
        self._unit = unit
        self._localized = localized
        self._overlaps = overlaps
        self.names = matches.classes
        self.cluster_of_image, self.clusters = matches.images.clusters()
        self.nested = unit == "object" or (unit == "image" and matches.images.groups is not None)

        # By [whether the object counts, class]: the image of each object.
        by_class = stable_order(matches.object_label)
        counted = matches.counted()[by_class]
        self._holding = [
            self._split_by_class(matches.object_image[objects], matches.object_label[objects])
            for objects in (by_class[~counted], by_class[counted])
        ]
        # By class: the images that are verified to lack it. None where all others do.
        self._lacking = None
        if matches.protocol.federated:
            image, label = listed_pairs(matches.images, self.names, "absent")
            self._lacking = self._split_by_class(image[np.argsort(label)], label)

    def sweep(self, label: int) -> Sweep:
        state, unit, score = self._scored(label)
        positives = int(np.count_nonzero(state == POSITIVE))
        negatives = state.size - int(np.count_nonzero(state))
        return Sweep.of_ranked(state[unit] == POSITIVE, score, positives, negatives)

    def cases(self, label: int) -> Cases:
        state, unit, score = self._scored(label)
        scores = np.full(state.size, UNSCORED)
        scores[unit] = score
        judged = state != LEFT_OUT
        return Cases(state[judged] == POSITIVE, scores[judged], self._cluster_of_unit()[judged])

    def cases_to_resample(self, label: int) -> Cases:
        """Nearly all objects are of other classes and have no score for this one, so they are only counted."""
        if self._unit != "object" or self._lacking is not None:
            return self.cases(label)
        state, unit, score = self._scored(label)
        listed = np.union1d(np.flatnonzero(state == POSITIVE), unit)
        scores = np.full(listed.size, UNSCORED)
        scores[np.searchsorted(listed, unit)] = score
        cluster = self.cluster_of_image[self._matches.object_image[listed]]
        return Cases(state[listed] == POSITIVE, scores, cluster, self._counted_objects)

    @cached_property
    def _counted_objects(self) -> Population:
        cluster = self._cluster_of_unit()[self._matches.counted()]
        return Population(np.bincount(cluster, minlength=self.clusters))

    def finest_sweep(self, label: int) -> Sweep:
        hit, score = judged_boxes(self._matches, label)
        return box_sweep(hit, score, self.objects(label))

    def places(self, per: str) -> int:
        return self.clusters if per == "group" else len(self._matches.images)

    def states_by_image(self, label: int) -> Signs:
        """Of each image or, where the unit is the group, of each image's group."""
        if self._unit == "group":
            return self._group_states(label)[self.cluster_of_image]
        return self._image_states(label)

    def states_by_row(self) -> Signs:
        """Of the image or group that each prediction may score. LEFT_OUT where it may score none."""
        ranking = self._matches.ranking
        states = np.full(len(ranking), LEFT_OUT, np.int8)
        if self._unit != "object":
            for label in range(len(self.names)):
                rows = ranking.rows_of(label)
                state = self.states_by_image(label).take(ranking.image[rows])
                states[rows] = np.where(self._may_score(rows, state), state, LEFT_OUT)
        return states

    def objects(self, label: int) -> int:
        _, of_counted = self._holding
        return of_counted[label].size

    def _split_by_class(self, images: Indices, labels: Indices) -> list[Indices]:
        """`images` are sorted by class."""
        return np.split(images, starts_of(labels, len(self.names))[1:-1])

    def _cluster_of_unit(self) -> Array:
        if self._unit == "group":
            return np.arange(self.clusters)
        if self._unit == "object":
            return self.cluster_of_image[self._matches.object_image]
        return self.cluster_of_image

    def _scored(self, label: int) -> _Scored:
        ranking = self._matches.ranking
        state = self._states(label)
        rows, unit = self._predictions_on_units(label)
        eligible = self._may_score(rows, state.take(unit))
        has_copies = self._matches.protocol.shares_hits
        if self._unit == "image" and not self._localized and self._lacking is None and not has_copies:
            best = (eligible & (ranking.rank[rows] == 0)).nonzero()[0]  # the ranking knows each image's best
        else:
            best = np.flatnonzero(eligible)[first_of_each(unit[eligible])]
        return _Scored(state, unit[best], ranking.score[rows][best])

    def _may_score(self, rows: slice | Indices, state_of_row: Signs) -> Flags:
        eligible: Flags = state_of_row != LEFT_OUT
        if self._localized:
            eligible &= (state_of_row == NEGATIVE) | (self._matches.verdict[rows] == HIT)
        return eligible

    def _predictions_on_units(self, label: int) -> tuple[slice | Indices, Indices]:
        """The class's rows, best first, and the unit that each lies on. One row may lie on several objects."""
        ranking = self._matches.ranking
        if self._unit == "object":
            assert self._overlaps is not None
            first, last = np.searchsorted(self._overlaps.row, ranking.starts[label : label + 2])
            return self._overlaps.row[first:last], self._overlaps.object[first:last]
        rows = ranking.rows_of(label)
        image = ranking.image[rows]
        if self._unit == "group":
            return rows, self.cluster_of_image[image]
        return rows, image

    def _states(self, label: int) -> Signs:
        if self._unit == "object":
            return self._object_states(label)
        if self._unit == "group":
            return self._group_states(label)
        return self._image_states(label)

    def _image_states(self, label: int) -> Signs:
        of_ignored, of_counted = self._holding
        state = np.zeros(len(self._matches.images), np.int8)
        if self._lacking is not None:
            state[:] = LEFT_OUT
            state[self._lacking[label]] = NEGATIVE
        state[of_ignored[label]] = LEFT_OUT
        state[of_counted[label]] = POSITIVE
        return state

    def _group_states(self, label: int) -> Signs:
        """A group is positive if any of its images is, and negative if all are."""
        of_images = self._image_states(label)
        state = np.zeros(self.clusters, np.int8)
        state[self.cluster_of_image[of_images == LEFT_OUT]] = LEFT_OUT
        state[self.cluster_of_image[of_images == POSITIVE]] = POSITIVE
        return state

    def _object_states(self, label: int) -> Signs:
        matches = self._matches
        state: Signs = (matches.object_label == label).astype(np.int8)
        state[~matches.counted()] = LEFT_OUT
        if self._lacking is not None:
            state_of_image = self._image_states(label)[matches.object_image]
            state[state_of_image == LEFT_OUT] = LEFT_OUT
        return state


class RowUnits(Units):
    """A classifier's table: per class or model, which rows are positive and their scores."""

    def __init__(self, columns: dict[str, tuple[Flags, Floats]], group: Indices | None, unit: str) -> None:
        self._columns = list(columns.values())
        self._group = group
        self._unit = unit
        self.names = tuple(columns)
        positive, _ = self._columns[0]
        self.clusters = positive.size if group is None else int(group.max()) + 1
        self.nested = group is not None and unit == "row"

    def as_given(self) -> tuple[dict[str, tuple[Flags, Floats]], Indices | None, str]:
        return dict(zip(self.names, self._columns, strict=True)), self._group, self._unit

    def cases(self, label: int) -> Cases:
        positive, scores = self._columns[label]
        if self._group is None:
            return Cases(positive, scores, np.arange(scores.size))
        if self.nested:
            return Cases(positive, scores, self._group)
        return Cases(self.any_row(positive), self._highest_in_groups(scores, UNSCORED), np.arange(self.clusters))

    def sweep(self, label: int) -> Sweep:
        return self.finest_sweep(label) if self._unit == "row" else super().sweep(label)

    def finest_sweep(self, label: int) -> Sweep:
        positive, scores = self._columns[label]
        return Sweep.of(positive, scores)

    def are_shares(self, name: str) -> bool:
        """Whether all the column's scores are between 0 and 1."""
        _, scores = self._columns[self.names.index(name)]
        return bool(scores.min() >= 0 and scores.max() <= 1)

    def is_two_valued(self, name: str) -> bool:
        """Whether the column's scores are just two values, over and over."""
        _, scores = self._columns[self.names.index(name)]
        at_one_end = (scores == scores.min()) != (scores == scores.max())
        return scores.size > 2 and bool(at_one_end.all())

    def top_columns(self, sign: int = 1) -> Indices:
        """Per row, the column with the highest score, the first of equals. With a `sign` of -1, the lowest."""
        rows, _ = self._columns[0]
        top = np.zeros(rows.size, np.int32)
        highest = np.full(rows.size, -np.inf)
        for column, (_, scores) in enumerate(self._columns):  # one by one, since a matrix would be a second copy
            signed = sign * scores
            top[signed > highest] = column
            np.maximum(highest, signed, out=highest)
        return top

    def any_row(self, flags: Flags) -> Flags:
        """Per unit, whether any of its rows is flagged."""
        return flags if self._unit == "row" else self._highest_in_groups(flags, False)

    def _highest_in_groups(self, values: Array, lowest: float) -> Array:
        assert self._group is not None
        highest = np.full(self.clusters, lowest, values.dtype)
        np.maximum.at(highest, self._group, values)
        return highest
