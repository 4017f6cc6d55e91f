"""The boxes of one validation by Ultralytics, as its validator scored them, and their matches."""

import dataclasses
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.data.arrays import Array, Floats, Indices
from detecteval.data.columns import Images, Predictions, Shapes, Truth
from detecteval.data.keys import Key
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.formats.files.folders import below_shared_folder
from detecteval.formats.join.classes import class_names
from detecteval.formats.source.image_index import tie_order
from detecteval.formats.source.object_ids import places_in_files
from detecteval.geometry.corners import measure_turned
from detecteval.geometry.frames import Placement
from detecteval.geometry.layouts import box_areas, to_xywh
from detecteval.geometry.registry import geometry_named


class SeenImage(NamedTuple):
    """Its boxes are in the pixels of the network's input: two corners, or centre, sides and angle."""

    file: str
    size: tuple[int, int]  # this and the next two are x and y
    gain: tuple[float, float]
    margin: tuple[float, float]
    true_boxes: Array
    true_labels: Array
    boxes: Array
    labels: Array
    scores: Array

    @classmethod
    def of(cls, predicted: Mapping[str, Any], true: Mapping[str, Any]) -> "SeenImage":
        """From what the validator matches. The tensors are copied, since it goes on to change them."""
        is_padded = np.ndim(true["ratio_pad"][0]) > 0  # RT-DETR's input is stretched
        (gain_y, gain_x), margin = true["ratio_pad"] if is_padded else (true["ratio_pad"], (0, 0))
        height, width = true["ori_shape"]
        tensors = (true["bboxes"], true["cls"], predicted["bboxes"], predicted["cls"], predicted["conf"])
        arrays = (tensor.detach().cpu().numpy().copy() for tensor in tensors)
        return cls(os.fspath(true["im_file"]), (width, height), (gain_x, gain_y), margin, *arrays)


class _Side(NamedTuple):
    counts: Array  # of rows, per image
    numbers: Array
    label: Array

    @classmethod
    def of(cls, numbers: Sequence[Array], labels: Sequence[Array]) -> "_Side":
        label = np.concatenate(labels).astype(np.int64)
        rows = np.concatenate([part for part in numbers if len(part)] or [numbers[0]])
        rows[~np.isfinite(rows).all(axis=1)] = 0  # a model that overflows finds nothing
        return cls(np.array(list(map(len, labels))), rows, label.astype(np.min_scalar_type(label.max(initial=0))))

    @property
    def image(self) -> Indices:
        return np.repeat(np.arange(self.counts.size, dtype=np.int32), self.counts)


