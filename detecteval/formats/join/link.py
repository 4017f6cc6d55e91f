"""Joining the two sides onto one list of images and one of classes. Every format takes this one step."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.join.classes import checked_names, class_names, class_order, find_classes, unknown_classes
from detecteval.formats.join.sizes import boxes_out_of_frame, can_be_scaled, with_sizes, with_sizes_for_frame
from detecteval.formats.source.image_index import ABSENT, ImageIndex, tie_order
from detecteval.formats.source.request import Reading
from detecteval.formats.source.shapes import FinishedShapes, finished_shapes, or_of_boxes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Reach
from detecteval.geometry.layouts import box_areas, is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named
from detecteval.kernels.loops import look_up


class Joined(NamedTuple):
    truth: Truth
    predictions: Predictions
    warnings: list[CodedWarning]
    formats: tuple[str, str]
    settings: dict[str, Any]


class Linked(NamedTuple):
    """Both sides over the truth's images, in pixels where sizes are known. Predictions of unknown classes are -1."""

    truth: Source
    predictions: Source
    truth_box: Floats
    image: Indices
    label: Indices
    classes: Sequence[int]  # for each class of the predictions, its label
    box: Floats
    in_pixels: bool
    warnings: list[CodedWarning]


def recode(codes: Indices, mapping: Sequence[int]) -> Indices:
    table = np.array(mapping, np.int32)
    changes_nothing = np.array_equal(table, np.arange(table.size))
    return codes if changes_nothing else look_up(table, codes)


def in_order(truth: Source) -> Source:
    """The truth with its images in the order that breaks ties, and its classes in the order of the results."""
    images = tie_order(truth.images)
    classes = list(range(len(truth.classes))) if truth.ordered else class_order(truth.classes)
    return dataclasses.replace(
        truth.keep_images(images),
        classes=[truth.classes[index] for index in classes],
        label=recode(truth.label, np.argsort(classes).tolist()),
    )


def admit_images(truth: Source, others: Sequence[Key], origin: str) -> Source:
    """A truth that cannot list its images gains, as empty ones, those that only `origin` has."""
    if truth.lists_images:
        return truth
    truth = truth.named_like(others)
    new = _images_not_in(truth, others, origin)
    if not new:
        return truth
    remedy = f"That is right if the detector saw them; a folder or list as {spell('images')} confirms it."
    if len(new) == len(others) and truth.images:
        remedy = f"None is named like the truth's ({_examples_of(truth.images)}); check the names."
    message = (
        f"{counted(len(new), 'image')} of {origin} ({_examples_of(new)}) not in {truth.origin}, "
        f"and so counted as empty: true negatives, on which every prediction is false. {remedy}"
    )
    return _with_empty_images(truth, new).with_warnings(warning_codes.IMAGES_ASSUMED_EMPTY.saying(message))


def with_all_images(truth: Source, others: Sequence[Key], origin: str) -> Source:
    """Its own images and the `others` are all that there are."""
    new = [] if truth.lists_images else _images_not_in(truth, others, origin)
    return dataclasses.replace(_with_empty_images(truth, new) if new else truth, lists_images=True)


def _with_empty_images(truth: Source, new: Sequence[Key]) -> Source:
    grown = dataclasses.replace(
        truth,
        images=[*truth.images, *new],
        sizes=np.vstack([truth.known_sizes(), np.full((len(new), 2), np.nan)]),
        files=None,
        aliases=None,
    )
    return in_order(grown)


def _images_not_in(truth: Source, others: Sequence[Key], origin: str) -> list[Key]:
    """Each once, and by name alone if that is how the truth knows its images."""
    positions, _ = ImageIndex(truth.images, truth.origin).find(others, origin, own_ids=True)
    absent = [key for key, position in zip(others, positions, strict=True) if position == ABSENT and key != Key(None)]
    if all(key.id is None for key in truth.images):
        absent = [Key(None, str(key)) for key in absent]
    return list(dict.fromkeys(absent))


def _examples_of(keys: Sequence[Key], most: int = 4) -> str:
    return examples([str(key) for key in keys], most)


def link(truth: Source, predictions: Source, reading: Reading) -> Linked:
    """`truth` is in order, and has admitted the predictions' images."""
    true_images = truth.images  # each side is compared with the other's names as they were given
    truth = truth.named_like(predictions.images)
    predictions = predictions.named_like(true_images)

    images, warnings = _image_positions(truth, predictions)
    if ABSENT in images:
        predictions = _on_known_images(truth, predictions, np.array(images), reading)
    image = recode(predictions.image, images)

    classes, class_warnings = _class_positions(truth, predictions)
    if reading.merging is not None:
        from detecteval.formats.join.merged import with_merged_placed

        classes = with_merged_placed(truth, predictions.classes, classes, reading.merging)
    warnings += class_warnings + unknown_classes(truth, predictions, classes)
    label = recode(predictions.label, classes)

    truth = with_sizes(truth, predictions, images, image, warnings)
    in_pixels = can_be_scaled(truth, predictions, image, reading, warnings)
    scale = np.nan_to_num(truth.known_sizes(), nan=1.0)
    truth_box = _scaled_xywh(truth, truth.image, scale)
    if frame := reading.options["pred_frame"]:
        truth = with_sizes_for_frame(truth, image, frame)
        box = boxes_out_of_frame(predictions, image, truth, frame)
    else:
        box = _scaled_xywh(predictions, image, scale)
    return Linked(truth, predictions, truth_box, image, label, classes, box, in_pixels, warnings)


