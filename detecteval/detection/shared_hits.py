"""LUNA16's rule: each object takes its best prediction, whether or not that has found another object."""

import numpy as np

from detecteval.data.arrays import Flags, first_of_each
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps


def one_row_per_find(ranking: Ranking, overlaps: Overlaps, counted: Flags) -> tuple[Ranking, Overlaps]:
    """A prediction that is the best on several objects stands once for each, so that a row still takes one object."""
    is_find = np.zeros(overlaps.row.size, bool)
    is_find[first_of_each(overlaps.object)] = True
    is_find &= counted[overlaps.object]
    finds = overlaps.where(is_find)
    finds_of_row = np.bincount(finds.row, minlength=len(ranking))
    copies = np.maximum(finds_of_row, 1)
    first_copy = copies.cumsum() - copies

    others = overlaps.where(finds_of_row[overlaps.row] == 0)
    place_in_row = np.arange(finds.row.size) - finds.row.searchsorted(finds.row)
    row = np.concatenate([first_copy[finds.row] + place_in_row, first_copy[others.row]]).astype(np.int32)
    by_row = np.argsort(row, kind="stable")
    objects = np.concatenate([finds.object, others.object])
    similarity = np.concatenate([finds.iou, others.iou])
    return ranking.take(np.arange(len(ranking)).repeat(copies)), Overlaps(
        row[by_row], objects[by_row], similarity[by_row]
    )


def copied_rows(ranking: Ranking) -> Flags:
    """The rows that repeat the prediction above them."""
    return np.asarray((np.diff(ranking.source, prepend=-1) == 0) & (np.diff(ranking.image, prepend=-1) == 0))