class Validation(NamedTuple):
    """As small as the boxes can be kept: in the network's own precision, and without their matches."""

    images: Images
    classes: Sequence[Key]
    placement: Placement  # per image
    true: _Side
    predicted: _Side
    score: Array
    turn: Indices  # each prediction's place in the validator's order of falling scores

    @classmethod
    def of(cls, seen: Sequence[SeenImage], names: Mapping[int, str]) -> "Validation":
        """`seen` is in the validator's order, which follows the images' shapes and the batches."""
        files = [os.path.abspath(image.file) for image in seen]  # noqa: PTH100 (a link keeps its own name)
        titles = _titles(files)
        order = tie_order([Key(None, title) for title in titles])
        turns = _turns([image.scores for image in seen])
        column = {name: [getattr(seen[index], name) for index in order] for name in SeenImage._fields}
        sizes = np.array(column["size"], float)
        true = _Side.of(column["true_boxes"], column["true_labels"])
        predicted = _Side.of(column["boxes"], column["labels"])
        last_label = max(*names, int(true.label.max(initial=0)), int(predicted.label.max(initial=0)))
        return cls(
            images=Images(
                ids=(None,) * len(seen),
                names=tuple(titles[index] for index in order),
                sizes=sizes,
                files=tuple(files[index] for index in order),
            ),
            classes=[Key(label, names.get(label)) for label in range(last_label + 1)],
            placement=Placement(np.array(column["gain"], float), np.array(column["margin"], float), sizes),
            true=true,
            predicted=predicted,
            score=np.concatenate(column["scores"]),
            turn=np.concatenate([turns[index] for index in order]),
        )

    @property
    def bytes(self) -> int:
        arrays = (*self.placement, *self.true, *self.predicted, self.score, self.turn)
        texts = (*self.images.names, *(self.images.files or ()))
        return sum(array.nbytes for array in arrays) + sum(text.__sizeof__() for text in texts)

    def has_truth_of(self, other: "Validation", geometry: str) -> bool:
        if (self.images.files, self.classes) != (other.images.files, other.classes):
            return False
        one, two = (each._truth(geometry, in_image=True) for each in (self, other))
        if not (np.array_equal(one.image, two.image) and np.array_equal(one.label, two.label)):
            return False
        # A turned label is fitted anew in the network's input, so it may move by a pixel of each.
        slack = (1 / self.placement.gain + 1 / other.placement.gain)[one.image]
        return bool((np.abs(one.box - two.box) <= np.tile(slack, 2)).all())

    def matched(self, protocol: Protocol) -> Matched:
        """Its scene is in the pixels of the image files, and unclipped."""
        scene = self._scene(protocol.geometry, in_image=True)
        if protocol.single_precision:  # scaling would round some IoU across a threshold, and skew turned boxes
            matches = Matched.of(*self._scene(protocol.geometry, in_image=False), protocol).matches
            matches = _with_ties_in_turn(matches, self.turn)
        else:
            matches = Matched.of(*scene, protocol).matches
        _, warnings = class_names(self.classes, "the model's names")
        return Matched(matches, warnings, {}, scene)

    def _scene(self, geometry: str, *, in_image: bool) -> tuple[Truth, Predictions]:
        box, area, shapes = _shapes(self.predicted, geometry, self.placement if in_image else None)
        predictions = Predictions(
            image=self.predicted.image,
            label=self.predicted.label.astype(np.int32),
            score=self.score.astype(float),
            box=box,
            area=area,
            shapes=shapes,
        )
        return self._truth(geometry, in_image=in_image), predictions

    def _truth(self, geometry: str, *, in_image: bool) -> Truth:
        box, area, shapes = _shapes(self.true, geometry, self.placement if in_image else None)
        image = self.true.image
        nowhere = np.zeros(image.size, bool)
        return Truth(
            images=self.images,
            classes=class_names(self.classes, "")[0],
            image=image,
            label=self.true.label.astype(np.int32),
            box=box,
            area=box_areas(box) if area is None else area,
            crowd=nowhere,
            difficult=nowhere,
            shapes=shapes,
            ids=places_in_files(image),
        )


def _titles(files: Sequence[str]) -> list[str]:
    """The files' names; with their folders, if the names alone would repeat."""
    names = [Path(file).name for file in files]
    if len(set(names)) == len(set(files)):
        return names
    return below_shared_folder([Path(file) for file in files])


def _turns(scores: Sequence[Array]) -> list[Indices]:
    """Per image. Ultralytics leaves ties to NumPy's unstable sort, which repeats itself on an array of the same type.

    That type is of 64 bits as soon as one image has no prediction.
    """
    joined = np.concatenate([part if part.size else np.empty(0) for part in scores])
    turn = np.empty(joined.size, np.int32)
    turn[np.argsort(-joined)] = np.arange(joined.size)
    return np.split(turn, np.cumsum([part.size for part in scores])[:-1])


def _with_ties_in_turn(matches: Matches, turn: Indices) -> Matches:
    """Only rows of one class and score change places, and each keeps its outcome."""
    ranking = matches.ranking
    order = np.lexsort((turn[ranking.source], ranking.label))
    paired = np.argsort(order).astype(np.int32)[matches.paired]
    rising = np.argsort(paired)
    columns = {name: getattr(ranking, name)[order] for name in ("source", "image", "rank")}
    return dataclasses.replace(
        matches,
        ranking=dataclasses.replace(ranking, **columns),
        excused=matches.excused[order],
        paired=paired[rising],
        outcome=matches.outcome.take(rising, axis=1),
        partner=matches.partner[rising],
    )


def _shapes(side: _Side, name: str, placement: Placement | None) -> tuple[Floats, Floats | None, Shapes | None]:
    """The boxes as xywh, their areas and their shapes. With a `placement`, they are taken out of the letterbox."""
    geometry = geometry_named(name)
    numbers = side.numbers.astype(float)
    if placement is not None:
        points = numbers if geometry.is_plain_box else measure_turned(numbers)[0]
        repeats = points.shape[1] // 2
        image = side.image
        numbers = (points - np.tile(placement.margin[image], repeats)) / np.tile(placement.gain[image], repeats)
    if geometry.is_plain_box:
        return to_xywh(numbers, "xyxy"), None, None
    gathered, box, _ = geometry.gather(numbers, len(numbers), scored=True)
    return box, geometry.areas(gathered.columns), gathered.columns
