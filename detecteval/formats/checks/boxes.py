"""Warnings that one side's boxes give by themselves, whatever the other side holds."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.problems import CodedWarning, counted
from detecteval.data.spelling import spell
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import LARGEST_FRACTION, is_fractional
from detecteval.kernels.pieces import in_pieces

_SAMPLE = 5000
_MOST_REPEATS = 0.05


class PlacedBoxes(NamedTuple):
    """One side, with its boxes as x, y, width and height on the truth's images."""

    side: Source
    box: Floats
    image: Indices
    sizes: Floats  # per image
    scored: bool

    @property
    def layout_option(self) -> str:
        return "box_format" if self.scored else "truth_box_format"

    @property
    def step(self) -> int:
        """Looking at every so many rows is enough."""
        return self.image.size // _SAMPLE + 1


def box_warnings(boxes: PlacedBoxes) -> Iterator[CodedWarning]:
    if not boxes.image.size:
        return
    if warning := _wrong_unit(boxes) or _outside_image(boxes):
        yield warning
    share = _share_of_repeats(boxes.side, boxes.image)
    if share > _MOST_REPEATS:
        yield warning_codes.ROWS_REPEATED.saying(
            f"About {share:.0%} of the rows of {boxes.side.origin} repeat another exactly, and each "
            "counts. Remove the copies."
        )


def _wrong_unit(boxes: PlacedBoxes) -> CodedWarning | None:
    if is_fractional(boxes.side.layout):
        option = spell("pred_columns" if boxes.scored else "truth_columns")
        remedy = f"Give the columns and their order with {option}, such as class,xmin,ymin,xmax,ymax."
    else:
        remedy = f"Give {spell(boxes.layout_option, boxes.side.layout + 'n')}."
    return wrong_unit(boxes.side, remedy, boxes.step)


def wrong_unit(side: Source, remedy: str, step: int = 1) -> CodedWarning | None:
    """Pixels that look like fractions, or the reverse, judged by every so many rows."""
    like_pixels = np.abs(side.box[::step]).max(axis=1) > LARGEST_FRACTION
    if not is_fractional(side.layout) and not like_pixels.any():
        return warning_codes.FRACTIONS_AS_PIXELS.saying(
            f"All {side.image.size:,} boxes of {side.origin} lie between 0 and 1, like fractions of the image "
            f"(normalised), but were read as pixels. {remedy}"
        )
    if is_fractional(side.layout) and like_pixels.mean() > 0.02:
        first = side.place(int(like_pixels.argmax()) * step)
        return warning_codes.PIXELS_AS_FRACTIONS.saying(
            f"{like_pixels.mean():.0%} of the boxes of {side.origin} have numbers above 1, like pixels, but were read "
            f"as fractions of the image; the first is {first}. {remedy}"
        )
    return None


def corner_warnings(boxes: PlacedBoxes) -> Iterator[CodedWarning]:
    """For a batch, whose boxes may rightly be in other pixels than its `orig_size`."""
    if boxes.image.size and _look_like_corners(boxes) and (warning := _outside_image(boxes)):
        yield warning


def _look_like_corners(boxes: PlacedBoxes) -> bool:
    corner, sides = np.hsplit(boxes.box[:: boxes.step], 2)
    return boxes.side.layout.startswith("xywh") and bool((sides > corner).mean() > 0.98)


def _outside_image(boxes: PlacedBoxes) -> CodedWarning | None:
    side = boxes.side
    corner, sides = np.hsplit(boxes.box[:: boxes.step], 2)
    image_size = boxes.sizes[boxes.image[:: boxes.step]]
    outside = (corner + sides > image_size + 0.25 * sides + 2).any(axis=1)
    like_corners = _look_like_corners(boxes)
    if outside.sum() < 2 or outside.mean() <= (0.1 if like_corners else 0.3):
        return None
    cause = "Check the image sizes and the box format."
    if like_corners:
        cause = f"They look like corners (xyxy) given as sizes; see {spell(boxes.layout_option)}."
    return warning_codes.BOXES_OUTSIDE_IMAGE.saying(
        f"{outside.mean():.0%} of the boxes of {side.origin} reach far outside their image; the first is "
        f"{side.place(int(outside.argmax()) * boxes.step)}. {cause}"
    )


def _share_of_repeats(side: Source, image: Indices) -> float:
    """In the first images, since a sample of single rows would rarely hold both copies."""
    last_image = image.min() + (int(image.max()) * _SAMPLE) // max(image.size, _SAMPLE)
    rows = np.flatnonzero(image <= last_image)[: 4 * _SAMPLE]
    columns = [image[rows], side.label[rows], *side.box[rows].T]
    if side.score is not None:
        columns.append(side.score[rows])
    # With irrational weights, only equal rows give equal sums.
    weights = np.sqrt([2, 3, 5, 7, 11, 13, 17])
    sums = np.sort(sum(column * weight for column, weight in zip(columns, weights, strict=False)))
    return float((sums[1:] == sums[:-1]).sum() / rows.size)


def negative_box_warnings(boxes: PlacedBoxes) -> Iterator[CodedWarning]:
    box = boxes.box
    if not any(in_pieces(lambda rows: _has_negative_sides(box[rows]), len(box))):
        return
    negative = (box[:, 2:] < 0).any(axis=1)
    yield warning_codes.NEGATIVE_BOXES.saying(
        f"{counted(int(negative.sum()), 'predicted box')} with a negative width or height, which can match "
        f"nothing; the first is {boxes.side.place(int(negative.argmax()))}. Check the order of the "
        f"corners, or {spell('box_format')}."
    )


def _has_negative_sides(box: Floats) -> bool:
    return bool(np.less(box, 0, order="C").view(np.uint16)[:, 1].any())  # width and height in one pass
