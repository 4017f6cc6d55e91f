"""Image files as pictures that can be shown. No number depends on them, so one that cannot be read is left out."""

import warnings
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from detecteval.data.arrays import Array


class Picture(NamedTuple):
    pixels: Image.Image  # RGB, upright, and perhaps reduced
    size: tuple[int, int]  # of the upright original


def open_picture(file: str, longest_side: int) -> Picture | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            return _reduced(Path(file), longest_side)
    except Exception:  # neither Pillow nor pydicom has one kind of error for a damaged file
        return None


def _reduced(file: Path, longest_side: int) -> Picture:
    try:
        stored: Image.Image = Image.open(file)
    except UnidentifiedImageError:
        stored = _dicom(file)
    with stored:
        width, height = stored.size
        stored.draft("RGB", (longest_side, longest_side))  # a JPEG then decodes at a fraction of its size
        image = ImageOps.exif_transpose(stored)
        is_turned = image.size != stored.size
    if image.mode.startswith(("I", "F")):  # X-rays have more than 8 bits
        image = _stretched(np.asarray(image))
    image = image.convert("RGB")
    image.thumbnail((longest_side, longest_side))
    return Picture(image, (height, width) if is_turned else (width, height))


def _dicom(file: Path) -> Image.Image:
    """Of several frames, the first."""
    from pydicom import Dataset
    from pydicom.pixels.processing import apply_modality_lut, apply_voi_lut
    from pydicom.pixels.utils import pixel_array

    header = Dataset()
    values = pixel_array(file, ds_out=header, index=0)
    if values.ndim == 2:
        values = apply_voi_lut(apply_modality_lut(values, header), header).astype(float)
    is_negative = header.get("PhotometricInterpretation") == "MONOCHROME1"
    return _stretched(-values if is_negative else values)


def _stretched(values: Array) -> Image.Image:
    darkest, brightest = float(values.min()), float(values.max())
    return Image.fromarray(np.interp(values, (darkest, brightest + 1e-9), (0, 255)).round().astype(np.uint8))
