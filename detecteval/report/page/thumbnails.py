"""Small pictures of a false alarm or a miss, with its box drawn."""

import io
import warnings
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageOps

from detecteval.analysis.document import Document
from detecteval.data.arrays import Floats
from detecteval.report.views.error_tables import CAUSES

_SIDE = 176  # pixels of a thumbnail
_SMALLEST_CROP = 96  # pixels of the image
_CONTEXT = 1.8  # a crop's side, as a multiple of the box's longer side
_OUT_OF_SIGHT = 9  # pixels beyond the thumbnail at which an edge of the box no longer shows
_JPEG_QUALITY = 70
# Told apart with any colour vision; the caption says it too.
_ALARM_COLOUR = "#e69f00"
_MISS_COLOUR = "#56b4e9"


class Thumbnail(NamedTuple):
    jpeg: bytes
    image: str
    what: str
    error: str


class _Square(NamedTuple):
    """A part of an image, in its pixels."""

    left: float
    top: float
    side: float


def thumbnail(example: Document) -> Thumbnail | None:
    """None where the file cannot be shown; the numbers do not depend on it."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(example["file"]) as stored:
            image = ImageOps.exif_transpose(stored)
            box = _in_pixels_of(image, example["box"], example["size"])
            square = _square_around(box, image)
            picture = _cut_out(image, square)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    colour = _MISS_COLOUR if example["what"] == "missed" else _ALARM_COLOUR
    _draw_box(picture, box, square, colour)
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=_JPEG_QUALITY)
    return Thumbnail(jpeg.getvalue(), example["image"], example["what"], CAUSES.get(example["error"], ""))


def _in_pixels_of(image: Image.Image, box: Floats, stated_size: Floats) -> Floats:
    """The file may be a scaled copy of the image that the truth describes."""
    scale = np.nan_to_num(np.divide(image.size, stated_size), nan=1)
    return np.asarray(box * np.tile(scale, 2))


def _square_around(box: Floats, image: Image.Image) -> _Square:
    x, y, width, height = box
    wanted = max(_CONTEXT * abs(width), _CONTEXT * abs(height), _SMALLEST_CROP)
    side = min(wanted, max(image.size))

    def start(centre: float, extent: int) -> float:
        """Centred on the box as far as the image allows, even where the square is the larger."""
        return float(np.median([centre - side / 2, 0, extent - side]))

    left = start(x + width / 2, image.width)
    top = start(y + height / 2, image.height)
    return _Square(left, top, side)


def _cut_out(image: Image.Image, square: _Square) -> Image.Image:
    left, top, side = square
    crop = image.crop((round(left), round(top), round(left + side), round(top + side)))
    if crop.mode.startswith(("I", "F")):  # X-rays have more than 8 bits
        values = np.asarray(crop, float)
        stretched = np.interp(values, (values.min(), values.max() + 1e-9), (0, 255))
        crop = Image.fromarray(stretched.astype(np.uint8))
    return crop.convert("RGB").resize((_SIDE, _SIDE))


def _draw_box(picture: Image.Image, box: Floats, square: _Square, colour: str) -> None:
    def edges(start: float, extent: float, origin: float) -> list[float]:
        in_picture = (np.array([start, start + extent]) - origin) * _SIDE / square.side
        return sorted(np.clip(in_picture, -_OUT_OF_SIGHT, _SIDE + _OUT_OF_SIGHT))

    x, y, width, height = box
    left, right = edges(x, width, square.left)
    top, bottom = edges(y, height, square.top)
    # The black line under the coloured one shows on any ground.
    for outline, pen in (("black", 4), (colour, 2)):
        half = pen / 2
        corners = (left - half, top - half, right + half, bottom + half)
        ImageDraw.Draw(picture).rectangle(corners, outline=outline, width=pen)
