"""A training loop's batch: lists with one dict of arrays or tensors per image."""

import contextlib
import dataclasses
import zlib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats, Integers, as_array
from detecteval.data.columns import Id
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import InputError, counted, quoted
from detecteval.formats.checks.rows import checked
from detecteval.formats.join.link import Joined, Linked, as_columns
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import to_xywh
from detecteval.geometry.registry import geometry_named

_LARGEST_EXACT_LABEL = 2**53  # labels pass through floats


class Entry(NamedTuple):
    """One image. Its checksums tell a repeat from another image under the same id."""

    id: Id | None
    objects: int
    predictions: int


class Batch(NamedTuple):
    joined: Joined  # its classes are named by their labels
    entries: list[Entry]
    largest: tuple[float, float]  # the largest coordinate of the objects, and of the predictions
    negative_boxes: int


def read_batch(predictions: Any, targets: Any, layout: str, geometry: str) -> Batch:
    _check_lists(predictions, targets)
    ids = [_image_id(predictions[index], target, index) for index, target in enumerate(targets)]
    true_side = _BatchSide(targets, scored=False)
    truth = true_side.source(layout, geometry_named(geometry))
    predicted_side = _BatchSide(predictions, scored=True)
    predicted = predicted_side.source(layout, geometry_named(geometry))

    distinct = np.union1d(true_side.labels, predicted_side.labels)
    truth = checked(_with_classes(truth, true_side.labels, distinct), scored=False, skip_invalid=False)
    predicted = checked(_with_classes(predicted, predicted_side.labels, distinct), scored=True, skip_invalid=False)
    linked = Linked(
        truth=truth,
        predictions=predicted,
        truth_box=to_xywh(truth.box, truth.layout),
        image=predicted.image,
        label=predicted.label,
        box=to_xywh(predicted.box, predicted.layout),
        in_pixels=True,
        warnings=[],
    )
    joined = as_columns(linked)

    true_sums = _checksums(truth, true_side.labels, joined.truth.crowd)
    predicted_sums = _checksums(predicted, predicted_side.labels, joined.predictions.score)
    has_negative_side = (linked.box[:, 2:] < 0).any(axis=1)
    return Batch(
        joined=joined,
        entries=list(map(Entry, ids, true_sums, predicted_sums)),
        largest=(_largest_coordinate(truth), _largest_coordinate(predicted)),
        negative_boxes=int(has_negative_side.sum()),
    )


class _BatchSide:
    """The targets or the predictions, whose labels say how many rows each image has."""

    def __init__(self, items: Sequence[Mapping[str, Any]], *, scored: bool) -> None:
        self.items = items
        self.scored = scored
        self.name = "predictions" if scored else "targets"
        self.places = [f"{self.name}[{index}]" for index in range(len(items))]
        per_image = [_numbers(item, "labels", place, (-1,)) for item, place in zip(items, self.places, strict=True)]
        self.counts = [labels.size for labels in per_image]
        self.labels = self._whole(np.concatenate(per_image))

    def source(self, layout: str, geometry: Geometry) -> Source:
        """Its classes are still to be filled in."""
        places = self.places
        image = np.repeat(np.arange(len(self.items), dtype=np.int32), self.counts)

        def place(row: int) -> str:
            first_row = np.searchsorted(image, image[row])
            return f"{places[image[row]]}, box {row - first_row} (box_format={layout!r})"

        if geometry.is_plain_box:
            box = self._column("boxes", width=(4,))
        else:  # a box that is missing will be made from the shape, as xywh
            box = to_xywh(self._column("boxes", default=np.nan, width=(4,)), layout)
        source = Source(
            origin=f"the {self.name}",
            format="batch",
            images=[Key(index) for index in range(len(self.items))],
            classes=[],
            image=image,
            label=image,
            box=box,
            layout=layout if geometry.is_plain_box else "xywh",
            place=place,
            **self._details(),
        )
        if geometry.is_plain_box:
            return source
        self._check_shape_counts(geometry.batch_key)
        return with_shapes(source, self._shapes(geometry.batch_key), geometry.name)

    def _whole(self, labels: Floats) -> Integers:
        if not (np.abs(labels) < _LARGEST_EXACT_LABEL).all() or (labels % 1).any():
            raise InputError(f"{self.name}: the labels must be whole numbers. Give class names with names=.")
        return labels.astype(np.int64)

    def _details(self) -> dict[str, Any]:
        if self.scored:
            return {"score": self._column("scores")}
        area = self._column("area", default=np.nan)
        return {
            "area": np.where(area == 0, np.nan, area),  # as in torchmetrics, 0 means not given
            "crowd": self._column("iscrowd", default=0) != 0,
            "difficult": self._column("difficult", default=0) != 0,
        }

    def _column(self, key: str, *, default: float | None = None, width: tuple[int, ...] = ()) -> Floats:
        parts = []
        for item, place, count in zip(self.items, self.places, self.counts, strict=True):
            parts.append(_numbers(item, key, place, (count, *width), default))
        return np.concatenate(parts)

    def _check_shape_counts(self, key: str) -> None:
        for item, place, count in zip(self.items, self.places, self.counts, strict=True):
            if len(_shapes_of(item, key)) != count:
                raise InputError(
                    f"{place}: {key!r} must hold one for each of its {counted(count, 'label')}. Check its shape."
                )

    def _shapes(self, key: str) -> Iterator[Any]:
        """One at a time, since a copy of all masks from a device may not fit."""
        for item in self.items:
            for shape in _shapes_of(item, key):
                yield shape if isinstance(shape, Mapping) else as_array(shape)


