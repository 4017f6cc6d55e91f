"""Truth and predictions as columns over one shared list of images and one of classes."""

from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from detecteval.data.arrays import Flags, Floats, Indices, ReadOnlyArrays

Id: TypeAlias = int | str


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Images(ReadOnlyArrays):
    """Every evaluated image, empty ones included, in the order that breaks ties between scores."""

    ids: tuple[Id | None, ...]
    names: tuple[str | None, ...]
    sizes: Floats  # width and height; NaN where unknown
    groups: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    def clusters(self) -> tuple[Indices, int]:
        """What is resampled: each image's group, numbered by name, or else the image itself; and their count."""
        if self.groups is None:
            return np.arange(len(self), dtype=np.int32), len(self)
        number = {name: index for index, name in enumerate(sorted(set(self.groups)))}
        return np.array([number[name] for name in self.groups], np.int32), len(number)

    def title(self, image: int) -> str:
        return self.names[image] or str(self.ids[image])


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Truth(ReadOnlyArrays):
    """One row per true object. Boxes are x, y, width, height."""

    images: Images
    classes: tuple[str, ...]
    image: Indices
    label: Indices
    box: Floats
    area: Floats
    crowd: Flags
    difficult: Flags
    in_pixels: bool = True  # False: some boxes are fractions of an image of unknown size


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Predictions(ReadOnlyArrays):
    """One row per prediction, in file order. `image` and `label` index the truth's lists."""

    image: Indices
    label: Indices
    score: Floats
    box: Floats
