"""Undoing the padding of a Hugging Face image processor, whose labels do not say how much of it there is."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from PIL import Image

from detecteval.data.arrays import Floats, as_array
from detecteval.data.problems import InputError
from detecteval.formats.readers.frameworks.hugging_face_labels import restate

Labels = Mapping[str, Any]  # of one image, as the processor makes them
_OVERHANG = 1e-3  # of the image's side; the processor clips boxes to the image, so only rounding lies beyond


class Resizing:
    """The size that a processor gives an image before it pads it. Each has its own rules, so it is asked."""

    def __init__(self, processor: Any) -> None:
        self._processor = processor
        self.pads = bool(getattr(processor, "do_pad", False))
        self._known: dict[tuple[int, int], Floats] = {}

    def of(self, original: Floats) -> Floats:
        """Both sizes are height and width."""
        height, width = map(int, original)
        if (height, width) not in self._known:
            blank = Image.new("RGB", (width, height))
            made = self._processor(images=blank, do_pad=False, do_rescale=False, do_normalize=False)
            self._known[height, width] = np.array(made["pixel_values"][0].shape[-2:], float)
        return self._known[height, width]


def on_original(labels: Labels, resizing: Resizing) -> tuple[Labels, list[float]]:
    """The labels, and the padded image's height and width, in the pixels of the original image."""
    original = _size(labels, "orig_size")
    if labels.get("size") is None:  # the processor notes it whenever it resizes or pads
        return restate(labels, original), original.tolist()
    padded, resized = _size(labels, "size"), resizing.of(original)
    if (padded != resized).any() and not (resizing.pads and _lie_within(labels, resized / padded)):
        raise InputError(
            f"The image processor resizes an image of {_spelt(original)} to {_spelt(resized)}, which does not fit its "
            f"labels, made for {_spelt(padded)}. Give compute_metrics a processor with the `size` and the "
            "`do_pad` that made them."
        )
    return restate(labels, resized), (padded * original / resized).tolist()


def _lie_within(labels: Labels, share: Floats) -> bool:
    """Whether the image can fill this share of the padded one's height and width."""
    boxes = as_array(labels["boxes"]).reshape(-1, 4)
    far_corners = boxes[:, :2] + boxes[:, 2:] / 2
    return bool((share <= 1).all() and (far_corners <= share[::-1] + _OVERHANG).all())


def _size(labels: Labels, key: str) -> Floats:
    size = np.empty(0) if labels.get(key) is None else np.asarray(as_array(labels[key]), float).ravel()
    if size.size != 2 or not (size >= 1).all():
        raise InputError(
            f"An image's labels have no {key!r} of a height and a width. Keep the labels as the image processor makes "
            "them, and set eval_do_concat_batches=False or batch_eval_metrics=True in TrainingArguments."
        )
    return size


def _spelt(size: Floats) -> str:
    return f"{size[1]:.0f} by {size[0]:.0f} pixels"
