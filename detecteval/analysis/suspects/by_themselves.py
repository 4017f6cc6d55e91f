"""Faults that the labels show by themselves, whatever the model predicts."""

import numpy as np

from detecteval.analysis.matched import Matched
from detecteval.analysis.suspects.box_pairs import Boxes, box_pairs
from detecteval.analysis.suspects.listing import DEGENERATE, DUPLICATE, Suspects, suspected_objects
from detecteval.analysis.suspects.witnesses import SUPPORTED, Witnesses
from detecteval.geometry.registry import geometry_named

_DOUBLE_IOU = 0.7  # separate objects seldom overlap more


def degenerate_labels(matched: Matched, witnesses: Witnesses) -> Suspects:
    assert matched.scene is not None
    truth, _ = matched.scene
    left, top, width, height = truth.box.T
    is_plain_box = geometry_named(matched.matches.protocol.geometry).is_plain_box
    is_empty = (width <= 0) | (height <= 0) if is_plain_box else truth.area <= 0
    image_width, image_height = truth.images.sizes.take(truth.image, axis=0).T
    is_outside = (left + width < 0) | (top + height < 0) | (left >= image_width) | (top >= image_height)
    # An object that a prediction finds is there, whatever its file says of the image's size.
    is_faulty = (is_empty | is_outside) & ~matched.matches.found()
    objects = np.flatnonzero(is_faulty & witnesses.open_to_doubt)
    return suspected_objects(matched, DEGENERATE, objects, np.ones(objects.size))


def duplicate_labels(matched: Matched, witnesses: Witnesses) -> Suspects:
    """Of two like labels, the one with less support, or else the later. A model that finds both speaks for both."""
    assert matched.scene is not None
    truth, _ = matched.scene
    support = witnesses.support
    weak = np.flatnonzero(witnesses.open_to_doubt & (support < SUPPORTED))
    every_box = Boxes(truth.image, truth.box, truth.label)
    among_weak, original, iou = box_pairs(every_box.take(weak), every_box, _DOUBLE_IOU)
    copy = weak[among_weak]
    is_lesser = (support[copy] < support[original]) | ((support[copy] == support[original]) & (copy > original))
    is_double = is_lesser & witnesses.open_to_doubt[original]
    copy, iou = copy[is_double], np.minimum(iou[is_double], 1)
    closeness = np.sqrt((iou - _DOUBLE_IOU) / (1 - _DOUBLE_IOU))
    return suspected_objects(matched, DUPLICATE, copy, closeness * (1 - support[copy]), overlap=iou)
