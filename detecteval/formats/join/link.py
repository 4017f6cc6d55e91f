"""Joining the two sides onto one list of images and one of classes. Every format takes this one step."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.data.keys import Key
from detecteval.data.masks import Masks
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.join.classes import class_names, class_order, find_classes, unknown_classes
from detecteval.formats.join.sizes import can_be_scaled, with_sizes
from detecteval.formats.source.image_index import ABSENT, ImageIndex, tie_order
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.kernels.pieces import look_up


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
    box: Floats
    in_pixels: bool
    warnings: list[CodedWarning]


def recode(codes: Indices, mapping: Sequence[int]) -> Indices:
    table = np.array(mapping, np.int32)
    return codes if np.array_equal(table, np.arange(table.size)) else look_up(table, codes)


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
    found = ImageIndex(truth.images, truth.origin).find(others, origin, own_ids=True)[0]
    has_ids = any(key.id is not None for key in truth.images)
    absent = (key for key, index in zip(others, found, strict=True) if index == ABSENT and key != Key(None))
    new = list(dict.fromkeys(key if has_ids else Key(None, str(key)) for key in absent))
    if not new:
        return truth
    remedy = "That is right if the detector saw them; --images DIR confirms it."
    if len(new) == len(others) and truth.images:
        remedy = f"None is named like the truth's ({examples([str(key) for key in truth.images])}); check the names."
    message = (
        f"{counted(len(new), 'image')} of {origin} ({examples([str(key) for key in new])}) not in {truth.origin}, "
        f"and so counted as empty: true negatives, on which every prediction is false. {remedy}"
    )
    grown = dataclasses.replace(
        truth,
        images=[*truth.images, *new],
        sizes=np.vstack([truth.known_sizes(), np.full((len(new), 2), np.nan)]),
        files=None,
        aliases=None,
    )
    return in_order(grown).with_warnings(warning_codes.IMAGES_ASSUMED_EMPTY.saying(message))


def link(truth: Source, predictions: Source, reading: Reading) -> Linked:
    """`truth` is in order, and has admitted the predictions' images."""
    truth, predictions = truth.named_like(predictions.images), predictions.named_like(truth.images)
    if predictions.joined_as is None:
        index = ImageIndex(truth.images, truth.origin)
        images, warnings = index.find(predictions.images, predictions.origin, own_ids=predictions.lists_images)
    else:
        images, warnings = predictions.joined_as[0], []
    if ABSENT in images:
        predictions = _on_known_images(truth, predictions, np.array(images), reading)
    image = recode(predictions.image, images)
    classes, class_warnings = (
        (predictions.joined_as[1], []) if predictions.joined_as else find_classes(truth, predictions)
    )
    warnings += class_warnings + unknown_classes(truth, predictions, classes)
    truth = with_sizes(truth, predictions, images, image, warnings)
    in_pixels = can_be_scaled(truth, predictions, image, reading, warnings)
    scale = np.nan_to_num(truth.known_sizes(), nan=1.0)
    truth_box, box = (
        to_xywh(side.box, side.layout, scale[rows] if is_fractional(side.layout) else None)
        for side, rows in ((truth, truth.image), (predictions, image))
    )
    return Linked(truth, predictions, truth_box, image, recode(predictions.label, classes), box, in_pixels, warnings)


def _on_known_images(truth: Source, predictions: Source, images: Indices, reading: Reading) -> Source:
    stray = (images == ABSENT)[predictions.image]
    if not stray.any():
        return predictions
    if reading.options["only_images"] is not None:
        return predictions.keep(~stray)
    keys = [str(predictions.images[code]) for code in np.unique(predictions.image[stray])]
    first = int(stray.argmax())
    raise InputError(
        f"{predictions.place(first)}: the image {predictions.images[predictions.image[first]]} is not in "
        f"{truth.origin} ({counted(len(keys), 'such image')}: {examples(keys)}; the truth has "
        f"{examples([str(key) for key in truth.images], 2)}). Use files of the same split (see --split), list empty "
        "images in the truth, or name those to evaluate with --only-images."
    )


def as_columns(linked: Linked, geometry: str) -> Joined:
    truth, predictions = linked.truth, linked.predictions
    names, name_warnings = class_names(truth.classes, truth.origin, truth.label)
    area, own_area = linked.truth_box[:, 2] * linked.truth_box[:, 3], None
    true_shapes = shapes = checked = None
    if geometry != "bbox" or truth.shapes is not None or predictions.shapes is not None:
        from detecteval.formats.source.shapes import finished_shapes

        true_shapes, shapes = finished_shapes(truth, predictions, linked.image, geometry)
        area = true_shapes.area if isinstance(true_shapes, Masks) else area
        if isinstance(shapes, Masks) and predictions.unboxed is not None:
            own_area = np.where(predictions.unboxed, shapes.area, linked.box[:, 2] * linked.box[:, 3])
    if truth.checked is not None:
        from detecteval.formats.join.classes import checked_names

        checked = checked_names(truth, names)
    if truth.area is not None and not is_fractional(truth.layout):
        area = np.where(np.isnan(truth.area), area, truth.area)
    nobody = np.zeros(area.size, bool)
    known = linked.label >= 0 if linked.label.min(initial=0) < 0 else slice(None)
    score = np.empty(0) if predictions.score is None else predictions.score
    return Joined(
        Truth(
            images=Images(
                ids=tuple(key.id for key in truth.images),
                names=tuple(key.name for key in truth.images),
                sizes=truth.known_sizes(),
                files=None if truth.files is None else tuple(truth.files),
                checked=checked,
            ),
            classes=names,
            image=truth.image,
            label=truth.label,
            box=linked.truth_box,
            area=area,
            crowd=nobody if truth.crowd is None else truth.crowd,
            difficult=nobody if truth.difficult is None else truth.difficult,
            shapes=true_shapes,
            frequencies=tuple(truth.frequencies.get(key.id, "") for key in truth.classes),
            in_pixels=linked.in_pixels,
        ),
        Predictions(
            image=linked.image[known],
            label=linked.label[known],
            score=np.ascontiguousarray(score[known]),
            box=np.ascontiguousarray(linked.box[known]),
            area=None if own_area is None else own_area[known],
            shapes=None if shapes is None else shapes[known],
        ),
        [*truth.warnings, *predictions.warnings, *name_warnings, *linked.warnings],
        (truth.format, predictions.format),
        {},
    )
