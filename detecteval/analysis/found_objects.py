"""Which objects a model finds at the threshold, in an order that every model shares."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.calls import Calls
from detecteval.analysis.matched import Matched
from detecteval.analysis.schema import ObjectChanges
from detecteval.binary.intervals import two_sided_p
from detecteval.data.arrays import Array, Flags, Floats, Indices, stable_order

_SIDES = ("x", "y", "w", "h")
_LEAST_FALL = 0.2  # of one class's recall; a smaller one is no cause for alarm


class FoundObjects(NamedTuple):
    found: Flags
    score: Floats  # of the prediction that takes it, also under the threshold; else NaN
    image: Indices
    cluster: Indices
    label: Indices
    box: Floats | None  # where the boxes were kept

    @classmethod
    def of(cls, matched: Matched, calls: Calls) -> "FoundObjects":
        matches = matched.matches
        order = stable_order(matches.object_image)  # shards change the order of the images, but not within one
        score = np.full(order.size, np.nan)
        takes = matches.partner >= 0
        if not matches.protocol.unscored:
            score[matches.partner[takes]] = matches.ranking.score[matches.paired[takes]]
        box = None if matched.scene is None else matched.scene[0].box[order]
        image = matches.object_image[order]
        cluster_of_image, _ = matches.images.clusters()
        return cls(calls.found[order], score[order], image, cluster_of_image[image], matches.object_label[order], box)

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


def changed_objects(
    models: Mapping[str, FoundObjects], baseline_name: str, images: list[str], classes: list[str]
) -> dict[str, Array]:
    """A row for each model and object that only one of it and the baseline finds; those that it lost first."""
    baseline = models[baseline_name]
    box = next((model.box for model in models.values() if model.box is not None), None)
    image_names, class_names = np.array(images, object), np.array(classes, object)
    tables = []
    for name, model in models.items():
        rows = np.flatnonzero(model.found != baseline.found)
        rows = rows[np.argsort(model.found[rows], kind="stable")]
        table = {
            "model": np.full(rows.size, name, object),
            "change": np.array(["lost", "gained"], object)[model.found[rows].astype(int)],
            "image": image_names[baseline.image[rows]],
            "class": class_names[baseline.label[rows]],
            "baseline_score": baseline.score[rows],
            "score": model.score[rows],
        }
        tables.append(table if box is None else table | dict(zip(_SIDES, box[rows].T, strict=True)))
    return {key: np.concatenate([table[key] for table in tables]) for key in tables[0]}
