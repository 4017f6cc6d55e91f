"""A training loop's batch: lists with one dict of arrays or tensors per image."""

import dataclasses
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Array, Floats, Integers
from detecteval.data.columns import Id
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError
from detecteval.data.spelling import spell
from detecteval.formats.checks.rows import checked
from detecteval.formats.join.link import Joined, Linked, as_columns
from detecteval.formats.join.sizes import boxes_out_of_frame
from detecteval.formats.readers.batch_images import (
    Item,
    image_file,
    image_id,
    image_name,
    original_size,
    refuse_other_order,
)
from detecteval.formats.readers.batch_side import BatchSide, refuse_moved_shapes
from detecteval.formats.readers.frameworks.own_formats import layout_of_side
from detecteval.formats.source.labels import Labels, Named, class_number, numbered
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Reach
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import TURNED_BOXES, geometry_named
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
    names: Mapping[int, str] | None = None  # by label, as the user gave them
    needs_numbers: bool = False  # an option refers to the classes by number
    stated_truth_layout: str | None = None  # as the user named it for that very side
    stated_layout: str | None = None


class Batch(NamedTuple):
    linked: Linked
    joined: Joined  # its classes are named by their labels
    sizes: Floats  # per image, from `orig_size`
    entries: list[Entry]
    largest: tuple[float, float]  # the largest coordinate of the objects, and of the predictions
    negative_boxes: int
    zero_boxes: int  # true ones, which look like padding
    learnt: tuple[Named, ...]  # the names that the labels came with


def refuse_unfit(reading: BatchReading) -> None:
    refuse_moved_shapes(reading.geometry, reading.frame, reading.layout, reading.truth_layout)


def read_batch(predictions: Sequence[Item], targets: Sequence[Item], reading: BatchReading) -> Batch:
    if len(predictions) != len(targets):
        raise InputError(f"{len(predictions)} predictions go with {len(targets)} targets. Give one of each per image.")
    geometry = geometry_named(reading.geometry)
    refuse_other_order(targets, predictions)
    pairs = list(zip(targets, predictions, strict=True))
    ids = [image_id(pair, f"Image {index} of the batch") for index, pair in enumerate(pairs)]
    sizes = np.array(list(map(original_size, pairs))).reshape(-1, 2)
    true_side = BatchSide(targets, scored=False, attributes=read_from_files(reading.strata))
    truth_option = None if reading.truth_layout == reading.layout else "truth_box_format"
    truth_layout = layout_of_side(
        targets, "targets", reading.truth_layout, "truth_box_format", reading.stated_truth_layout
    )
    layout = layout_of_side(predictions, "predictions", reading.layout, "box_format", reading.stated_layout)
    refuse_moved_shapes(reading.geometry, None, layout, truth_layout)
    truth, true_keys, true_numbers = true_side.read(truth_layout, geometry, truth_option)
    predicted_side = BatchSide(predictions, scored=True, unscored=reading.unscored)
    predicted, predicted_keys, predicted_numbers = predicted_side.read(layout, geometry, "box_format")
    if reading.label_at is not None:
        predicted_keys = _labels_at(predicted_keys, reading.label_at)
    (true_labels, predicted_labels), learnt = numbered(
        [true_keys, predicted_keys], reading.names, by_number=reading.needs_numbers
    )
    if reading.ancestors:
        from detecteval.formats.join.verified import copied_to_ancestors

        sound = checked(truth, scored=False, skip_invalid=False)
        truth, true_labels = copied_to_ancestors(sound, true_labels, reading.ancestors)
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
        warnings=[] if reading.frame else list(_size_warnings(pairs)),
    )
    joined = as_columns(linked, reading.geometry, reading.reach)
    images = dataclasses.replace(
        joined.truth.images, names=tuple(map(image_name, pairs)), sizes=sizes, files=tuple(map(image_file, pairs))
    )
    joined = joined._replace(truth=dataclasses.replace(joined.truth, images=images))
    joined = joined._replace(warnings=_advised(joined.warnings))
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
        learnt=learnt,
    )


def _advised(warnings: list[CodedWarning]) -> list[CodedWarning]:
    advice = f" {spell('iou_type', TURNED_BOXES)} compares them as they are."
    return [
        own._replace(message=own.message + advice) if own.code == warning_codes.TURNED_BOXES.name else own
        for own in warnings
    ]


def _size_warnings(pairs: Sequence[tuple[Item, Item]]) -> Iterator[CodedWarning]:
    sized = (pair for pair in pairs if pair[1].get("orig_size") is not None)
    if any((np.abs(original_size([target]) - original_size([found])) > 1).any() for target, found in sized):
        yield warning_codes.IMAGE_SIZES_DISAGREE.saying(
            "The targets and the predictions give different sizes for some images. If the images were resized, bring "
            f"the boxes back to the targets' size, or give {spell('pred_frame')}."
        )


def _labels_at(positions: Labels, label_at: Sequence[int]) -> Labels:
    label_of = dict(enumerate(label_at))
    if outside := [key for key in positions.keys if key.id not in label_of]:
        raise InputError(
            f"predictions: the label {outside[0]} is no position among the {len(label_at):,} names. "
            f"Check {spell('names')} and {spell('class_positions')}."
        )
    return Labels([Key(label_of[class_number(key)]) for key in positions.keys], positions.code, {})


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
