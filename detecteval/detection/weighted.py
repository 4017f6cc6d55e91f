"""AP and recall with each image or group repeated as often as a weight says."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, stable_order, starts_of
from detecteval.detection.interpolation import Interpolation
from detecteval.detection.matches import Matches
from detecteval.detection.scoring import judged_rows, recall_of
from detecteval.kernels import loops


class JudgedRows(NamedTuple):
    """One size range and cap of some matches. But for the last, the fields are the kernel's arguments."""

    starts: Integers
    within_cap: Flags
    counts: Flags
    paired: Indices
    outcome: Bytes
    cluster: Indices  # per row
    object_starts: Integers
    object_cluster: Indices
    rule: Interpolation

    @classmethod
    def of(cls, matches: Matches, size: int, cap: int | None) -> "JudgedRows":
        cluster_of_image, _ = matches.images.clusters()
        counted = np.flatnonzero(matches.counted(size))
        label = matches.object_label[counted]
        return cls(
            matches.ranking.starts,
            *judged_rows(matches, size, cap),
            matches.paired,
            matches.outcome[size],
            cluster_of_image[matches.ranking.image],
            starts_of(label, len(matches.classes)),
            cluster_of_image[matches.object_image[counted[stable_order(label)]]],
            matches.protocol.interpolation,
        )

    def accumulate(self, weights: Bytes) -> tuple[Floats, Floats]:
        """AP and recall by [class, IoU threshold, resample]. `weights` are by [cluster, resample]."""
        rule = self.rule
        sampling = rule.steps, rule.slack, rule.linear, rule.epsilon
        total, highest, found, called, objects = loops.resample(*self[:-1], weights, *sampling)
        recall = recall_of(found, objects)
        average_precision = rule.average_precision(total, highest, found, called, recall)
        return np.where(objects[:, None], average_precision, np.nan), recall

    def of_class(self, label: int, levels: list[int]) -> "JudgedRows":
        """A copy of one class, at these IoU thresholds."""
        first, last = self.starts[label : label + 2].tolist()
        pairs = slice(*np.searchsorted(self.paired, [first, last]))
        objects = self.object_cluster[slice(*self.object_starts[label : label + 2])]
        return JudgedRows(
            np.array([0, last - first], np.int64),
            self.within_cap[first:last].copy(),
            self.counts[first:last].copy(),
            self.paired[pairs] - np.int32(first),
            self.outcome[pairs].take(levels, axis=1),
            self.cluster[first:last].copy(),
            np.array([0, objects.size], np.int64),
            objects.copy(),
            self.rule,
        )

    def dealt_with(self, other: "JudgedRows") -> "JudgedRows":
        """The rows of two single classes in one ranking: the best of each, then the second best, and so on."""
        rank = np.concatenate([np.arange(self.cluster.size), np.arange(other.cluster.size)])
        order = stable_order(rank)
        paired = np.argsort(order).astype(np.int32)[np.concatenate([self.paired, other.paired + self.cluster.size])]
        by_row = np.argsort(paired)
        return JudgedRows(
            self.starts + other.starts,
            np.concatenate([self.within_cap, other.within_cap])[order],
            np.concatenate([self.counts, other.counts])[order],
            paired[by_row],
            np.concatenate([self.outcome, other.outcome])[by_row],
            np.concatenate([self.cluster, other.cluster])[order],
            self.object_starts + other.object_starts,
            np.concatenate([self.object_cluster, other.object_cluster]),
            self.rule,
        )
