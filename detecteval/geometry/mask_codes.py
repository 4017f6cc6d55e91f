"""One record's segmentation, of any kind, as a run-length code or as polygons."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Array, Flags, Floats, as_array
from detecteval.data.keys import to_id
from detecteval.data.problems import quoted
from detecteval.data.spelling import spell

_LISTS = (list, tuple, np.ndarray)
_NUMBERS_IN_A_TRIANGLE = 6  # fewer points enclose nothing
_VALUES_OF_A_SET_PIXEL = (1, 255)


class RunLengths(NamedTuple):
    """A mask in COCO's compressed code."""

    height: int
    width: int
    code: bytes


Polygons = list[Floats]  # each is x, y, x, y, ...; they are drawn once the image's size is known


class MaskFault(Exception):
    """One mask cannot be read."""


def read_segmentation(value: Any) -> RunLengths | Polygons:
    if isinstance(value, (dict, Mapping)):  # a plain dict is recognised much faster
        return _from_runs(value.get("size"), value.get("counts"))
    if hasattr(value, "shape"):
        return _from_pixels(as_array(value))
    if isinstance(value, list | tuple) and value:
        return _polygons(value)
    raise MaskFault(
        f"there is no segmentation. Add polygons or a mask, or evaluate boxes with {spell('iou_type', 'bbox')}."
    )


def checked_size(size: Any) -> tuple[int, int]:
    """Height and width."""
    if isinstance(size, _LISTS) and len(size) == 2:
        height = to_id(size[0])
        width = to_id(size[1])
        if isinstance(height, int) and isinstance(width, int) and _is_allowed_size(height, width):
            return height, width
    raise MaskFault(
        f"the mask's size is {quoted(size)}. Give [height, width], of at most {limits.MASK_PIXELS:,} pixels."
    )


def _is_allowed_size(height: int, width: int) -> bool:
    return height > 0 and width > 0 and height * width <= limits.MASK_PIXELS


def _polygons(value: Sequence[Any]) -> Polygons:
    is_one_polygon = isinstance(value[0], int | float)
    given = [value] if is_one_polygon else value
    try:
        parts = [np.array(part, np.float64) for part in given]
    except (TypeError, ValueError, OverflowError):
        parts = None
    if parts is None or not all(map(_is_list_of_points, parts)):
        raise MaskFault(f"the segmentation is {quoted(value)}. Give lists of finite x, y, x, y, ...")
    return [part for part in parts if part.size >= _NUMBERS_IN_A_TRIANGLE]


def _is_list_of_points(numbers: Floats) -> bool:
    return numbers.ndim == 1 and numbers.size % 2 == 0 and bool(np.isfinite(numbers).all())


def _from_runs(size: Any, counts: Any) -> RunLengths:
    height, width = checked_size(size)
    if isinstance(counts, str):
        return RunLengths(height, width, counts.encode("utf-8", "surrogatepass"))
    if isinstance(counts, bytes):
        return RunLengths(height, width, counts)
    runs = _whole_runs(counts)
    if runs is None or sum(runs) != height * width:
        raise MaskFault(
            f"the mask's run lengths are not whole numbers that fill its {width} by {height} pixels. Encode it again."
        )
    from pycocotools import mask

    compressed = mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)
    return RunLengths(height, width, compressed["counts"])


def _whole_runs(counts: Any) -> list[int] | None:
    """None unless all are whole numbers from 0 up."""
    if not isinstance(counts, _LISTS):
        return None
    runs = [run for run in map(to_id, counts) if isinstance(run, int) and run >= 0]
    return runs if len(runs) == len(counts) else None


def _from_pixels(pixels: Array) -> RunLengths:
    from pycocotools import mask

    if pixels.ndim == 3 and len(pixels) == 1:  # torchvision gives each mask a channel
        pixels = pixels[0]
    height, width = checked_size(pixels.shape)
    if not _is_binary(pixels):
        raise MaskFault("the mask holds values other than 0 and 1. Threshold it first.")
    compressed = mask.encode(np.asfortranarray(pixels != 0).view(np.uint8))
    return RunLengths(height, width, compressed["counts"])


def _is_binary(pixels: Array) -> bool:
    if pixels.dtype == bool:
        return True
    highest = pixels.max()
    allowed = pixels == 0
    if highest in _VALUES_OF_A_SET_PIXEL:
        allowed |= pixels == highest
    return bool(allowed.all())


def pixels_of(checked: RunLengths) -> Flags:
    from pycocotools import mask

    return np.asarray(mask.decode({"size": [checked.height, checked.width], "counts": checked.code}), bool)


def check_outline(polygons: Polygons) -> None:
    """Drawing takes memory for every step along the outline."""
    length = 0.0
    for part in polygons:
        steps = np.diff(part.reshape(-1, 2), axis=0, prepend=0, append=0)
        length += np.abs(steps).sum()
    if length > limits.OUTLINE:
        raise MaskFault(
            f"the polygon's outline runs over {limits.OUTLINE:,} pixels, which is the limit. Check its points."
        )
