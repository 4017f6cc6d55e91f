"""A training loop's batch: lists with one dict of arrays or tensors per image."""

import dataclasses
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats, as_array
from detecteval.data.columns import Id
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import InputError, counted, quoted
from detecteval.formats.checks.rows import checked
from detecteval.formats.join.link import Joined, Linked, as_columns
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import to_xywh

_SHAPE_KEYS = {"segm": "masks", "keypoints": "keypoints"}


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
    for name, side in (("predictions", predictions), ("targets", targets)):
        if not isinstance(side, Sequence) or not all(isinstance(item, Mapping) for item in side):
            raise InputError(f"{name} is {quoted(side)}. Give a list with one dict per image.")
    if len(predictions) != len(targets):
        raise InputError(f"{len(predictions)} predictions go with {len(targets)} targets. Give one of each per image.")
    ids = [
        _image_id(found, target, index) for index, (found, target) in enumerate(zip(predictions, targets, strict=True))
    ]
    (truth, true_labels), (found, labels) = (
        _side(targets, "targets", layout, geometry),
        _side(predictions, "predictions", layout, geometry),
    )
    distinct, inverse = np.unique(np.concatenate([true_labels, labels]), return_inverse=True)
    classes, codes = [Key(label) for label in distinct.tolist()], inverse.astype(np.int32)
    truth = checked(
        dataclasses.replace(truth, classes=classes, label=codes[: true_labels.size]), scored=False, skip_invalid=False
    )
    found = checked(
        dataclasses.replace(found, classes=classes, label=codes[true_labels.size :]), scored=True, skip_invalid=False
    )
    boxes = [to_xywh(side.box, side.layout) for side in (truth, found)]
    joined = as_columns(Linked(truth, found, boxes[0], found.image, found.label, boxes[1], True, []), geometry)
    sums = _checksums(truth, true_labels, joined.truth.crowd), _checksums(found, labels, joined.predictions.score)
    largest = float(np.abs(truth.box).max(initial=0)), float(np.abs(found.box).max(initial=0))
    return Batch(joined, list(map(Entry, ids, *sums)), largest, int((boxes[1][:, 2:] < 0).any(axis=1).sum()))


def _image_id(found: Mapping[str, Any], target: Mapping[str, Any], index: int) -> Id | None:
    given = [side["image_id"] for side in (target, found) if side.get("image_id") is not None]
    ids = {
        to_id(value if isinstance(value, int | str) else array.item() if (array := as_array(value)).size == 1 else None)
        for value in given
    }
    if None in ids or len(ids) > 1:
        raise InputError(f"Image {index} of the batch has image_id {quoted(given)}. Give one whole number or text.")
    return ids.pop() if ids else None


def _numbers(
    item: Mapping[str, Any], key: str, place: str, shape: tuple[int, ...], default: float | None = None
) -> Floats:
    if item.get(key) is None:
        if default is None:
            raise InputError(f"{place} has no {key!r}. Add it, empty if the image has none.")
        return np.full(shape, default)
    try:
        values = np.asarray(as_array(item[key]), np.float64)
        if values.size and values.ndim == len(shape) and values.shape[1:] != shape[1:]:
            raise ValueError
        return values.reshape(shape)
    except (TypeError, ValueError):
        wanted = "four numbers" if len(shape) == 2 else "one number"
        raise InputError(f"{place}: {key!r} does not hold {wanted} for each label. Check its shape.") from None


def _side(items: Sequence[Mapping[str, Any]], name: str, layout: str, geometry: str) -> tuple[Source, Array]:
    places = [f"{name}[{index}]" for index in range(len(items))]
    labels = [_numbers(item, "labels", place, (-1,)) for item, place in zip(items, places, strict=True)]
    counts = [part.size for part in labels]
    starts = np.cumsum([0, *counts])
    image = np.repeat(np.arange(len(items), dtype=np.int32), counts)

    def column(key: str, default: float | None = None, width: tuple[int, ...] = ()) -> Floats:
        parts = [
            _numbers(item, key, place, (count, *width), default)
            for item, place, count in zip(items, places, counts, strict=True)
        ]
        return np.concatenate(parts)

    label = np.concatenate(labels)
    if not (np.abs(label) < 2**53).all() or (label % 1).any():
        raise InputError(f"{name}: the labels must be whole numbers. Give class names with names=.")
    box = column("boxes", None if geometry == "bbox" else np.nan, (4,))
    is_truth = name == "targets"
    area = column("area", np.nan) if is_truth else None
    source = Source(
        origin=f"the {name}",
        format="batch",
        images=[Key(index) for index in range(len(items))],
        classes=[],
        image=image,
        label=image,
        box=box if geometry == "bbox" else to_xywh(box, layout),  # a box made from a shape is xywh
        layout=layout if geometry == "bbox" else "xywh",
        score=None if is_truth else column("scores"),
        area=None if area is None else np.where(area == 0, np.nan, area),  # as in torchmetrics, 0 means not given
        crowd=column("iscrowd", 0) != 0 if is_truth else None,
        difficult=column("difficult", 0) != 0 if is_truth else None,
        place=lambda row: f"{places[image[row]]}, box {row - starts[image[row]]} (box_format={layout!r})",
    )
    if geometry != "bbox":
        from detecteval.formats.source.shapes import with_shapes

        key = _SHAPE_KEYS[geometry]
        for item, place, count in zip(items, places, counts, strict=True):
            if len(_or_empty(item.get(key))) != count:
                raise InputError(
                    f"{place}: {key!r} must hold one for each of its {counted(count, 'label')}. Check its shape."
                )
        shapes = (
            as_array(shape) if not isinstance(shape, Mapping) else shape
            for item in items
            for shape in _or_empty(item.get(key))
        )
        source = with_shapes(source, shapes, geometry)
    return source, label.astype(np.int64)


def _or_empty(shapes: Any) -> Any:
    return () if shapes is None else shapes


def _checksums(side: Source, *columns: Array) -> list[int]:
    rows = np.column_stack([side.box, *columns])
    return [
        zlib.crc32(part.tobytes())
        for part in np.split(rows, np.searchsorted(side.image, np.arange(1, len(side.images))))
    ]
