"""Signs that a file does not mean what it says, from its numbers alone. The result stays the literal one."""

from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.formats.checks.misreadings import ROW_FORMATS, misreadings, truth_flag
from detecteval.formats.checks.odd_classes import odd_classes
from detecteval.formats.join.link import Linked
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.geometry.layouts import is_fractional
from detecteval.kernels.pieces import count_codes, in_pieces

_SAMPLE = 5000


def plausibility_warnings(
    linked: Linked, chosen: Flags, reading: Reading, *, with_predictions: bool
) -> list[CodedWarning]:
    """`chosen` marks the images that are evaluated."""
    truth, predictions, sizes = linked.truth, linked.predictions, linked.truth.known_sizes()
    found = [
        *_of_truth(truth, linked.truth_box),
        *odd_classes(truth, linked.truth_box, reading, in_pixels=linked.in_pixels),
        *_of_boxes(truth, linked.truth_box, truth.image, sizes, truth_flag(truth)),
    ]
    if truth.checked is not None and not reading.federated:
        message = (
            f"{truth.origin} is LVIS truth, in which each image was checked for some classes only. "
            "This protocol counts predictions of the unchecked ones as false. Give --protocol lvis."
        )
        found.append(warning_codes.LVIS_TRUTH.saying(message))
    if not with_predictions:
        return found
    if predictions.score is None or not predictions.score.size:
        return [*found, *score_warnings(predictions.origin, np.empty(0))]
    found += [
        *score_warnings(predictions.origin, predictions.score),
        *_of_boxes(predictions, linked.box, linked.image, sizes, "--box-format"),
        *_of_coverage(linked, chosen),
    ]
    if any(in_pieces(lambda rows: _has_negative_sides(linked.box[rows]), len(linked.box))):
        negative = (linked.box[:, 2:] < 0).any(axis=1)
        message = (
            f"{counted(int(negative.sum()), 'predicted box')} with a negative width or height, which can match "
            f"nothing; the first is {predictions.place(int(negative.argmax()))}. Check the order of the "
            "corners, or --box-format."
        )
        found.append(warning_codes.NEGATIVE_BOXES.saying(message))
    if predictions.shapes is not None:  # they are matched by their shapes, whatever their boxes say
        return found + misreadings(linked, explained=True, boxes_matter=False)
    return found + misreadings(
        linked, explained=bool({"fractions-as-pixels", "pixels-as-fractions"} & dict(found).keys())
    )


def _has_negative_sides(box: Floats) -> bool:
    return bool(np.less(box, 0, order="C").view(np.uint16)[:, 1].any())  # width and height in one pass


def _of_truth(truth: Source, box: Floats) -> Iterator[CodedWarning]:
    if not truth.image.size:
        yield warning_codes.NO_OBJECTS.saying(
            f"{truth.origin} holds no objects, so every AP is null. Check that it is the right file."
        )
    elif truth.area is not None and (zero := (truth.area <= 1) & (box[:, 2] * box[:, 3] > 4)).mean() > 0.5:
        message = (
            f"{int(zero.sum()):,} of the {zero.size:,} areas in {truth.origin} are zero or at most 1, so those objects "
            "count as small and the results by size mean nothing. Remove the area fields; "
            "width times height is then used."
        )
        yield warning_codes.AREAS_ZERO.saying(message)
    if (
        truth.score is not None
        and truth.format in ROW_FORMATS
        and 2 * ((truth.score > 0) & (truth.score < 1)).sum() > truth.score.size
    ):
        message = (
            f"The objects of {truth.origin} carry scores, as predictions do; each counts as true all the same. Give "
            "the truth first and the predictions second, or remove the scores."
        )
        yield warning_codes.TRUTH_HAS_SCORES.saying(message)