def _image_positions(truth: Source, predictions: Source) -> tuple[list[int], list[CodedWarning]]:
    """Where each of the predictions' images stands among the truth's."""
    if predictions.joined_as is not None:
        images, _ = predictions.joined_as
        return images, []
    index = ImageIndex(truth.images, truth.origin)
    return index.find(predictions.images, predictions.origin, own_ids=predictions.lists_images)


def _class_positions(truth: Source, predictions: Source) -> tuple[list[int], list[CodedWarning]]:
    """Where each of the predictions' classes stands among the truth's."""
    if predictions.joined_as is not None:
        _, classes = predictions.joined_as
        return classes, []
    return find_classes(truth, predictions)


def _scaled_xywh(side: Source, image: Indices, image_sizes: Floats) -> Floats:
    row_sizes = image_sizes[image] if is_fractional(side.layout) else None
    return to_xywh(side.box, side.layout, row_sizes)


def _on_known_images(truth: Source, predictions: Source, images: Indices, reading: Reading) -> Source:
    stray = (images == ABSENT)[predictions.image]
    if not stray.any():
        return predictions
    if reading.options["only_images"] is not None:
        return predictions.keep(~stray)
    unknown = [predictions.images[code] for code in np.unique(predictions.image[stray])]
    if reading.hierarchical:
        message = (
            f"{counted(int(stray.sum()), 'box')} of {predictions.origin} left out, on {counted(len(unknown), 'image')} "
            f"({_examples_of(unknown)}) with neither a box nor a label. Check that the files are of one split."
        )
        return predictions.keep(~stray).with_warnings(warning_codes.IMAGES_NOT_JUDGED.saying(message))
    first = int(stray.argmax())
    first_image = predictions.images[predictions.image[first]]
    raise InputError(
        f"{predictions.place(first)}: the image {first_image} is not in {truth.origin} "
        f"({counted(len(unknown), 'such image')}: {_examples_of(unknown)}; the truth has "
        f"{_examples_of(truth.images, 2)}). Use files of the same split (see {spell('split')}), list empty "
        f"images in the truth, or name those to evaluate with {spell('only_images')}."
    )


def as_columns(linked: Linked, geometry_name: str, reach: Reach | None) -> Joined:
    truth = linked.truth
    predictions = linked.predictions
    names, name_warnings = class_names(truth.classes, truth.origin, truth.label)
    true_shapes, predicted_shapes = finished_shapes(truth, predictions, linked.image)
    geometry = geometry_named(geometry_name)
    true_shapes = or_of_boxes(true_shapes, linked.truth_box, geometry)
    predicted_shapes = or_of_boxes(predicted_shapes, linked.box, geometry)
    if true_shapes.shapes is not None and predicted_shapes.shapes is not None:
        geometry.refuse_unfit(true_shapes.shapes, predicted_shapes.shapes, reach, (truth.place, predictions.place))
    return Joined(
        truth=_truth_columns(linked, names, true_shapes),
        predictions=_prediction_columns(linked, predicted_shapes),
        warnings=[*truth.warnings, *predictions.warnings, *name_warnings, *linked.warnings],
        formats=(truth.format, predictions.format),
        settings={},
    )


def _truth_columns(linked: Linked, names: tuple[str, ...], finished: FinishedShapes) -> Truth:
    truth = linked.truth
    area = box_areas(linked.truth_box) if finished.area is None else finished.area
    if truth.area is not None and not is_fractional(truth.layout):
        area = np.where(np.isnan(truth.area), area, truth.area)
    nobody = np.zeros(area.size, bool)
    return Truth(
        images=_images_of(truth, names),
        classes=names,
        image=truth.image,
        label=truth.label,
        box=linked.truth_box,
        area=area,
        crowd=nobody if truth.crowd is None else truth.crowd,
        difficult=nobody if truth.difficult is None else truth.difficult,
        shapes=finished.shapes,
        frequencies=tuple(truth.frequencies.get(key.id, "") for key in truth.classes),
        in_pixels=linked.in_pixels,
        ids=truth.ids,
    )


def _images_of(truth: Source, names: tuple[str, ...]) -> Images:
    return Images(
        ids=tuple([key.id for key in truth.images]),
        names=tuple([key.name for key in truth.images]),
        sizes=truth.known_sizes(),
        files=None if truth.files is None else tuple(truth.files),
        checked=None if truth.checked is None else checked_names(truth, names),
    )


def _prediction_columns(linked: Linked, finished: FinishedShapes) -> Predictions:
    """Without the predictions of unknown classes."""
    predictions = linked.predictions
    has_unknown = linked.label.min(initial=0) < 0
    known = linked.label >= 0 if has_unknown else slice(None)  # a slice copies nothing
    score = np.empty(0) if predictions.score is None else predictions.score
    area = None
    if finished.area is not None and predictions.unboxed is not None:
        # As in pycocotools, a prediction that has a box of its own is measured by that.
        area = np.where(predictions.unboxed, finished.area, box_areas(linked.box))[known]
    return Predictions(
        image=linked.image[known],
        label=linked.label[known],
        score=np.ascontiguousarray(score[known]),
        box=np.ascontiguousarray(linked.box[known]),
        area=area,
        shapes=None if finished.shapes is None else finished.shapes[known],
    )
