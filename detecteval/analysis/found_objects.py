"""Which objects a model finds at the threshold, in an order that every model shares."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.calls import Calls
from detecteval.analysis.evidence import Evidence, shared_order
from detecteval.analysis.schema import ObjectChanges
from detecteval.binary.intervals import two_sided_p
from detecteval.data.arrays import Array, Flags, Floats, Indices, stacked_tables
from detecteval.data.columns import BOX_COLUMNS
from detecteval.kernels.loops import HIT

_LEAST_FALL = 0.2  # of one class's recall; a smaller one is no cause for alarm


class FoundObjects(NamedTuple):
    found: Flags
    cluster: Indices
    label: Indices

    @classmethod
    def of(cls, calls: Calls) -> "FoundObjects":
        matches = calls.matches
        order = shared_order(matches)
        cluster_of_image, _ = matches.images.clusters()
        return cls(calls.found[order], cluster_of_image[matches.object_image[order]], matches.object_label[order])

    def since(self, baseline: "FoundObjects") -> ObjectChanges:
        return {"gained": int((self.found & ~baseline.found).sum()), "lost": int((~self.found & baseline.found).sum())}

    def clear_falls(self, baseline: "FoundObjects", objects: Sequence[int], level: float) -> dict[int, float]:
        """The fall in recall, by label, where it is large and shown. `objects` has each class's number of them.

        The test is McNemar's on each cluster's net loss, with Bonferroni's correction.
        """
        loss = baseline.found.astype(int) - self.found
        falls = np.bincount(self.label, loss, len(objects)) / np.maximum(objects, 1)
        shown = {}
        for label in np.flatnonzero(falls >= _LEAST_FALL).tolist():
            own = self.label == label
            by_cluster = np.bincount(self.cluster[own], loss[own])
            p = two_sided_p(float(by_cluster.sum()), float(np.linalg.norm(by_cluster)))
            if p * np.count_nonzero(objects) < 1 - level:
                shown[label] = float(falls[label])
        return shown


def changed_objects(evidence: Evidence, models: Iterable[str], *, unscored: bool) -> dict[str, Array]:
    """A row for each model and object that only one of it and the baseline finds; those that it lost first."""
    objects = evidence.objects
    baseline = next(iter(evidence.models))
    found_before = evidence.found_by(baseline)
    image_names, class_names = np.array(evidence.images.titles(), object), np.array(evidence.classes, object)

    def scores(model: str) -> Floats:
        """Of the prediction that takes each object, also under the threshold; else NaN."""
        score = np.full(objects.label.size, np.nan)
        if not unscored:
            predicted = evidence.models[model]
            is_hit = predicted.verdict == HIT
            score[predicted.target[is_hit]] = predicted.score[is_hit]
        return score

    score_before = scores(baseline)
    tables = []
    for model in models:
        found = evidence.found_by(model)
        rows = np.flatnonzero(found != found_before)
        rows = rows[np.argsort(found[rows], kind="stable")]
        table = {
            "model": np.full(rows.size, model, object),
            "change": np.array(["lost", "gained"], object)[found[rows].astype(int)],
            "image": image_names[objects.image[rows]],
            "class": class_names[objects.label[rows]],
            "baseline_score": score_before[rows],
            "score": scores(model)[rows],
        }
        if objects.box is not None:
            table |= zip(BOX_COLUMNS, objects.box[rows].T, strict=True)
        tables.append(table)
    return stacked_tables(tables)
