"""Signs that predicted boxes were clipped to their images."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from detecteval.data.columns import Predictions, Truth

# What saving may move an edge by: in pixels with three decimals, and in fractions with six digits.
_ROUNDED_PIXELS = 2e-3
_ROUNDED_FRACTION = 2e-6


class Edges(NamedTuple):
    """How many predictions end on an edge of their image, and how many reach beyond one."""

    on: int = 0
    beyond: int = 0

    @classmethod
    def of(cls, truth: Truth, predictions: Predictions) -> "Edges":
        """Boxes in the pixels of an image of unknown size are not counted."""
        sizes = truth.images.sizes
        slack = np.maximum(_ROUNDED_FRACTION * sizes, _ROUNDED_PIXELS)
        if not truth.in_pixels:
            sizes, slack = np.nan_to_num(sizes, nan=1.0), np.nan_to_num(slack, nan=_ROUNDED_FRACTION)
        low = predictions.box[:, :2]
        high = low + predictions.box[:, 2:]
        overhang = (np.maximum(-low, high - sizes[predictions.image]) / slack[predictions.image]).max(axis=1)
        return cls(on=int((np.abs(overhang) <= 1).sum()), beyond=int((overhang > 1).sum()))

    @classmethod
    def total(cls, parts: Iterable["Edges"]) -> "Edges":
        return cls(*map(sum, zip(*parts, strict=True)))

    @property
    def look_clipped(self) -> bool:
        return self.on > 0 and self.beyond == 0
