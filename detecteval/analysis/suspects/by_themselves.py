"""Faults that the labels show by themselves, whatever the model predicts."""

import dataclasses

import numpy as np

from detecteval.analysis.box_pairs import Boxes, box_pairs
from detecteval.analysis.matched import Matched
from detecteval.analysis.suspects.listing import DEGENERATE, DUPLICATE, Suspects, suspected_objects
from detecteval.analysis.suspects.witnesses import SUPPORTED, Witnesses
from detecteval.data.arrays import Integers, take_rows
from detecteval.data.columns import Predictions, Truth
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps, find_overlaps
from detecteval.geometry.registry import geometry_named

_DOUBLE_IOU = 0.7  # separate objects seldom overlap more


def degenerate_labels(matched: Matched, witnesses: Witnesses) -> Suspects:
    assert matched.scene is not None
    truth, _ = matched.scene
    left, top, width, height = truth.box.T
    geometry = geometry_named(matched.matches.protocol.geometry)
    is_empty = (
        (width <= 0) | (height <= 0) if geometry.is_plain_box else (truth.area <= 0) & (not geometry.takes_points)
    )
    image_width, image_height = truth.images.sizes.take(truth.image, axis=0).T
    is_outside = (left + width < 0) | (top + height < 0) | (left >= image_width) | (top >= image_height)
    is_outside &= geometry.lies_in_pixels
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
    among_weak, original, iou = _doubles(truth, weak, matched.matches.protocol)
    copy = weak[among_weak]
    is_lesser = (support[copy] < support[original]) | ((support[copy] == support[original]) & (copy > original))
    is_double = is_lesser & witnesses.open_to_doubt[original]
    copy, iou = copy[is_double], np.minimum(iou[is_double], 1)
    closeness = np.sqrt((iou - _DOUBLE_IOU) / (1 - _DOUBLE_IOU))
    return suspected_objects(matched, DUPLICATE, copy, closeness * (1 - support[copy]), overlap=iou)


def _doubles(truth: Truth, rows: Integers, protocol: Protocol) -> Overlaps:
    """Each of `rows`, by its place among them, with the objects of its class that lie on it."""
    geometry = geometry_named(protocol.geometry)
    if geometry.is_told_by_its_box:
        every_box = Boxes(truth.image, truth.box, truth.label)
        return box_pairs(every_box.take(rows), every_box, _DOUBLE_IOU)
    copies = Predictions(**take_rows(truth, rows, "image", "label", "box", "shapes"), score=np.zeros(rows.size))
    ranking = Ranking.of(copies.image, copies.label, copies.score, images=len(truth.images), classes=len(truth.classes))
    exact = dataclasses.replace(protocol, crowds="ordinary", probabilistic=False)
    pairs = find_overlaps(truth, copies, ranking, exact, least=_DOUBLE_IOU)
    return pairs._replace(row=ranking.source[pairs.row])
