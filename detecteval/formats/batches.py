"""A training loop's batch: lists with one dict of arrays or tensors per image."""

import contextlib
import dataclasses
import zlib
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Array, Floats, Integers, as_array
from detecteval.data.columns import Id
from detecteval.data.keys import Key, to_id
from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import spell
from detecteval.formats.checks.rows import checked
from detecteval.formats.join.link import Joined, Linked, as_columns
from detecteval.formats.join.sizes import boxes_out_of_frame
from detecteval.formats.readers.batch_side import BatchSide, numbers_of
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Reach
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named
from detecteval.options.strata import StrataColumn, read_from_files


class Entry(NamedTuple):
    """One image. Its checksums tell a repeat from another image under the same id."""

    id: Id | None
    objects: int
    predictions: int


class BatchReading(NamedTuple):
    """The options that say how a batch is read."""

    truth_layout: str
    layout: str
    geometry: str
    frame: str | None
    label_at: Sequence[int] | None  # if the predicted labels are positions: the true label at each
    unscored: bool
    strata: Sequence[StrataColumn]
    merged_label: Callable[[int], int] | None
    reach: Reach | None = None
    ancestors: Mapping[int, Sequence[int]] | None = None  # the labels to which each one's true boxes are copied


class Batch(NamedTuple):
    linked: Linked
    joined: Joined  # its classes are named by their labels
    sizes: Floats  # per image, from `orig_size`
    entries: list[Entry]
    largest: tuple[float, float]  # the largest coordinate of the objects, and of the predictions
    negative_boxes: int
    zero_boxes: int  # true ones, which look like padding


def refuse_unfit(reading: BatchReading) -> None:
    moves_boxes = reading.frame or is_fractional(reading.layout) or is_fractional(reading.truth_layout)
    if moves_boxes and not geometry_named(reading.geometry).is_plain_box:
        raise InputError(
            f"{spell('pred_frame')} and fractions are for plain boxes, not for {spell('iou_type', reading.geometry)}. "
            "Give both sides in the pixels of one image."
        )


def read_batch(predictions: Any, targets: Any, reading: BatchReading) -> Batch:
    _check_lists(predictions, targets)
    geometry = geometry_named(reading.geometry)
    ids = [_image_id(predictions[index], target, index) for index, target in enumerate(targets)]
    sizes = np.array([_original_size(target) for target in targets]).reshape(-1, 2)
    true_side = BatchSide(targets, scored=False, attributes=read_from_files(reading.strata))
    truth_option = None if reading.truth_layout == reading.layout else "truth_box_format"
    truth, true_labels, true_numbers = true_side.read(reading.truth_layout, geometry, truth_option)
    if reading.ancestors:
        from detecteval.formats.join.verified import copied_to_ancestors

        sound = checked(truth, scored=False, skip_invalid=False)
        truth, true_labels = copied_to_ancestors(sound, true_labels, reading.ancestors)
    predicted_side = BatchSide(predictions, scored=True, unscored=reading.unscored)
    predicted, predicted_labels, predicted_numbers = predicted_side.read(reading.layout, geometry, "box_format")
    if reading.label_at is not None:
        predicted_labels = _labels_at(predicted_labels, reading.label_at)
    if reading.merged_label is not None:
        merged = np.vectorize(reading.merged_label, [np.int64])
        true_labels, predicted_labels = merged(true_labels), merged(predicted_labels)

    distinct = np.union1d(true_labels, predicted_labels)
    truth = checked(_with_classes(truth, true_labels, distinct), scored=False, skip_invalid=False)
    predicted = checked(
        _with_classes(predicted, predicted_labels, distinct), scored=True, skip_invalid=False, unscored=reading.unscored
    )
    linked = Linked(
        truth=truth,
        predictions=predicted,
        truth_box=_in_pixels(truth, sizes),
        image=predicted.image,
        label=predicted.label,
        classes=range(distinct.size),
        box=_predicted_boxes(predicted, dataclasses.replace(truth, sizes=sizes), reading.frame),
        in_pixels=True,
        warnings=[],
    )
    joined = as_columns(linked, reading.geometry, reading.reach)
    if reading.strata:
        from detecteval.formats.join.strata import strata_of

        strata, _ = strata_of(truth, joined.truth, reading.strata)
        joined = joined._replace(truth=dataclasses.replace(joined.truth, strata=strata))

    true_sums = _checksums(truth, true_numbers, true_labels, joined.truth.crowd)
    predicted_sums = _checksums(predicted, predicted_numbers, predicted_labels, joined.predictions.score)
    has_negative_side = (linked.box[:, 2:] < 0).any(axis=1)
    has_sides = geometry.is_plain_box or geometry.takes_corners or geometry.takes_depth
    return Batch(
        linked=linked,
        joined=joined,
        sizes=sizes,
        entries=list(map(Entry, ids, true_sums, predicted_sums)),
        largest=(_largest_coordinate(truth), _largest_coordinate(predicted)) if geometry.lies_in_pixels else (0, 0),
        negative_boxes=int(has_negative_side.sum()),
        zero_boxes=int((~truth.box.any(axis=1)).sum()) if has_sides else 0,
    )


def _original_size(target: Mapping[str, Any]) -> Floats:
    """Width and height. Few options need them, so what is no size counts as unknown."""
    size = np.full(2, np.nan)
    with contextlib.suppress(InputError):
        size = numbers_of(target, "orig_size", "", (2,), np.nan)[::-1]
    return np.where((size > 0).all() and (size <= limits.IMAGE_SIDE).all(), size, np.nan)


def _labels_at(positions: Integers, label_at: Sequence[int]) -> Integers:
    outside = (positions < 0) | (positions >= len(label_at))
    if outside.any():
        raise InputError(
            f"predictions: the label {positions[outside][0]} is no position among the {len(label_at):,} names. "
            f"Check {spell('names')} and {spell('class_positions')}."
        )
    return np.array(label_at, np.int64)[positions]


def _in_pixels(side: Source, sizes: Floats) -> Floats:
    row_sizes = sizes[side.image] if is_fractional(side.layout) else None
    if row_sizes is not None and np.isnan(row_sizes).any():
        raise InputError(
            f"{side.place(int(np.isnan(row_sizes[:, 0]).argmax()))}: fractions need the image's size. "
            "Give each target its orig_size, as height and width."
        )
    return to_xywh(side.box, side.layout, row_sizes)


def _predicted_boxes(predicted: Source, truth: Source, frame: str | None) -> Floats:
    if frame is None:
        return _in_pixels(predicted, truth.known_sizes())
    return boxes_out_of_frame(predicted, predicted.image, truth, frame)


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


def _with_classes(side: Source, labels: Integers, distinct: Integers) -> Source:
    classes = [Key(label) for label in distinct.tolist()]
    return dataclasses.replace(side, classes=classes, label=np.searchsorted(distinct, labels).astype(np.int32))


def _largest_coordinate(side: Source) -> float:
    """0 for fractions, which are meant to be small."""
    return 0 if is_fractional(side.layout) else float(np.abs(side.box).max(initial=0))


def _checksums(side: Source, numbers: Floats | None, *columns: Array) -> list[int]:
    """One per image, of its boxes or the `numbers` of its shapes, and of these columns."""
    rows = np.column_stack([side.box if numbers is None else numbers, *columns])
    cuts = np.searchsorted(side.image, np.arange(1, len(side.images)))
    return [zlib.crc32(part.tobytes()) for part in np.split(rows, cuts)]
