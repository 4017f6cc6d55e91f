"""Warnings about what an `Evaluator` was given, from what it keeps of all its batches."""

from detecteval.data.problems import Notice, counted, examples


def box_doubts(largest: tuple[float, float], negative_boxes: int) -> list[Notice]:
    """From what all batches had."""
    notices = []
    for side in (name for name, value in zip(("targets", "predictions"), largest, strict=True) if 0 < value <= 1.5):
        message = (
            f"All boxes of the {side} lie between 0 and 1, like fractions of the image, but were "
            "read as pixels. Scale them."
        )
        notices.append(Notice("fractions-as-pixels", message))
    if negative_boxes:
        message = (
            f"{counted(negative_boxes, 'predicted box')} with a negative width or height, which can match "
            "nothing. Check box_format."
        )
        notices.append(Notice("negative-boxes", message))
    return notices


def label_doubts(true: set[int], called: set[int], unknown: set[int]) -> list[Notice]:
    notices = []
    if unknown:
        message = (
            f"Predictions with the labels {examples(sorted(unknown))}, which have no name, "
            "were left out. Check `names`."
        )
        notices.append(Notice("unknown-classes", message))
    if true and any({label + shift for label in called} == true for shift in (-1, 1)):
        message = (
            f"The predicted labels ({examples(sorted(called))}) are those of the targets, off by one. "
            "Count both from 0, or both from 1."
        )
        notices.append(Notice("class-offset", message))
    return notices
