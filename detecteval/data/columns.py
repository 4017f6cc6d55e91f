"""Truth and predictions as columns over one shared list of images and one of classes."""

import dataclasses
import itertools
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, ReadOnlyArrays, positions_among, take_rows

Id: TypeAlias = int | str
BOX_COLUMNS = ("x", "y", "w", "h")  # as tables call them
CERTAIN = 1.0  # the score of every prediction, where scores are not used


class Shapes(Protocol):
    """One shape per row, in a form that only its geometry knows."""

    def __getitem__(self, rows: Any, /) -> "Shapes": ...


class Checked(NamedTuple):
    """The classes, by name, that an image is verified to lack, and those it has but not all labelled."""

    absent: tuple[str, ...]
    partial: tuple[str, ...]
    boxless: tuple[str, ...] = ()  # verified to be there; they are judged even if they have no box


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Images(ReadOnlyArrays):
    """Every evaluated image, empty ones included, in the order that breaks ties between scores."""

    ids: tuple[Id | None, ...]
    names: tuple[str | None, ...]
    sizes: Floats  # width and height; NaN where unknown
    groups: tuple[str, ...] | None = None
    files: tuple[str | None, ...] | None = None
    checked: tuple[Checked, ...] | None = None

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def cluster_name(self) -> str:
        return "image" if self.groups is None else "group"

    def clusters(self) -> tuple[Indices, int]:
        """What is resampled: each image's group, numbered by name, or else the image itself; and their count."""
        if self.groups is None:
            return np.arange(len(self), dtype=np.int32), len(self)
        number = {name: index for index, name in enumerate(sorted(set(self.groups)))}
        return np.array([number[name] for name in self.groups], np.int32), len(number)

    def take(self, order: Array) -> "Images":
        picked = order.tolist()
        lists: dict[str, Any] = {}
        for name in ("ids", "names", "groups", "files", "checked"):
            column = getattr(self, name)
            if column is not None:
                lists[name] = tuple(column[index] for index in picked)
        return Images(**lists, sizes=self.sizes[order])

    def title(self, image: int) -> str:
        return self.names[image] or str(self.ids[image])

    def titles(self) -> list[str]:
        return list(map(self.title, range(len(self))))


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
    shapes: Shapes | None = None
    frequencies: tuple[str, ...] = ()  # per class: LVIS's r, c or f
    in_pixels: bool = True  # False: some boxes are fractions of an image of unknown size
    strata: Array | None = None  # [object, attribute]: the name of its value or range
    ids: Array | None = None  # the annotation's id, or else its place in its file; released pickles have none
    regions: "Truth | None" = None  # to ignore; they are crowds of one class, on the same images


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Predictions(ReadOnlyArrays):
    """One row per prediction, in file order. `image` and `label` index the truth's lists."""

    image: Indices
    label: Indices
    score: Floats
    box: Floats
    area: Floats | None = None  # None: width times height
    shapes: Shapes | None = None


def regions_of(images: Images, image: Indices, box: Floats, shapes: Shapes | None) -> Truth:
    """For `Truth.regions`."""
    everywhere = np.ones(image.size, bool)
    return Truth(
        images=images,
        classes=("region",),
        image=image,
        label=np.zeros(image.size, np.int32),
        box=box,
        area=box[:, 2] * box[:, 3],
        crowd=everywhere,
        difficult=~everywhere,
        shapes=shapes,
    )


def narrowed(truth: Truth, predictions: Predictions, images: Flags, classes: Flags) -> tuple[Truth, Predictions]:
    """Both sides with only the flagged images and classes."""
    kept = _rows_among(predictions, images, classes, "score", "box", "area", "shapes")
    return _narrowed_truth(truth, images, classes), dataclasses.replace(predictions, **kept)


def _narrowed_truth(truth: Truth, images: Flags, classes: Flags) -> Truth:
    return dataclasses.replace(
        truth,
        images=truth.images.take(np.flatnonzero(images)),
        classes=tuple(itertools.compress(truth.classes, classes)),
        frequencies=tuple(itertools.compress(truth.frequencies, classes)),
        regions=truth.regions and _narrowed_truth(truth.regions, images, np.ones(1, bool)),
        **_rows_among(truth, images, classes, "box", "area", "crowd", "difficult", "shapes", "strata", "ids"),
    )


def _rows_among(side: Truth | Predictions, images: Flags, classes: Flags, *columns: str) -> dict[str, Any]:
    rows = np.flatnonzero(images[side.image] & classes[side.label])
    return {
        "image": positions_among(images)[side.image[rows]],
        "label": positions_among(classes)[side.label[rows]],
        **take_rows(side, rows, *columns),
    }
