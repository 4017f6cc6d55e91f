"""Masks and keypoints on their way from a reader to the joined columns."""

import dataclasses
from collections.abc import Iterable
from typing import Any

import numpy as np

from detecteval.data.arrays import Floats, Indices
from detecteval.data.keypoints import box_around
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError
from detecteval.formats.source.source import Source
from detecteval.geometry.keypoints import gather_keypoints
from detecteval.geometry.layouts import is_fractional
from detecteval.geometry.masks import Segmentations, drawn_where_sized, finished_masks, gather_masks, sizes_of_masks


def with_shapes(source: Source, values: Iterable[Any], geometry: str) -> Source:
    """Rows without a box of their own get the one around their shape."""
    shapes, around, faults = (gather_masks if geometry == "segm" else gather_keypoints)(values, source.image.size)
    unboxed = np.asarray(np.isnan(source.box).all(axis=1))
    if isinstance(shapes, np.ndarray) and source.score is None and unboxed.any():
        around = box_around(shapes, labelled_only=True)
    box = around if unboxed.all() else np.where(unboxed[:, None], around, source.box)
    return dataclasses.replace(source, shapes=shapes, unboxed=unboxed, box=box, faults=faults | dict(source.faults))


def with_polygons_drawn(truth: Source) -> Source:
    """Those on images of known size: once, however many predictions are joined to it."""
    if not isinstance(truth.shapes, Segmentations):
        return truth
    sizes = truth.known_sizes()[truth.image]
    return dataclasses.replace(
        truth, shapes=drawn_where_sized(truth.shapes, sizes, is_fractional(truth.layout), truth.place)
    )


def finished_shapes(truth: Source, predictions: Source, image: Indices, geometry: str) -> list[Masks | Floats | None]:
    """The shapes of both sides, where they have any. `image` is each prediction's among the truth's."""
    sides, sizes = ((truth, truth.image), (predictions, image)), truth.known_sizes()
    for side, rows in sides:
        if side.shapes is None and rows.size and geometry != "bbox":
            formats = "COCO JSON or YOLO polygons" if geometry == "segm" else "COCO JSON"
            raise InputError(
                f"{side.origin}: --iou-type {geometry} reads {formats}, and this is {side.format}. Convert it."
            )
        if isinstance(side.shapes, Segmentations):
            sizes = sizes_of_masks(side.shapes, rows, sizes)
    finished: list[Masks | Floats | None] = []
    for side, rows in sides:
        if isinstance(side.shapes, Segmentations):
            finished.append(
                finished_masks(side.shapes, sizes.take(rows, axis=0), is_fractional(side.layout), side.place)
            )
        else:
            finished.append(side.shapes)
    return finished