def _of_boxes(side: Source, box: Floats, image: Indices, sizes: Floats, flag: str | None) -> Iterator[CodedWarning]:
    if not image.size:
        return
    step = image.size // _SAMPLE + 1
    raw, sample, size = np.abs(side.box[::step]), box[::step], sizes[image[::step]]
    if not is_fractional(side.layout) and raw.max() <= 1.5:
        remedy = f"--box-format {side.layout}n" if flag == "--box-format" else f"pixels, or {flag} with n appended"
        remedy = remedy if flag else "pixels"
        message = (
            f"All {image.size:,} boxes of {side.origin} lie between 0 and 1, like fractions of the image (normalised), "
            f"but were read as pixels. Give {remedy}."
        )
        yield warning_codes.FRACTIONS_AS_PIXELS.saying(message)
    elif is_fractional(side.layout) and (over := raw.max(axis=1) > 1.5).mean() > 0.02:
        message = (
            f"{over.mean():.0%} of the boxes of {side.origin} have numbers above 1, like pixels, but were read as "
            f"fractions of the image; the first is {side.place(int(over.argmax()) * step)}. Give the columns and their "
            f"order with {'--pred-columns' if flag == '--box-format' else flag}, such as class,xmin,ymin,xmax,ymax."
        )
        yield warning_codes.PIXELS_AS_FRACTIONS.saying(message)
    else:
        outside = (sample[:, :2] + sample[:, 2:] > size + 0.25 * sample[:, 2:] + 2).any(axis=1)
        like_corners = side.layout.startswith("xywh") and (sample[:, 2:] > sample[:, :2]).mean() > 0.98
        if outside.sum() >= 2 and outside.mean() > (0.1 if like_corners else 0.3):
            cause = (
                f"They look like corners (xyxy) given as sizes; {f'see {flag}' if flag else 'write x, y, w, h'}."
                if like_corners
                else "Check the image sizes and the box format."
            )
            message = (
                f"{outside.mean():.0%} of the boxes of {side.origin} reach far outside their image; the first is "
                f"{side.place(int(outside.argmax()) * step)}. {cause}"
            )
            yield warning_codes.BOXES_OUTSIDE_IMAGE.saying(message)
    if (repeats := _repeats(side, image)) > 0.05:
        message = (
            f"About {repeats:.0%} of the rows of {side.origin} repeat another exactly, and each "
            "counts. Remove the copies."
        )
        yield warning_codes.ROWS_REPEATED.saying(message)


def _repeats(side: Source, image: Indices) -> float:
    """The share of repeated rows, in some of the images."""
    rows = np.flatnonzero(image <= image.min() + (int(image.max()) * _SAMPLE) // max(image.size, _SAMPLE))[
        : 4 * _SAMPLE
    ]
    columns = [image[rows], side.label[rows], *side.box[rows].T, *([] if side.score is None else [side.score[rows]])]
    mixed = np.sort(
        sum(column * np.sqrt(prime) for column, prime in zip(columns, (2, 3, 5, 7, 11, 13, 17), strict=False))
    )
    return float((mixed[1:] == mixed[:-1]).sum() / rows.size)


def score_warnings(origin: str, score: Floats) -> Iterator[CodedWarning]:
    if not score.size:
        yield warning_codes.NO_PREDICTIONS.saying(
            f"{origin} is empty: with no predictions, every AP is 0. Check that the detector ran."
        )
        return
    lowest, highest = float(score.min()), float(score.max())
    if lowest == highest and score.size > 1:
        message = (
            f"All {score.size:,} scores of {origin} are equal ({lowest:g}), so AP depends on the order of the rows. "
            "Save the detector's own confidences."
        )
        yield warning_codes.SCORES_ALL_EQUAL.saying(message)
    elif lowest < 0 or highest > 1.001:
        message = (
            f"The {counted(score.size, 'score')} of {origin} run from {lowest:g} to {highest:g}, not within 0 to 1. "
            "If another column was taken for the score, give the order with --pred-columns; otherwise "
            "give a fitting --threshold."
        )
        yield warning_codes.SCORES_OUT_OF_RANGE.saying(message)
    elif _look_cut(lowest, score.size):
        message = (
            f"None of the {score.size:,} scores of {origin} is under {lowest:.3g}, so they look cut at a confidence "
            "threshold, which lowers AP and ends every curve early. Save predictions down to about 0.001."
        )
        yield warning_codes.SCORES_CUT.saying(message)


def _look_cut(lowest: float, count: int) -> bool:
    """Whether so high a lowest score is too unlikely for uncut ones. A handful needs more to show it."""
    if count >= 10:
        return lowest >= 0.15 and (1 - lowest) ** count < 0.02
    return (count >= 4 and lowest >= 0.7) or (count >= 5 and lowest >= 0.5)


def _of_coverage(linked: Linked, chosen: Flags) -> Iterator[CodedWarning]:
    annotated, answered = (count_codes(image, chosen.size) > 0 for image in (linked.truth.image, linked.image))
    annotated &= chosen
    silent = ~answered[annotated]
    missing = int(silent.sum())
    # A job that died leaves one unbroken stretch, which can be short and still no accident.
    stretch = int(np.diff(np.flatnonzero(np.concatenate([[True], ~silent, [True]]))).max()) - 1
    if (
        missing > silent.size / 2
        or (missing >= 3 and missing > silent.size / 3)
        or (stretch >= 20 and stretch > missing / 2)
    ):
        names = [str(linked.truth.images[index]) for index in np.flatnonzero(annotated & ~answered).tolist()]
        message = (
            f"{missing:,} of {counted(silent.size, 'image')} with objects have no prediction in "
            f"{linked.predictions.origin} ({examples(names)}); all their objects count as missed. "
            "If the detector saw only a subset, name it with --only-images."
        )
        yield warning_codes.IMAGES_WITHOUT_PREDICTIONS.saying(message)
