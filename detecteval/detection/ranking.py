"""Predictions in the order in which they are judged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, Integers, ReadOnlyArrays, codes_of, take_rows
from detecteval.kernels import loops
from detecteval.kernels.engine import advise_if_slow

_NEARLY_ALL = 7 / 8  # above this share of the rows, flags copy them faster than indices do


@dataclass(frozen=True, eq=False, repr=False)
class Ranking(ReadOnlyArrays):
    """Rows sorted by class, then falling score, then image, then file order."""

    starts: Integers  # where each class begins
    source: Indices  # the row's place among the predictions as they were given
    image: Indices
    score: Floats
    rank: Indices  # among the predictions of its image and class, from 0

    @classmethod
    def of(cls, image: Indices, label: Indices, score: Floats, *, images: int, classes: int) -> "Ranking":
        advise_if_slow(score.size)
        return cls(*loops.rank(image, label, score, images, classes))

    def __len__(self) -> int:
        return self.score.size

    @property
    def label(self) -> Indices:
        return codes_of(self.starts)

    @cached_property
    def _bounds(self) -> list[int]:
        return list(self.starts.tolist())

    def rows_of(self, label: int) -> slice:
        return slice(self._bounds[label], self._bounds[label + 1])

    def keep(self, wanted: Flags) -> "Ranking":
        if np.count_nonzero(wanted) <= _NEARLY_ALL * wanted.size:
            return self.take(np.flatnonzero(wanted))
        dropped_before = np.searchsorted(np.flatnonzero(~wanted), self.starts)
        return self._of_rows(wanted, self.starts - dropped_before)

    def take(self, rows: Array) -> "Ranking":
        """`rows` never fall, but may repeat."""
        return self._of_rows(rows, np.searchsorted(rows, self.starts))

    def _of_rows(self, rows: Array, starts: Integers) -> "Ranking":
        return Ranking(starts, **take_rows(self, rows, "source", "image", "score", "rank"))
