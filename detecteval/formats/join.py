"""Joining the two sides onto one list of images and one of classes."""

import dataclasses
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.columns import Images, Predictions, Truth
from detecteval.data.problems import InputError, Notice, counted, examples
from detecteval.formats.boxes import to_xywh
from detecteval.formats.image_tables import ImageTable, groups_of
from detecteval.formats.join_classes import class_names, class_order, find_classes, unknown_classes
from detecteval.formats.join_images import ABSENT, ImageIndex, tie_order
from detecteval.formats.source import Source


class Joined(NamedTuple):
    truth: Truth
    predictions: Predictions
    notices: list[Notice]


def recode(codes: Indices, mapping: list[int]) -> Indices:
    table = np.array(mapping, np.int32)
    return codes if np.array_equal(table, np.arange(table.size)) else table[codes]


def in_order(truth: Source) -> Source:
    """The truth with its images in the order that breaks ties, and its classes in the order of the results."""
    images, classes = tie_order(truth.images), class_order(truth.classes)
    return dataclasses.replace(
        truth,
        images=[truth.images[index] for index in images],
        sizes=None if truth.sizes is None else truth.sizes[images],
        image=recode(truth.image, np.argsort(images).tolist()),
        classes=[truth.classes[index] for index in classes],
        label=recode(truth.label, np.argsort(classes).tolist()),
    )


def join(truth: Source, predictions: Source, groups: ImageTable | None) -> Joined:
    truth = in_order(truth)
    index = ImageIndex(truth.images, truth.origin)
    images, notices = index.find(predictions.images, predictions.origin, own_ids=predictions.lists_images)
    image = recode(predictions.image, images)
    if ABSENT in images and (stray := np.flatnonzero(image < 0)).size:
        keys = [str(predictions.images[code]) for code in np.unique(predictions.image[stray])]
        raise InputError(
            f"{predictions.place(int(stray[0]))}: the image {predictions.images[predictions.image[stray[0]]]} is not "
            f"in {truth.origin} ({counted(len(keys), 'such image')}: {examples(keys)}). Use files of the same split."
        )
    classes, class_notices = find_classes(truth, predictions)
    names, name_notices = class_names(truth.classes, truth.origin)
    notices += class_notices + name_notices + unknown_classes(truth, predictions, classes)
    label = recode(predictions.label, classes)
    known = label >= 0 if ABSENT in classes else slice(None)
    box = to_xywh(truth.box, truth.layout)
    area: Floats = box[:, 2] * box[:, 3]
    assert truth.area is not None and truth.crowd is not None and truth.difficult is not None
    assert predictions.score is not None
    ids, file_names = zip(*truth.images, strict=True) if truth.images else ((), ())
    sizes = np.full((len(ids), 2), np.nan) if truth.sizes is None else truth.sizes
    return Joined(
        Truth(
            images=Images(
                ids=ids, names=file_names, sizes=sizes, groups=groups and groups_of(truth.images, truth.origin, groups)
            ),
            classes=names,
            image=truth.image,
            label=truth.label,
            box=box,
            area=np.where(np.isnan(truth.area), area, truth.area),
            crowd=truth.crowd,
            difficult=truth.difficult,
        ),
        Predictions(image=image[known], label=label[known], score=predictions.score[known], box=predictions.box[known]),
        [*truth.notices, *predictions.notices, *notices],
    )
