"""The labels that Hugging Face's image processors make.

Their boxes are fractions of the processed image, padding included. Their areas and masks are in its pixels, and their
keypoints in those of the original.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import CodedWarning, InputError
from detecteval.formats.readers.frameworks.restated import KEYPOINTS_KEY, EnlargedMasks, Restated, rows_of
from detecteval.geometry.layouts import look_like_fractions

_FRACTIONS = "cxcywhn"
_ROUNDING = 0.01  # of a side, by which resizing may change an image's shape
_LEAST_CHANCE = 1e-3


def recognises(given: Any) -> bool:
    return isinstance(given, Mapping) and "class_labels" in given and "labels" not in given


def restate(labels: Mapping[str, Any], content: Floats | None = None) -> Restated:
    """`content` is the height and width of the processed image without its padding, where that is known."""
    item = Restated({**labels, "labels": labels["class_labels"]})
    item.layout = item.own_format = _FRACTIONS
    box = rows_of(labels.get("boxes", ()), 4, "'boxes'")
    is_filler = (box == box[:, :1]).all(axis=1) & (box[:, 0] <= 0)  # it must stay all one number
    if not look_like_fractions(box[~is_filler]):
        raise InputError(
            "beside class_labels, boxes are fractions of the image, and these are not. Let the image processor "
            "convert them (do_convert_annotations=True), or call the key 'labels' and name the format."
        )
    original = _size(labels, "orig_size")
    if original is None:
        return item
    canvas = _size(labels, "size")
    canvas = original if canvas is None else canvas
    if content is None:
        content = canvas
        shape = original / canvas
        item.unpadded_share = (shape / shape.max())[::-1]
    to_original = original / content
    item.layout = "cxcywh"
    item["boxes"] = np.where(is_filler[:, None], box, box * np.tile((canvas * to_original)[::-1], 2))
    if labels.get("area") is not None:
        item["area"] = rows_of(np.reshape(as_array(labels["area"]), (-1, 1)), 1, "'area'") * to_original.prod()
    if labels.get("masks") is not None:
        item["masks"] = EnlargedMasks(labels["masks"], (0, 0), *np.array([content, original], int).tolist())
    if labels.get(KEYPOINTS_KEY) is not None and len(box) and len(labels[KEYPOINTS_KEY]) % len(box) == 0:
        item[KEYPOINTS_KEY] = as_array(labels[KEYPOINTS_KEY]).reshape(len(box), -1)
    return item


def _size(labels: Mapping[str, Any], key: str) -> Floats | None:
    if labels.get(key) is None:
        return None
    sizes = rows_of(labels[key], 2, repr(key))
    if len(sizes) != 1 or not (sizes >= 1).all():
        raise InputError(f"{key!r} is not one height and width. Give each image its own dict of labels.")
    return sizes.ravel()


def is_processed_batch(given: Any) -> bool:
    """The processor's whole output."""
    labels = given.get("labels") if isinstance(given, Mapping) else None
    return isinstance(labels, list | tuple) and bool(labels) and recognises(labels[0])


def images_of_batch(batch: Mapping[str, Any]) -> list[Any]:
    """Its `pixel_mask` tells how much of each image is padding."""
    if batch.get("pixel_mask") is None or len(batch["pixel_mask"]) != len(batch["labels"]):
        return list(batch["labels"])
    masks = (as_array(mask) != 0 for mask in batch["pixel_mask"])
    contents = [np.array([mask.any(axis=1).sum(), mask.any(axis=0).sum()], float) for mask in masks]
    return list(map(restate, batch["labels"], contents))


def padding_warnings(items: Sequence[Restated]) -> Iterator[CodedWarning]:
    """Labels alone do not tell a padded image from a stretched one. But no box ever reaches into padding."""
    chance = 1.0
    for item in items:
        if item.unpadded_share is None or item.unpadded_share.min() > 1 - _ROUNDING:
            continue
        box = item["boxes"][item["boxes"][:, 2] > 0]
        reach = (box[:, :2] + box[:, 2:] / 2) / as_array(item["orig_size"]).ravel()[::-1]
        if (reach > item.unpadded_share + _ROUNDING).any():
            return
        chance *= item.unpadded_share.min() ** len(box)
    if chance < _LEAST_CHANCE:
        yield warning_codes.LABELS_PADDED.saying(
            "The labels seem to be fractions of padded images, but were read as fractions of the originals. They then "
            "fit only predictions that are squeezed alike, and count as smaller than they are. Give the image "
            "processor's whole output, with its pixel_mask, or make the labels with do_pad=False."
        )
