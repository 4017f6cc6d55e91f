"""Segmentations of every kind, checked and brought into one code. Nothing reaches pycocotools' C unchecked."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats, Integers
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError, quoted
from detecteval.formats import limits
from detecteval.formats.source import to_id
from detecteval.kernels import loops

_LISTS = (list, tuple, np.ndarray)


class Coded(NamedTuple):
    height: int
    width: int
    code: bytes


Polygons = list[Floats]  # each is x, y, x, y, ...; they are drawn once the image's size is known


class _Fault(Exception):
    """One mask cannot be read."""


def gather_masks(values: Iterable[Any], count: int) -> tuple[Array, Floats, dict[int, str]]:
    """A Coded or Polygons per row, the box around each, and the rows that are broken."""
    shapes, box, faults = np.empty(count, object), np.full((count, 4), np.nan), {}
    for row, value in enumerate(values):
        try:
            shapes[row] = shape = _shape_of(value)
        except _Fault as fault:
            faults[row] = str(fault)
            continue
        if not isinstance(shape, Coded):
            points = np.concatenate(shape).reshape(-1, 2) if shape else np.zeros((1, 2))
            box[row, :2] = low = points.min(axis=0)
            box[row, 2:] = points.max(axis=0) - low
    coded = np.flatnonzero([isinstance(shape, Coded) for shape in shapes])
    measured = _measured(shapes[coded])
    box[coded] = measured.box
    for row in coded[measured.area < 0].tolist():
        faults[row] = (
            f"the mask's run lengths are damaged, or do not fill its {shapes[row].width} by {shapes[row].height} "
            "pixels. Encode it again."
        )
    return shapes, box, faults


def _shape_of(value: Any) -> Coded | Polygons:
    if isinstance(value, (dict, Mapping)):
        return _of_runs(value.get("size"), value.get("counts"))
    if hasattr(value, "shape"):
        return _of_pixels(value)
    if not isinstance(value, list | tuple) or not value:
        raise _Fault("there is no segmentation. Add polygons or a mask, or evaluate boxes with --iou-type bbox.")
    try:
        parts = [np.array(part, np.float64) for part in ([value] if isinstance(value[0], int | float) else value)]
    except (TypeError, ValueError, OverflowError):
        parts = [np.zeros(1)]
    if any(part.ndim != 1 or part.size % 2 or not np.isfinite(part).all() for part in parts):
        raise _Fault(f"the segmentation is {quoted(value)}. Give lists of finite x, y, x, y, ...")
    return [part for part in parts if part.size >= 6]  # two points enclose nothing


def _checked_size(size: Any) -> tuple[int, int]:
    height, width = size if isinstance(size, _LISTS) and len(size) == 2 else (None, None)
    height, width = to_id(height), to_id(width)
    if not (
        isinstance(height, int)
        and isinstance(width, int)
        and min(height, width) > 0
        and height * width <= limits.MASK_PIXELS
    ):
        raise _Fault(
            f"the mask's size is {quoted(size)}. Give [height, width], of at most {limits.MASK_PIXELS:,} pixels."
        )
    return height, width


def _of_runs(size: Any, counts: Any) -> Coded:
    height, width = _checked_size(size)
    if isinstance(counts, (str, bytes)):
        return Coded(height, width, counts.encode("utf-8", "surrogatepass") if isinstance(counts, str) else counts)
    runs = [to_id(run) for run in counts] if isinstance(counts, _LISTS) else [None]
    if not all(isinstance(run, int) and run >= 0 for run in runs) or sum(map(int, runs)) != height * width:  # type: ignore[arg-type]
        raise _Fault(
            f"the mask's run lengths are not whole numbers that fill its {width} by {height} pixels. Encode it again."
        )
    from pycocotools import mask

    return Coded(height, width, mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)["counts"])


def _of_pixels(value: Any) -> Coded:
    from pycocotools import mask

    from detecteval.formats.tables import as_array

    pixels = as_array(value)
    pixels = pixels[0] if pixels.ndim == 3 and len(pixels) == 1 else pixels
    size = _checked_size(pixels.shape)
    if pixels.dtype != bool and not ((pixels == 0) | (pixels == pixels.max()) & (pixels.max() in (1, 255))).all():
        raise _Fault("the mask holds values other than 0 and 1. Threshold it first.")
    return Coded(*size, mask.encode(np.asfortranarray(pixels != 0).view(np.uint8))["counts"])


def _measured(shapes: Array) -> Masks:
    code = np.empty(len(shapes), object)
    code[:] = [shape.code for shape in shapes]
    size: Integers = np.array([shape[:2] for shape in shapes], np.int64).reshape(-1, 2)
    bounds = np.concatenate([[0], np.fromiter(map(len, code), np.int64, len(code)).cumsum()])
    return Masks(code, size, *loops.measure_masks(b"".join(code), bounds, size))


def drawn_masks(shapes: Array, sizes: Floats, fractions: bool, place: Callable[[int], str]) -> Masks:
    """Every row as a mask of its image, whose width and height are `sizes[row]`."""
    shapes = shapes.copy()
    for row in np.flatnonzero([not isinstance(shape, Coded) for shape in shapes]).tolist():
        try:
            shapes[row] = _drawn(shapes[row], sizes[row], fractions)
        except _Fault as fault:
            raise InputError(f"{place(row)}: {fault}") from None
    masks = _measured(shapes)
    if (odd := (masks.size[:, ::-1] != sizes).any(axis=1)).any():
        row = int(odd.argmax())
        raise InputError(
            f"{place(row)}: the mask is {shapes[row].width} by {shapes[row].height} pixels, but its image is "
            f"{sizes[row, 0]:g} by {sizes[row, 1]:g}. Resize masks to their image; a size is [height, width]."
        )
    return masks


def _drawn(polygons: Polygons, size: Floats, fractions: bool) -> Coded:
    from pycocotools import mask

    if np.isnan(size).any():
        raise _Fault(
            "polygons need the size of their image, which is unknown. Give it in the truth, or give --images DIR."
        )
    height, width = _checked_size(size.tolist()[::-1])
    if not polygons:
        return _of_runs([height, width], [height * width])
    parts = [part.reshape(-1, 2) * size if fractions else part.reshape(-1, 2) for part in polygons]
    # Drawing takes memory for every step along the outline.
    if sum(np.abs(part).max() * len(part) for part in parts) > limits.OUTLINE and (
        sum(np.abs(np.diff(part, axis=0, prepend=0, append=0)).sum() for part in parts) > limits.OUTLINE
    ):
        raise _Fault(
            f"the polygon's outline runs over {limits.OUTLINE:,} pixels, which is the limit. Check its points."
        )
    pieces = mask.frPyObjects([part.ravel().tolist() for part in parts], height, width)
    return Coded(height, width, (mask.merge(pieces) if len(pieces) > 1 else pieces[0])["counts"])


def sizes_of_masks(shapes: Array, image: Array, sizes: Floats) -> Floats:
    """`sizes` with the unknown ones taken from the images' masks."""
    sizes = sizes.copy()
    for row in np.flatnonzero(np.isnan(sizes[image, 0])).tolist():
        if isinstance(shapes[row], Coded):
            sizes[image[row]] = shapes[row].width, shapes[row].height
    return sizes
