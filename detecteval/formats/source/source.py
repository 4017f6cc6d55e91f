"""What a reader returns: one side as its file has it, not yet checked or joined to the other."""

import dataclasses
import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from detecteval.data.arrays import Array, Flags, Floats, Indices, take_rows
from detecteval.data.keys import Key, bare_stem
from detecteval.data.problems import CodedWarning

if TYPE_CHECKING:
    from detecteval.geometry.base import GatheredShapes


_PER_IMAGE = ("images", "files", "aliases", "checked")  # and the sizes, which are an array
_PER_ROW = ("image", "label", "box", "score", "area", "crowd", "difficult", "shapes", "unboxed", "attributes", "ids")


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Source:
    """`image` and `label` index its own `images` and `classes`."""

    origin: str
    format: str

    # Its images
    images: Sequence[Key]
    lists_images: bool = False  # True: `images` holds the empty ones too
    ids_are_positions: bool = False  # True: its images had no ids, and were numbered from 0
    images_as_listed: Sequence[Key] = ()  # before they were put in order
    sizes: Floats | None = None  # per image: width and height, NaN where unknown
    files: Sequence[str | None] | None = None  # per image
    aliases: Sequence[Key] | None = None  # per image: the name stated inside its annotation file
    checked: Sequence[Any] | None = None  # per image: LVIS's two lists of class ids

    # Its classes
    classes: Sequence[Key]
    frequencies: Mapping[Any, str] = field(default_factory=dict)  # LVIS's r, c or f, by class id
    parents: Mapping[Any, str] = field(default_factory=dict)  # COCO's supercategories, by class id
    offset: int = 0  # what has been added to the class ids
    indexed: bool = False  # True: class ids are positions in some list of names
    ordered: bool = False  # True: `classes` have no ids, but stand in the order that the file declares

    # Its rows
    image: Indices
    label: Indices
    box: Floats
    layout: str = "xywh"  # or xyxy, cxcywh; with n appended, fractions of the image
    score: Floats | None = None
    area: Floats | None = None
    crowd: Flags | None = None
    difficult: Flags | None = None
    shapes: "GatheredShapes | None" = None
    unboxed: Flags | None = None  # the box is only the one around the shape
    attributes: Array | None = None  # those that `strata` asks for, as text
    ids: Array | None = None  # of true objects, as `object_ids` makes them
    pose: int = 0  # how many numbers of keypoints follow a box in its text files
    place: Callable[[int], str]  # a row's file and position, for messages
    faults: Mapping[int, str] = field(default_factory=dict)  # rows that could not be read, with cause and remedy

    warnings: Sequence[CodedWarning] = ()
    joined_as: tuple[list[int], list[int]] | None = None  # a shard's images and classes among the truth's

    @property
    def has_class_names(self) -> bool:
        return any(key.name is not None for key in self.classes)

    @property
    def lies_in_pixels(self) -> bool:
        """False where its boxes only stand in for points or solids, so that no check of boxes applies."""
        return self.shapes is None or self.shapes.geometry.lies_in_pixels

    def known_sizes(self) -> Floats:
        return np.full((len(self.images), 2), np.nan) if self.sizes is None else self.sizes

    def keep(self, wanted: Flags) -> "Source":
        """Only the `wanted` rows, which keep their places and faults."""
        rows = np.flatnonzero(wanted)
        faults = {int(np.searchsorted(rows, row)): fault for row, fault in self.faults.items() if wanted[row]}
        return dataclasses.replace(self.take(rows), faults=faults)

    def take(self, rows: Array) -> "Source":
        """These rows of a side without faults. They may repeat, and keep their places."""
        place = self.place
        return dataclasses.replace(self, **take_rows(self, rows, *_PER_ROW), place=lambda row: place(int(rows[row])))

    def without_rows(self) -> "Source":
        """Predictions that fit this side and say nothing."""
        empty = self.keep(np.zeros(self.image.size, bool))
        return dataclasses.replace(empty, images=[], sizes=None, aliases=None, classes=[], warnings=())

    def keep_images(self, order: Sequence[int]) -> "Source":
        """The images at `order`, which must include all that have rows."""
        position = np.full(len(self.images), -1, np.int32)
        position[order] = np.arange(len(order))
        lists: dict[str, Any] = {}
        for name in _PER_IMAGE:
            if (column := getattr(self, name)) is not None:
                lists[name] = [column[index] for index in order]
        return dataclasses.replace(self, **lists, sizes=self.known_sizes()[order], image=position[self.image])

    def keep_classes(self, wanted: Flags) -> "Source":
        """The `wanted` classes, which must include all that have rows."""
        classes = [key for key, kept in zip(self.classes, wanted, strict=True) if kept]
        return dataclasses.replace(self, classes=classes, label=(wanted.cumsum(dtype=np.int32) - 1)[self.label])

    def shifted(self, offset: int) -> "Source":
        classes = [Key(key.id + offset, key.name) if isinstance(key.id, int) else key for key in self.classes]
        return dataclasses.replace(self, classes=classes, offset=offset)

    def named_like(self, others: Sequence[Key]) -> "Source":
        """With its aliases as the image names, if they are distinct and more of them are found among `others`."""
        if self.aliases is None or len(set(self.aliases)) < len(self.aliases):
            return self
        stems = {bare_stem(key) for key in others}
        own = sum(bare_stem(key) in stems for key in self.images)
        stated = sum(bare_stem(key) in stems for key in self.aliases)
        return dataclasses.replace(self, images=self.aliases, aliases=None) if stated > own else self

    def portable(self) -> "Source":
        """One that can be sent to another process, at the cost of vaguer places."""
        return dataclasses.replace(self, place=functools.partial("{}, row {}".format, self.origin))

    def with_warnings(self, *warnings: CodedWarning) -> "Source":
        return dataclasses.replace(self, warnings=[*self.warnings, *warnings])
