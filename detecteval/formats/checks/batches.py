"""Warnings about what an `Evaluator` was given, from what it keeps of all its batches."""

from detecteval.data import warning_codes
from detecteval.data.problems import CodedWarning, counted, examples


def box_warnings(largest: tuple[float, float], negative_boxes: int) -> list[CodedWarning]:
    """From what all batches had."""
    warnings = []
    for side in (name for name, value in zip(("targets", "predictions"), largest, strict=True) if 0 < value <= 1.5):
        message = (
            f"All boxes of the {side} lie between 0 and 1, like fractions of the image, but were "
            "read as pixels. Scale them."
        )
        warnings.append(warning_codes.FRACTIONS_AS_PIXELS.saying(message))
    if negative_boxes:
        message = (
            f"{counted(negative_boxes, 'predicted box')} with a negative width or height, which can match "
            "nothing. Check box_format."
        )
        warnings.append(warning_codes.NEGATIVE_BOXES.saying(message))
    return warnings


def label_warnings(true: set[int], called: set[int], unknown: set[int]) -> list[CodedWarning]:
    warnings = []
    if unknown:
        message = (
            f"Predictions with the labels {examples(sorted(unknown))}, which have no name, "
            "were left out. Check `names`."
        )
        warnings.append(warning_codes.UNKNOWN_CLASSES.saying(message))
    if true and any({label + shift for label in called} == true for shift in (-1, 1)):
        message = (
            f"The predicted labels ({examples(sorted(called))}) are those of the targets, off by one. "
            "Count both from 0, or both from 1."
        )
        warnings.append(warning_codes.CLASS_OFFSET.saying(message))
    return warnings
