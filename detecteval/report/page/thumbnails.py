"""Small pictures of a false alarm or a miss, with its box drawn."""

import io
import warnings
from typing import Any

import numpy as np

from detecteval.analysis.document import Document
from detecteval.report.views.error_tables import CAUSES

_SIDE = 176
_ALARM, _MISS = "#e69f00", "#56b4e9"  # told apart with any colour vision; the caption says it too


def thumbnail(example: Document) -> dict[str, Any] | None:
    """None where the file cannot be shown; the numbers do not depend on it."""
    from PIL import Image, ImageDraw, ImageOps

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(example["file"]) as stored:
            image = ImageOps.exif_transpose(stored)
            x, y, width, height = example["box"] * np.tile(np.nan_to_num(image.size / example["size"], nan=1), 2)
            side = min(max(1.8 * abs(width), 1.8 * abs(height), 96), max(image.size))
            left, top = (
                np.median([centre - side / 2, 0, extent - side])
                for centre, extent in zip((x + width / 2, y + height / 2), image.size, strict=True)
            )
            crop = image.crop((round(left), round(top), round(left + side), round(top + side)))
            if crop.mode.startswith(("I", "F")):  # X-rays have more than 8 bits
                values = np.asarray(crop, float)
                crop = Image.fromarray(
                    np.interp(values, (values.min(), values.max() + 1e-9), (0, 255)).astype(np.uint8)
                )
            crop = crop.convert("RGB").resize((_SIDE, _SIDE))
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    xs, ys = (
        sorted(np.clip((np.array([start, start + extent]) - origin) * _SIDE / side, -9, _SIDE + 9))
        for start, extent, origin in ((x, width, left), (y, height, top))
    )
    for colour, pen in (("black", 4), (_MISS if example["what"] == "missed" else _ALARM, 2)):
        ImageDraw.Draw(crop).rectangle(
            (xs[0] - pen / 2, ys[0] - pen / 2, xs[1] + pen / 2, ys[1] + pen / 2), outline=colour, width=pen
        )
    crop.save(jpeg := io.BytesIO(), "JPEG", quality=70)
    return {
        "jpeg": jpeg.getvalue(),
        "image": example["image"],
        "what": example["what"],
        "error": CAUSES.get(example["error"], ""),
    }
