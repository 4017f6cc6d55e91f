"""Image sizes: where they come from, and whether fractions can do without."""

import dataclasses
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.problems import CodedWarning, InputError, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import is_fractional
from detecteval.options.frame import Frame


def with_sizes_of(truth: Source, predictions: Source, images: list[int], warnings: list[CodedWarning]) -> Source:
    """Fills in the sizes that only the predictions give. `images` are theirs among the truth's."""
    if predictions.sizes is None:
        return truth
    true_sizes = truth.known_sizes()
    predicted_sizes = np.full_like(true_sizes, np.nan)
    position = np.array(images, np.int64)
    predicted_sizes[position[position >= 0]] = predictions.sizes[position >= 0]
    apart = np.abs(true_sizes - predicted_sizes) > 1
    differing = _names_of(truth, apart[:, 0] | apart[:, 1])
    if differing:
        message = (
            f"{truth.origin} and {predictions.origin} give different sizes for {counted(len(differing), 'image')} "
            f"({examples(differing)}). If the images were resized or turned, bring the boxes "
            "back to the truth's size."
        )
        warnings.append(warning_codes.IMAGE_SIZES_DISAGREE.saying(message))
    return dataclasses.replace(truth, sizes=np.where(np.isnan(true_sizes), predicted_sizes, true_sizes))


def _names_of(truth: Source, images: Flags) -> list[str]:
    return [str(truth.images[index]) for index in np.flatnonzero(images).tolist()]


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
    fractional = np.zeros(len(truth.images), bool)
    if is_fractional(truth.layout):
        fractional |= _holding(truth.image, fractional.size)
    if is_fractional(predictions.layout):
        fractional |= _holding(image, fractional.size)
    return fractional


def can_be_scaled(
    truth: Source, predictions: Source, image: Indices, reading: Reading, warnings: list[CodedWarning]
) -> bool:
    """Whether every box can be had in pixels. Without that, fractions can still meet fractions."""
    unsized = _fractional_images(truth, predictions, image) & np.isnan(truth.known_sizes()[:, 0])
    if not unsized.any():
        return True
    with_both_sides = unsized & _holding(truth.image, unsized.size) & _holding(image, unsized.size)
    remedy = _remedy_for(truth, unsized)
    if with_both_sides.any():
        if is_fractional(truth.layout) != is_fractional(predictions.layout):
            need = f"the other side's are pixels, but {_lack_of(truth, with_both_sides)}"
            raise _pixels_needed(truth, predictions, need, remedy)
        if reading.needs_pixels:
            need = f"this protocol needs pixels, but {_lack_of(truth, unsized)}"
            raise _pixels_needed(truth, predictions, need, remedy)
    if reading.uses_sizes:
        message = (
            f"Boxes are fractions and {_lack_of(truth, unsized)}, so results by size (APs, APm, APl, ...) are null. "
            f"{remedy}."
        )
        warnings.append(warning_codes.IMAGE_SIZES_UNKNOWN.saying(message))
    return False


def _lack_of(truth: Source, images: Flags) -> str:
    names = _names_of(truth, images)
    return f"the size of {counted(len(names), 'image')} is unknown ({examples(names)})"


def _remedy_for(truth: Source, unsized: Flags) -> str:
    if truth.format == "batch":
        return "Give each target its orig_size, as height and width"
    files = truth.files
    if files is not None and all(Path(files[index] or "").is_file() for index in np.flatnonzero(unsized).tolist()):
        return "Replace the damaged image files"
    return f"Give {spell('images', placeholder='DIR')}"


def _pixels_needed(truth: Source, predictions: Source, need: str, remedy: str) -> InputError:
    side, option = (truth, "truth_columns") if is_fractional(truth.layout) else (predictions, "pred_columns")
    return InputError(
        f"{side.origin}: its boxes are fractions of the image and {need}. {remedy}; "
        f"or, if the numbers are pixels, say so with {spell(option)}."
    )


def with_sizes_for_frame(truth: Source, image: Indices, frame: str) -> Source:
    """`image` is each prediction's."""
    if truth.files is None or not Frame.parse(frame).needs_sizes:
        return truth
    from detecteval.formats.source.image_files import with_measured_sizes

    return with_measured_sizes(truth, _holding(image, len(truth.images)))


def boxes_out_of_frame(predictions: Source, image: Indices, truth: Source, frame: str) -> Floats:
    """The predicted boxes as xywh in the pixels of the truth's images."""
    from detecteval.geometry.frames import out_of_frame

    if predictions.shapes is not None:
        raise InputError(
            f"{predictions.origin}: {spell('pred_frame')} moves boxes, but no other shapes. "
            "Bring them back to the pixels of the truth's images."
        )
    parsed = Frame.parse(frame)
    sizes = truth.known_sizes()
    unsized = _holding(image, len(sizes)) & np.isnan(sizes[:, 0])
    if unsized.any() and (parsed.needs_sizes or is_fractional(predictions.layout)):
        raise InputError(
            f"{truth.origin}: {spell('pred_frame', frame)} needs the images' own sizes, but "
            f"{_lack_of(truth, unsized)}. {_remedy_for(truth, unsized)}."
        )
    return out_of_frame(predictions.box, predictions.layout, parsed, sizes[image])
