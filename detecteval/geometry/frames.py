"""Boxes between an image's own pixels and those of the resized copy that a network saw."""

from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.options.frame import Frame

STRIDE = 32  # a "rect" letterbox is padded only up to a multiple of this


class Placement(NamedTuple):
    """How each image lies in its copy. Every field holds x and y."""

    gain: Floats
    margin: Floats
    canvas: Floats

    def applied(self, xywh: Floats) -> Floats:
        return np.hstack([xywh[:, :2] * self.gain + self.margin, xywh[:, 2:] * self.gain])

    def undone(self, xywh: Floats) -> Floats:
        return np.hstack([(xywh[:, :2] - self.margin) / self.gain, xywh[:, 2:] / self.gain])


def placement(frame: Frame, sizes: Floats) -> Placement:
    """`sizes` are the images' own widths and heights."""
    asked = np.broadcast_to(np.array([frame.width, frame.height], float), sizes.shape)
    gain = _gain(frame, asked, sizes)
    resized = sizes * gain
    if frame.kind == "letterbox":
        return Placement(gain, (asked - resized) / 2, asked)
    if frame.kind in ("yolo", "rect"):  # whole pixels, with an odd one at the right and the bottom
        canvas = asked if frame.kind == "yolo" else np.ceil(resized.round() / STRIDE) * STRIDE
        return Placement(gain, (canvas - resized.round()) // 2, canvas)
    return Placement(gain, np.zeros(sizes.shape), resized)


def _gain(frame: Frame, asked: Floats, sizes: Floats) -> Floats:
    if frame.kind == "scale":
        return asked
    if frame.kind == "short-side":
        gain = frame.width / np.minimum(sizes, sizes[:, ::-1])
        has_cap = frame.height != frame.width
        return np.minimum(gain, frame.height / np.maximum(sizes, sizes[:, ::-1])) if has_cap else gain
    to_fill = asked / sizes
    return to_fill if frame.kind == "resize" else np.minimum(to_fill, to_fill[:, ::-1])


def out_of_frame(box: Floats, layout: str, frame: Frame, sizes: Floats) -> Floats:
    """Boxes of the copies as xywh in the images' own pixels. Fractions are those of the copy, padding included."""
    placed = placement(frame, sizes)
    canvas = placed.canvas if is_fractional(layout) else None
    return placed.undone(to_xywh(box, layout, canvas))
