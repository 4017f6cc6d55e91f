"""Drawing polygons as masks in COCO's compressed code. Which pixels they cover is for pycocotools to say."""

import numpy as np

from detecteval.data.arrays import Bytes, Floats, Integers


def draw_polygons(
    numbers: Floats, polygon_span: Integers, row_span: Integers, size: Integers, fractions: bool
) -> tuple[Bytes, Integers]:
    """The masks' codes, end to end, and the length of each. Sizes and outlines must be within the limits.

    Mask i is the union of the polygons `polygon_span[slice(*row_span[i])]`, on `size[i]`: height and width. Each is a
    span of `numbers`: x, y, x, y, ... of three points or more, in pixels or in `fractions` of the size.
    """
    polygon_spans = polygon_span.tolist()
    codes = []
    for (first, last), (height, width) in zip(row_span.tolist(), size.tolist(), strict=True):
        polygons = [numbers[begin:end] for begin, end in polygon_spans[first:last]]
        if fractions:
            polygons = [(polygon.reshape(-1, 2) * (width, height)).ravel() for polygon in polygons]
        codes.append(_drawn(polygons, height, width))
    return np.frombuffer(b"".join(codes), np.uint8), np.fromiter(map(len, codes), np.int64)


def _drawn(polygons: list[Floats], height: int, width: int) -> bytes:
    from pycocotools import mask

    if not polygons:
        return bytes(mask.frPyObjects({"size": [height, width], "counts": [height * width]}, height, width)["counts"])
    pieces = mask.frPyObjects([polygon.tolist() for polygon in polygons], height, width)
    whole = mask.merge(pieces) if len(pieces) > 1 else pieces[0]
    return bytes(whole["counts"])
