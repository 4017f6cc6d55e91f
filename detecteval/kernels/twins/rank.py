"""Sorting predictions."""

import numpy as np

from detecteval.data.arrays import Floats, Indices, Integers, starts_of


def rank(
    image: Indices, label: Indices, score: Floats, images: int, classes: int
) -> tuple[Integers, Indices, Indices, Floats, Indices]:
    """Sort by class, falling score, image and file order.

    Returns where each class starts, and per sorted row its place in the file, image, score and
    rank among the predictions of its image and class.
    """
    source = np.lexsort((image, -score, label)).astype(np.int32)
    group = label[source].astype(np.int64) * images + image[source]
    by_group = np.argsort(group, kind="stable")
    sorted_group = group[by_group]
    group_start = np.searchsorted(sorted_group, sorted_group)
    within = np.empty(source.size, np.int32)
    within[by_group] = np.arange(source.size) - group_start
    return starts_of(label, classes), source, image[source], score[source], within
