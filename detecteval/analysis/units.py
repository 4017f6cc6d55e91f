"""The one-vs-rest adapter: each class as labels and scores for the binary core. It owns no formula."""

import numpy as np

from detecteval.binary.sweep import Sweep
from detecteval.data.arrays import starts_of
from detecteval.detection.matches import Matches


class ImageUnits:
    def __init__(self, matches: Matches) -> None:
        self._matches = matches
        order = np.argsort(matches.object_label, kind="stable")
        self._starts = starts_of(matches.object_label, len(matches.classes))
        self._image, self._counted = matches.object_image[order], matches.counted()[order]

    def sweep(self, label: int) -> Sweep:
        ranking = self._matches.ranking
        objects, rows = slice(*self._starts[label : label + 2]), ranking.rows_of(label)
        state = np.zeros(len(self._matches.images), np.int8)
        state[self._image[objects]] = -1
        state[self._image[objects][self._counted[objects]]] = 1
        states = state[ranking.image[rows]]
        top = (ranking.rank[rows] == 0) & (states >= 0)
        return Sweep.of_ranked(
            states[top] > 0, ranking.score[rows][top], int((state > 0).sum()), int((state == 0).sum())
        )