def _shapes_of(item: Mapping[str, Any], key: str) -> Any:
    shapes = item.get(key)
    return () if shapes is None else shapes


def _check_lists(predictions: Any, targets: Any) -> None:
    for name, side in (("predictions", predictions), ("targets", targets)):
        if not isinstance(side, Sequence) or not all(isinstance(item, Mapping) for item in side):
            raise InputError(f"{name} is {quoted(side)}. Give a list with one dict per image.")
    if len(predictions) != len(targets):
        raise InputError(f"{len(predictions)} predictions go with {len(targets)} targets. Give one of each per image.")


def _image_id(prediction: Mapping[str, Any], target: Mapping[str, Any], index: int) -> Id | None:
    given = [side["image_id"] for side in (target, prediction) if side.get("image_id") is not None]
    ids = set(map(_as_id, given))
    if None in ids or len(ids) > 1:
        raise InputError(f"Image {index} of the batch has image_id {quoted(given)}. Give one whole number or text.")
    return ids.pop() if ids else None


def _as_id(value: Any) -> Id | None:
    """From a number, a text, or a tensor that holds one."""
    if isinstance(value, int | str):
        return to_id(value)
    array = as_array(value)
    return to_id(array.item()) if array.size == 1 else None


def _numbers(
    item: Mapping[str, Any], key: str, place: str, shape: tuple[int, ...], default: float | None = None
) -> Floats:
    if item.get(key) is None:
        if default is None:
            raise InputError(f"{place} has no {key!r}. Add it, empty if the image has none.")
        return np.full(shape, default)
    with contextlib.suppress(TypeError, ValueError):
        values = np.asarray(as_array(item[key]), np.float64)
        has_other_width = values.size and values.ndim == len(shape) and values.shape[1:] != shape[1:]
        if not has_other_width:
            return values.reshape(shape)
    wanted = "four numbers" if len(shape) == 2 else "one number"
    raise InputError(f"{place}: {key!r} does not hold {wanted} for each label. Check its shape.")


def _with_classes(side: Source, labels: Integers, distinct: Integers) -> Source:
    classes = [Key(label) for label in distinct.tolist()]
    return dataclasses.replace(side, classes=classes, label=np.searchsorted(distinct, labels).astype(np.int32))


def _largest_coordinate(side: Source) -> float:
    return float(np.abs(side.box).max(initial=0))


def _checksums(side: Source, *columns: Array) -> list[int]:
    """One per image, of its boxes and of these columns."""
    rows = np.column_stack([side.box, *columns])
    cuts = np.searchsorted(side.image, np.arange(1, len(side.images)))
    return [zlib.crc32(part.tobytes()) for part in np.split(rows, cuts)]
