"""The one measure by which every reading is judged, and what it takes to be clearly better."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, Indices, Integers, expand_ranges, first_of_each
from detecteval.data.warning_codes import Code
from detecteval.formats.checks.fitting.sample import Probes, Sample
from detecteval.kernels import loops

LANDS = 0.5  # the IoU at which a box is on an object
TIGHT = 0.75

_LEAST_GAIN = 1.08  # times the literal reading's fit
_LEAST_Z = 4  # of the sign test; some fifty readings are tried
_TIMES_CHANCE = 2
_BEYOND_CHANCE = 0.4  # a mean fit that no coincidence gives, even where all images are alike
_ENOUGH_PAIRS = 800
_FEWEST_PAIRED = 12  # probes
_MOST_PAIRS = 30_000  # crowded images may take more than enough, for the sake of those few


class Guess(NamedTuple):
    """Another reading of the boxes, or of the images that they are on."""

    code: Code
    claim: str  # follows "The boxes of FILE"
    apply: Callable[[Sample], Sample]
    options: Mapping[str, object]  # those that read it so
    remedy: str  # for a caller who has no such options
    is_slight: bool = False  # it may be near the literal reading, so more boxes must bear it out
    oddness: int = 0  # of a fitted number: 0 for one as round as 640
    is_about_truth: bool = False


class Fitted(NamedTuple):
    """A guess that holds, and the evidence for it."""

    guess: Guess
    sample: Sample  # read as the guess says
    overlaps: Floats  # of the probes that it concerns
    literal: Floats  # likewise, as they were read


class ClassMap(NamedTuple):
    """Another way to join the classes."""

    code: Code
    claim: str  # follows "The classes of FILE"
    label_of_code: Indices
    options: Mapping[str, object]
    remedy: str  # for a caller who has no such options


def overlapping(
    image: Indices, box: Floats, starts: Integers, others: Floats, least: float
) -> tuple[Indices, Indices, Floats]:
    """Each pair of a box and one of the `others` in its image, whatever their classes: both rows, and the IoU."""
    any_class = np.full(image.size, -1, np.int32)
    rows = np.arange(image.size, dtype=np.int32)
    one_class = np.zeros(len(others), np.int32)
    no_crowd = np.zeros(len(others), bool)
    box = np.ascontiguousarray(box)
    others = np.ascontiguousarray(others)
    return loops.overlaps(image, any_class, rows, box, starts, one_class, others, no_crowd, 0.0, least)


def possible_pairs(sample: Sample) -> tuple[Integers, Integers]:
    """Each of the first probes with every object of its image."""
    starts = sample.objects.starts
    image = sample.probes.image
    pairs_so_far = np.diff(starts)[image].cumsum()
    enough, most = np.searchsorted(pairs_so_far, [_ENOUGH_PAIRS, _MOST_PAIRS]).tolist()
    image = image[: min(max(enough, _FEWEST_PAIRED), most)]
    return expand_ranges(starts[image], starts[image + 1])


def landings(sample: Sample) -> tuple[Indices, Indices, Floats]:
    """Each pair of a probe and an object that it lands on, with their IoU."""
    return overlapping(sample.probes.image, sample.probes.box, sample.objects.starts, sample.objects.box, LANDS)


def best_overlaps(sample: Sample) -> Floats:
    """Per probe; 0 if it lands on nothing."""
    probe, _, iou = landings(sample)
    best = np.zeros(sample.probes.image.size)
    np.maximum.at(best, probe, iou)
    return best


def overlaps_of_each(readings: Sequence[Sample], few: Sample) -> Floats:
    """A row for each reading of `few`. Those that leave its objects alone are measured in one pass over them."""
    probes = Probes.joined([reading.probes for reading in readings])
    overlaps = best_overlaps(few._replace(probes=probes)).reshape(len(readings), -1)
    for row, reading in enumerate(readings):
        if reading.objects is not few.objects:
            overlaps[row] = best_overlaps(reading)
    return overlaps


def distinct_probes(sample: Sample) -> Integers:
    """The first of the probes at each place and of each size, whatever their images."""
    corner, sides = np.hsplit(sample.probes.box, 2)
    with np.errstate(all="ignore"):
        octave = np.log2(np.abs(sides)).round()
        cell = (2 * (corner + sides / 2) / np.exp2(octave)).round()
        # With irrational weights, only equal rows give equal sums.
        return first_of_each((np.hstack([octave, cell]) * np.sqrt([2, 3, 5, 7])).sum(axis=1))


def fit_of(overlaps: Floats) -> Floats:
    """Per probe, from 0 at the least overlap that lands to 1 at a perfect one. Chance gives only loose overlaps."""
    return np.asarray((overlaps - LANDS).clip(0) / (1 - LANDS))


def by_chance(sample: Sample) -> Floats:
    """The probes' overlaps once each is moved to a far-off image of the sample. Zeros, if there is only one."""
    images, place = np.unique(sample.probes.image, return_inverse=True)
    if images.size < 2:
        return np.zeros(place.size)
    elsewhere = np.roll(images, images.size // 2)
    return best_overlaps(sample.with_probes(image=elsewhere[place]))


def sign_z(wins: int, losses: int) -> float:
    return (wins - losses) / math.sqrt(max(wins + losses, 1))


def is_clearly_better(other: Floats, literal: Floats, *, is_slight: bool) -> bool:
    """Both hold each probe's fit. A handful of boxes is too few for a test, but may still leave no doubt."""
    if other.sum() <= _LEAST_GAIN * literal.sum():
        return False
    wins = int((other > literal).sum())
    losses = int((other < literal).sum())
    fewest_wins = 4 if is_slight else min(2, other.size)
    leaves_no_doubt = wins >= fewest_wins and other.mean() >= _BEYOND_CHANCE and other.sum() > 2 * literal.sum()
    return bool(leaves_no_doubt) or sign_z(wins, losses) >= _LEAST_Z


def beats_chance(sample: Sample, fit: Floats) -> bool:
    return bool(fit.mean() >= _BEYOND_CHANCE or fit.sum() > _TIMES_CHANCE * fit_of(by_chance(sample)).sum())
