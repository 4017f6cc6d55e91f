"""Warnings about what an `Evaluator` was given, from what it keeps of all its batches."""

from collections.abc import Iterator, Sequence

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.geometry.layouts import LARGEST_FRACTION


def box_warnings(largest: tuple[float, float], negative_boxes: int) -> Iterator[CodedWarning]:
    """`largest` holds the largest coordinate of the targets, and that of the predictions."""
    for side, coordinate in zip(("targets", "predictions"), largest, strict=True):
        if 0 < coordinate <= LARGEST_FRACTION:
            yield warning_codes.FRACTIONS_AS_PIXELS.saying(
                f"All boxes of the {side} lie between 0 and 1, like fractions of the image, but were "
                "read as pixels. Scale them."
            )
    if negative_boxes:
        yield warning_codes.NEGATIVE_BOXES.saying(
            f"{counted(negative_boxes, 'predicted box')} with a negative width or height, which can match "
            "nothing. Check box_format."
        )


def label_warnings(true: set[int], predicted: set[int], unknown: Sequence[int | str]) -> Iterator[CodedWarning]:
    if unknown:
        yield warning_codes.UNKNOWN_CLASSES.saying(
            f"Predictions with the labels {examples(unknown)}, which have no name, were left out. Check `names`."
        )
    if true and any({label + shift for label in predicted} == true for shift in (-1, 1)):
        yield warning_codes.CLASS_OFFSET.saying(
            f"The predicted labels ({examples(sorted(predicted))}) are those of the targets, off by one. "
            "Count both from 0, or both from 1."
        )


def padding_warnings(true_labels: set[int], zero_boxes: int) -> Iterator[CodedWarning]:
    """`true_labels` are those of the objects that have no name."""
    remedy = "If they are padding, remove them, or give them the label -1 and a box of zeros, which is passed over."
    if negative := sorted(label for label in true_labels if label < 0):
        yield warning_codes.PADDING_COUNTED.saying(
            f"Targets with the label {examples(negative)} have real boxes, and are scored as a class. {remedy}"
        )
    if zero_boxes:
        yield warning_codes.PADDING_COUNTED.saying(
            f"The targets hold {counted(zero_boxes, 'box')} of four zeros, which count as missed objects. {remedy}"
        )
