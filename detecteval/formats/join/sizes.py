"""Image sizes: where they come from, and whether fractions can do without."""

import dataclasses
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Indices
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import is_fractional


def with_sizes_of(truth: Source, predictions: Source, images: list[int], warnings: list[CodedWarning]) -> Source:
    """Fills in the sizes that only the predictions give. `images` are theirs among the truth's."""
    if predictions.sizes is not None:
        ours, theirs = truth.known_sizes(), np.full((len(truth.images), 2), np.nan)
        position = np.array(images, np.int64)
        theirs[position[position >= 0]] = predictions.sizes[position >= 0]
        if differing := [
            str(truth.images[i]) for i in np.flatnonzero((np.abs(ours - theirs) > 1).any(axis=1)).tolist()
        ]:
            message = (
                f"{truth.origin} and {predictions.origin} give different sizes for {counted(len(differing), 'image')} "
                f"({examples(differing)}). If the images were resized or turned, bring the boxes "
                "back to the truth's size."
            )
            warnings.append(warning_codes.IMAGE_SIZES_DISAGREE.saying(message))
        truth = dataclasses.replace(truth, sizes=np.where(np.isnan(ours), theirs, ours))
    return truth


def with_sizes(
    truth: Source, predictions: Source, images: list[int], image: Indices, warnings: list[CodedWarning]
) -> Source:
    """Sizes come from the truth, then from the predictions, then, where fractions need them, from the image files."""
    truth = with_sizes_of(truth, predictions, images, warnings)
    if truth.files is not None and (wanted := _fractional_images(truth, predictions, image)).any():
        from detecteval.formats.source.image_files import with_measured_sizes

        truth = with_measured_sizes(truth, wanted)
    return truth


def _holding(image: Indices, images: int) -> Flags:
    return np.bincount(image, minlength=images) > 0


def _fractional_images(truth: Source, predictions: Source, image: Indices) -> Flags:
    found = np.zeros(len(truth.images), bool)
    for side, rows in ((truth, truth.image), (predictions, image)):
        if is_fractional(side.layout):
            found |= _holding(rows, found.size)
    return found


def can_be_scaled(
    truth: Source, predictions: Source, image: Indices, reading: Reading, warnings: list[CodedWarning]
) -> bool:
    unsized = _fractional_images(truth, predictions, image) & np.isnan(truth.known_sizes()[:, 0])
    if not unsized.any():
        return True
    fractional = truth if is_fractional(truth.layout) else predictions
    meeting = unsized & _holding(truth.image, unsized.size) & _holding(image, unsized.size)
    mixed = is_fractional(truth.layout) != is_fractional(predictions.layout)
    names = [
        str(truth.images[index]) for index in np.flatnonzero(meeting if meeting.any() and mixed else unsized).tolist()
    ]
    lacking = f"the size of {counted(len(names), 'image')} is unknown ({examples(names)})"
    has_file = truth.files is not None and all(
        Path(truth.files[index] or "").is_file() for index in np.flatnonzero(unsized).tolist()
    )
    remedy = "Replace the damaged image files" if has_file else "Give --images DIR"
    if meeting.any() and (mixed or reading.needs_pixels):
        need = "the other side's are pixels" if mixed else "this protocol needs pixels"
        raise InputError(
            f"{fractional.origin}: its boxes are fractions of the image and {need}, but {lacking}. {remedy}; "
            f"or, if the numbers are pixels, say so with --{'truth' if fractional is truth else 'pred'}-columns."
        )
    if reading.uses_sizes:
        message = f"Boxes are fractions and {lacking}, so results by size (APs, APm, APl, ...) are null. {remedy}."
        warnings.append(warning_codes.IMAGE_SIZES_UNKNOWN.saying(message))
    return False
