"""Segmentations as columns, checked and brought into one code. Nothing reaches pycocotools' C unchecked."""

import dataclasses
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Array, Bytes, Flags, Floats, Integers, spans_of
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError
from detecteval.geometry.base import Geometry
from detecteval.geometry.mask_codes import Coded, MaskFault, check_outline, checked_size, drawn, shape_of
from detecteval.geometry.scanned import ScannedShapes
from detecteval.kernels import loops

Place = Callable[[int], str]


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Segmentations:
    """Each row is a mask, or polygons that wait for the size of their image."""

    masks: Masks  # a row that waits has size 0, and the box around its polygons
    numbers: Floats  # x, y, x, y, ... of all polygons
    polygon_span: Integers  # per polygon, its place in `numbers`
    polygons: Integers  # per row, its place in `polygon_span`

    def __getitem__(self, rows: Any) -> "Segmentations":
        return dataclasses.replace(self, masks=self.masks[rows], polygons=self.polygons[rows])

    @property
    def waiting(self) -> Flags:
        return np.asarray(self.masks.size[:, 0] == 0)


def gather_masks(values: Iterable[Any], count: int) -> tuple[Segmentations, Floats, dict[int, str]]:
    """The segmentations, the box around each, and the rows that are broken."""
    if isinstance(values, ScannedShapes):
        scan, singly = values.columns, values.others()
        codes, span, size = scan.codes, spans_of(scan.code_length), scan.size.astype(np.int64)
        numbers, lengths, polygons = [scan.numbers], scan.list_length.tolist(), spans_of(scan.lists)
    else:
        span, size, polygons = np.zeros((3, count, 2), np.int64)
        codes, numbers, lengths, singly = np.empty(0, np.uint8), [np.empty(0)], [], enumerate(values)
    faults, more_codes = {}, {}
    for row, value in singly:
        try:
            shape = shape_of(value)
        except MaskFault as fault:
            faults[row] = str(fault)
            continue
        if isinstance(shape, Coded):
            size[row], more_codes[row] = shape[:2], shape.code
        else:
            polygons[row] = len(lengths), len(lengths) + len(shape)
            numbers += shape
            lengths += map(len, shape)
    for row in np.flatnonzero(size[:, 0] * size[:, 1] > limits.MASK_PIXELS).tolist():
        try:
            checked_size(size[row].tolist())
        except MaskFault as fault:
            faults[row], size[row] = str(fault), 0
    pool, polygon_span = np.concatenate(numbers), spans_of(np.array(lengths, np.int64))
    box = _boxes_around(pool, polygon_span, polygons)
    box[list(faults)] = np.nan
    masks = _measured(_with_codes(codes, span, more_codes), span, size, np.zeros(count), box, size[:, 0] > 0)
    for row in np.flatnonzero(masks.area < 0).tolist():
        faults[row] = (
            f"the mask's run lengths are damaged, or do not fill its {size[row, 1]} by {size[row, 0]} "
            "pixels. Encode it again."
        )
    return Segmentations(masks, pool, polygon_span, polygons), masks.box, faults


def _boxes_around(numbers: Floats, polygon_span: Integers, polygons: Integers) -> Floats:
    box, rows = np.zeros((len(polygons), 4)), np.flatnonzero(polygons[:, 1] > polygons[:, 0])
    rows = rows[np.argsort(polygons[rows, 0])]  # in this order, their numbers follow one another
    for axis in (0, 1) if rows.size else ():
        values, starts = numbers[axis::2], polygon_span[polygons[rows, 0], 0] // 2
        box[rows, axis] = low = np.minimum.reduceat(values, starts)
        box[rows, axis + 2] = np.maximum.reduceat(values, starts) - low
    return box


def _with_codes(codes: Bytes, span: Integers, more: dict[int, bytes]) -> Bytes:
    """`codes` and then `more`, whose rows' places are written into `span`."""
    if not more:
        return codes
    span[list(more)] = codes.size + spans_of(np.fromiter(map(len, more.values()), np.int64))
    return np.frombuffer(b"".join([codes.data, *more.values()]), np.uint8)


def _measured(codes: Bytes, span: Integers, size: Integers, area: Floats, box: Floats, wanted: Flags) -> Masks:
    """Writes the `wanted` rows of `area` and `box`."""
    if wanted.all():
        return Masks(codes, span, size, *loops.measure_masks(codes, span, size))
    area[wanted], box[wanted] = loops.measure_masks(codes, span[wanted], size[wanted])
    return Masks(codes, span, size, area, box)


def drawn_where_sized(shapes: Segmentations, sizes: Floats, fractions: bool, place: Place) -> Segmentations:
    """With the polygons drawn whose image's width and height, `sizes[row]`, are known."""
    wanted, masks = shapes.waiting & ~np.isnan(sizes[:, 0]), shapes.masks
    if not wanted.any():
        return shapes
    rows, codes, size_of = np.flatnonzero(wanted), {}, functools.cache(checked_size)
    farthest = np.abs(masks.box[rows]).sum(axis=1) * (sizes[rows].max(axis=1) if fractions else 1)
    spans, numbers = shapes.polygon_span.tolist(), shapes.numbers
    for row, (first, last), (width, height), reach in zip(
        rows.tolist(), shapes.polygons[rows].tolist(), sizes[rows].tolist(), farthest.tolist(), strict=True
    ):
        parts = [numbers[begin:end] for begin, end in spans[first:last]]
        parts = [(part.reshape(-1, 2) * (width, height)).ravel() for part in parts] if fractions else parts
        try:
            size = size_of((height, width))
            if reach * sum(map(len, parts)) > limits.OUTLINE:  # otherwise it cannot be that long
                check_outline(parts)
            codes[row] = drawn(parts, *size)
        except MaskFault as fault:
            raise InputError(f"{place(row)}: {fault}") from None
    span, all_sizes = masks.span.copy(), masks.size.copy()
    all_sizes[rows] = sizes[rows, ::-1]
    pool = _with_codes(masks.codes, span, codes)
    masks = _measured(pool, span, all_sizes, masks.area.copy(), masks.box.copy(), wanted)
    if not masks.size.all():
        return dataclasses.replace(shapes, masks=masks)
    return Segmentations(masks, np.empty(0), span[:0], np.zeros_like(span))


def finished_masks(shapes: Segmentations, sizes: Floats, fractions: bool, place: Place) -> Masks:
    """Every row as a mask of its image, whose width and height are `sizes[row]`."""
    shapes = drawn_where_sized(shapes, sizes, fractions, place)
    if (waiting := shapes.waiting).any():
        raise InputError(
            f"{place(int(waiting.argmax()))}: polygons need the size of their image, which is unknown. Give it in the "
            "truth, or give --images DIR."
        )
    size = shapes.masks.size
    if (odd := (size[:, 1] != sizes[:, 0]) | (size[:, 0] != sizes[:, 1])).any():
        row = int(odd.argmax())
        raise InputError(
            f"{place(row)}: the mask is {size[row, 1]} by {size[row, 0]} pixels, but its image is {sizes[row, 0]:g} by "
            f"{sizes[row, 1]:g}. Resize masks to their image; a size is [height, width]."
        )
    return shapes.masks


def sizes_of_masks(shapes: Segmentations, image: Array, sizes: Floats) -> Floats:
    """`sizes` with the unknown ones taken from the images' masks."""
    sizes, rows = sizes.copy(), np.isnan(sizes[:, 0])[image] & ~shapes.waiting
    sizes[image[rows]] = shapes.masks.size[rows, ::-1]
    return sizes


class MaskGeometry(Geometry):
    plural = "masks"
    takes_polygons = True
