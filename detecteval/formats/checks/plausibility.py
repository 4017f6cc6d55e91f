"""Signs that a file does not mean what it says, from its numbers alone. The result stays the literal one."""

from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.checks.boxes import PlacedBoxes, box_warnings, negative_box_warnings
from detecteval.formats.checks.odd_classes import odd_classes
from detecteval.formats.checks.scores import score_warnings
from detecteval.formats.join.link import Linked
from detecteval.formats.readers.registry import format_named
from detecteval.formats.source.request import Reading
from detecteval.formats.source.source import Source
from detecteval.kernels.loops import count_codes


def plausibility_warnings(
    linked: Linked, images: Flags, classes: Flags, reading: Reading, *, with_predictions: bool
) -> list[CodedWarning]:
    """`images` and `classes` flag those that are evaluated."""
    warnings = list(_of_truth(linked, reading))
    if not with_predictions:
        return warnings
    predictions = linked.predictions
    if predictions.score is None or not predictions.score.size:
        return [*warnings, *score_warnings(predictions.origin, np.empty(0))]
    boxes = PlacedBoxes(predictions, linked.box, linked.image, linked.truth.known_sizes(), scored=True)
    warnings += score_warnings(predictions.origin, predictions.score, unscored=reading.options["unscored"])
    warnings += box_warnings(boxes) if predictions.lies_in_pixels else []
    warnings += _unanswered_images(linked, images, classes)
    warnings += negative_box_warnings(boxes)
    return warnings


def _of_truth(linked: Linked, reading: Reading) -> Iterator[CodedWarning]:
    truth = linked.truth
    if not truth.image.size:
        yield warning_codes.NO_OBJECTS.saying(
            f"{truth.origin} holds no objects, so every AP is null. Check that it is the right file."
        )
    yield from _zero_areas(truth, linked.truth_box)
    yield from _stray_scores(truth)
    yield from odd_classes(truth, linked.truth_box, reading, in_pixels=linked.in_pixels)
    if truth.lies_in_pixels:
        yield from box_warnings(PlacedBoxes(truth, linked.truth_box, truth.image, truth.known_sizes(), scored=False))
    if truth.checked is not None and not reading.federated:
        yield warning_codes.LVIS_TRUTH.saying(
            f"{truth.origin} is LVIS truth, in which each image was checked for some classes only. "
            f"This protocol counts predictions of the unchecked ones as false. Give {spell('protocol', 'lvis')}."
        )


def _zero_areas(truth: Source, box: Floats) -> Iterator[CodedWarning]:
    if truth.area is None:
        return
    zero = int(((truth.area <= 1) & (box[:, 2] * box[:, 3] > 4)).sum())
    if zero > truth.area.size / 2:
        yield warning_codes.AREAS_ZERO.saying(
            f"{zero:,} of the {truth.area.size:,} areas in {truth.origin} are zero or at most 1, so those objects "
            "count as small and the results by size mean nothing. Remove the area fields; "
            "width times height is then used."
        )


def _stray_scores(truth: Source) -> Iterator[CodedWarning]:
    if truth.score is None or "columns" not in format_named(truth.format).accepts:
        return
    uncertain = (truth.score > 0) & (truth.score < 1)
    if uncertain.sum() > uncertain.size / 2:
        yield warning_codes.TRUTH_HAS_SCORES.saying(
            f"The objects of {truth.origin} carry scores, as predictions do; each counts as true all the same. Give "
            "the truth first and the predictions second, or remove the scores."
        )


def _unanswered_images(linked: Linked, images: Flags, classes: Flags) -> Iterator[CodedWarning]:
    truth = linked.truth
    with_objects = (count_codes(truth.image[classes[truth.label]], images.size) > 0) & images
    with_predictions = count_codes(linked.image, images.size) > 0
    if not _look_left_out(~with_predictions[with_objects]):
        return
    names = [str(linked.truth.images[index]) for index in np.flatnonzero(with_objects & ~with_predictions).tolist()]
    yield warning_codes.IMAGES_WITHOUT_PREDICTIONS.saying(
        f"There is no prediction in {linked.predictions.origin} for {len(names):,} of "
        f"{counted(int(with_objects.sum()), 'image')} with objects ({examples(names)}); those objects count as missed. "
        f"If the detector saw only a subset, name it with {spell('only_images')}."
    )


def _look_left_out(unanswered: Flags) -> bool:
    missing = int(unanswered.sum())
    if missing > unanswered.size / 2 or (missing >= 3 and missing > unanswered.size / 3):
        return True
    # A job that died leaves one unbroken stretch, which can be short and still no accident.
    answered_at = np.flatnonzero(np.concatenate([[True], ~unanswered, [True]]))
    longest_stretch = int(np.diff(answered_at).max()) - 1
    return longest_stretch >= 20 and longest_stretch > missing / 2
