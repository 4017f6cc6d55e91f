"""One record's segmentation, of any kind, as a run-length code or as polygons."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Floats
from detecteval.data.keys import to_id
from detecteval.data.problems import quoted

_LISTS = (list, tuple, np.ndarray)


class Coded(NamedTuple):
    height: int
    width: int
    code: bytes


Polygons = list[Floats]  # each is x, y, x, y, ...; they are drawn once the image's size is known


class MaskFault(Exception):
    """One mask cannot be read."""


def shape_of(value: Any) -> Coded | Polygons:
    if isinstance(value, (dict, Mapping)):
        return _of_runs(value.get("size"), value.get("counts"))
    if hasattr(value, "shape"):
        return _of_pixels(value)
    if not isinstance(value, list | tuple) or not value:
        raise MaskFault("there is no segmentation. Add polygons or a mask, or evaluate boxes with --iou-type bbox.")
    try:
        parts = [np.array(part, np.float64) for part in ([value] if isinstance(value[0], int | float) else value)]
    except (TypeError, ValueError, OverflowError):
        parts = [np.zeros(1)]
    if any(part.ndim != 1 or part.size % 2 or not np.isfinite(part).all() for part in parts):
        raise MaskFault(f"the segmentation is {quoted(value)}. Give lists of finite x, y, x, y, ...")
    return [part for part in parts if part.size >= 6]  # two points enclose nothing


def checked_size(size: Any) -> tuple[int, int]:
    height, width = size if isinstance(size, _LISTS) and len(size) == 2 else (None, None)
    height, width = to_id(height), to_id(width)
    if not (
        isinstance(height, int)
        and isinstance(width, int)
        and min(height, width) > 0
        and height * width <= limits.MASK_PIXELS
    ):
        raise MaskFault(
            f"the mask's size is {quoted(size)}. Give [height, width], of at most {limits.MASK_PIXELS:,} pixels."
        )
    return height, width


def _of_runs(size: Any, counts: Any) -> Coded:
    height, width = checked_size(size)
    if isinstance(counts, (str, bytes)):
        return Coded(height, width, counts.encode("utf-8", "surrogatepass") if isinstance(counts, str) else counts)
    runs = [to_id(run) for run in counts] if isinstance(counts, _LISTS) else [None]
    if not all(isinstance(run, int) and run >= 0 for run in runs) or sum(map(int, runs)) != height * width:  # type: ignore[arg-type]
        raise MaskFault(
            f"the mask's run lengths are not whole numbers that fill its {width} by {height} pixels. Encode it again."
        )
    from pycocotools import mask

    return Coded(height, width, mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)["counts"])


def _of_pixels(value: Any) -> Coded:
    from pycocotools import mask

    from detecteval.data.arrays import as_array

    pixels = as_array(value)
    pixels = pixels[0] if pixels.ndim == 3 and len(pixels) == 1 else pixels
    size = checked_size(pixels.shape)
    if pixels.dtype != bool and not ((pixels == 0) | (pixels == pixels.max()) & (pixels.max() in (1, 255))).all():
        raise MaskFault("the mask holds values other than 0 and 1. Threshold it first.")
    return Coded(*size, mask.encode(np.asfortranarray(pixels != 0).view(np.uint8))["counts"])


def drawn(polygons: Polygons, height: int, width: int) -> bytes:
    """The code of polygons in pixels. Their outline must be known to be within the limit."""
    from pycocotools import mask

    if not polygons:
        return _of_runs([height, width], [height * width]).code
    pieces = mask.frPyObjects([part.tolist() for part in polygons], height, width)
    return bytes((mask.merge(pieces) if len(pieces) > 1 else pieces[0])["counts"])


def check_outline(polygons: Polygons) -> None:
    """Drawing takes memory for every step along the outline."""
    steps = (np.diff(part.reshape(-1, 2), axis=0, prepend=0, append=0) for part in polygons)
    if sum(np.abs(step).sum() for step in steps) > limits.OUTLINE:
        raise MaskFault(
            f"the polygon's outline runs over {limits.OUTLINE:,} pixels, which is the limit. Check its points."
        )
