"""Guesses that the boxes are right, but for another image, or for the image turned."""

import functools
from collections.abc import Iterator

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Indices
from detecteval.formats.checks.fitting.evidence import Guess
from detecteval.formats.checks.fitting.sample import Sample
from detecteval.formats.source.image_index import ImageIndex
from detecteval.geometry.layouts import is_fractional

_APPLY_EXIF = "Apply each photograph's EXIF orientation before the detector sees it, as the labelling tool did."
# By name: whether x and y are exchanged, whether x and y then run backwards, and the remedy.
_TURNS = {
    "turned a quarter to the left": (True, True, False, _APPLY_EXIF),
    "turned a quarter to the right": (True, False, True, _APPLY_EXIF),
    "turned upside down": (False, True, True, _APPLY_EXIF),
    "mirrored left to right": (False, True, False, "Undo the flip."),
    "mirrored top to bottom": (False, False, True, "Count y from the top of the image."),
}


def shift_guesses(sample: Sample, distance: int) -> Iterator[Guess]:
    if not sample.images_are_ordered:
        return
    for step, neighbour in ((-distance, "previous"), (distance, "next")):
        claim = f"seem to be off by one image, since they fit the {neighbour} image better"
        if distance > 1:
            claim = f"seem to be off by {distance} images, towards the {neighbour} ones"
        remedy = "Check whether one side counts its images from 0 and the other from 1, or has skipped some."
        apply = functools.partial(_on_neighbours, step=step)
        yield Guess(warning_codes.IMAGES_SHIFTED, claim, apply, {}, remedy, is_slight=True)


def _on_neighbours(sample: Sample, step: int) -> Sample:
    return sample.with_probes(image=(sample.probes.image + step).clip(0, len(sample.sizes) - 1))


def stem_guesses(sample: Sample) -> Iterator[Guess]:
    side = sample.predictions
    if not sample.images_are_ordered or side.lists_images or any(key.name is not None for key in side.images):
        return
    # These ids have joined the truth's, so the truth's ids stand for them.
    probed = np.unique(sample.probes.image)
    ids = [sample.truth.images[image]._replace(name=None) for image in probed.tolist()]
    by_stem = ImageIndex(sample.truth.images, sample.truth.origin).by_stem_numbers(ids)
    if by_stem is None:
        return
    new_image = np.arange(len(sample.sizes), dtype=np.int32)
    new_image[probed] = by_stem
    yield Guess(
        warning_codes.IMAGE_IDS_ARE_STEMS,
        "seem to use the numbers in the file names as image ids, not the truth's ids",
        functools.partial(_on_images, new_image=new_image),
        {},
        "Add file_name to each.",
    )


def _on_images(sample: Sample, new_image: Indices) -> Sample:
    return sample.with_probes(image=new_image[sample.probes.image])


def turn_guesses(sample: Sample) -> Iterator[Guess]:
    if np.isnan(sample.probe_sizes).all():
        return
    for name, (*_, remedy) in _TURNS.items():
        claim = f"seem to be for copies that were {name}"
        yield Guess(warning_codes.IMAGES_TURNED, claim, functools.partial(_turned, name=name), {}, remedy)


def is_portrait(sample: Sample) -> Flags:
    width, height = sample.probe_sizes.T
    return np.asarray(height > width)


def _turned(sample: Sample, name: str) -> Sample:
    exchanges, *backwards, _ = _TURNS[name]
    literal = sample.probes.box
    sizes = sample.probe_sizes
    box = literal[:, [1, 0, 3, 2]] if exchanges else literal.copy()
    if exchanges and is_fractional(sample.predictions.layout):  # they were scaled by the sides of the other axis
        box *= np.tile(sizes / sizes[:, ::-1], 2)
    box[:, :2] = np.where(backwards, sizes - box[:, :2] - box[:, 2:], box[:, :2])
    return sample.with_probes(box=box)
