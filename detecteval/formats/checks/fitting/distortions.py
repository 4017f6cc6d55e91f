"""Guesses at slips in the arithmetic of whatever wrote the boxes. No option undoes them."""

import functools
from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.formats.checks.fitting.evidence import Guess, possible_pairs
from detecteval.formats.checks.fitting.sample import Sample

_TOLERANCE = 0.15  # of an object's sides
_MOST_PROPOSALS = 200


def exchange_guesses() -> Iterator[Guess]:
    claim = "seem to have their width and height exchanged"
    yield Guess(warning_codes.AXES_SWAPPED, claim, _with_sides_exchanged, {}, "Write the width first.")

    # Where the images are all of one size, a frame fits as well, and an option mends that.
    claim = "seem to have been scaled to pixels with each image's width and height exchanged"
    remedy = "Multiply x by the width and y by the height."
    yield Guess(warning_codes.AXES_SWAPPED, claim, _with_scales_exchanged, {}, remedy, oddness=3)


def offset_guesses(sample: Sample) -> Iterator[Guess]:
    offset = _agreed_offset(sample)
    if offset is not None:
        claim = f"seem to lie {offset[0]:+.0f} pixels from their objects in x, and {offset[1]:+.0f} in y"
        remedy = "If the detector saw a cropped or padded copy, take that offset out of its boxes."
        apply = functools.partial(_without_offset, offset=offset)
        yield Guess(warning_codes.BOXES_DISPLACED, claim, apply, {}, remedy, oddness=3)


def _with_sides_exchanged(sample: Sample) -> Sample:
    return sample.with_probes(box=sample.probes.box[:, [0, 1, 3, 2]])


def _with_scales_exchanged(sample: Sample) -> Sample:
    sizes = sample.probe_sizes
    return sample.with_probes(box=sample.probes.box * np.tile(sizes / sizes[:, ::-1], 2))


def _without_offset(sample: Sample, offset: Floats) -> Sample:
    return sample.with_probes(box=sample.probes.box - [*offset, 0, 0])


def _agreed_offset(sample: Sample) -> Floats | None:
    """Each pair of a probe and an object of its size proposes one, and the true pairs agree."""
    probe, partner = possible_pairs(sample)
    corner, sides = np.hsplit(sample.probes.box[probe], 2)
    true_corner, true_sides = np.hsplit(sample.objects.box[partner], 2)
    tolerance = _TOLERANCE * true_sides
    alike = np.flatnonzero((np.abs(sides - true_sides) < tolerance).all(axis=1))[:_MOST_PROPOSALS]
    if not alike.size:
        return None
    offsets = (corner + sides / 2 - true_corner - true_sides / 2)[alike]
    agree = np.asarray((np.abs(offsets[:, None] - offsets) < tolerance[alike]).all(axis=2))
    return np.asarray(np.median(offsets[agree[agree.sum(axis=1).argmax()]], axis=0))
