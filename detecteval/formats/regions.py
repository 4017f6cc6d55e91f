"""The regions of `ignore`: read as a truth is, and laid on the truth's images."""

import dataclasses
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags
from detecteval.data.columns import Truth, regions_of
from detecteval.data.keys import Key
from detecteval.data.problems import CodedWarning, InputError, examples
from detecteval.data.spelling import spell
from detecteval.formats.checks.boxes import wrong_unit
from detecteval.formats.read_side import read_truth
from detecteval.formats.readers.registry import detect_format, detect_object_format
from detecteval.formats.source.image_index import ABSENT, ImageIndex
from detecteval.formats.source.request import Reading
from detecteval.formats.source.shapes import finished_side, or_of_boxes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import GatheredShapes, Reach
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named
from detecteval.options.inputs import TruthInput

_UNITS = "A plain table of regions holds pixels; YOLO's text files and Open Images' tables hold fractions."


def read_regions(given: TruthInput, reading: Reading, truth: TruthInput | None = None) -> Source:
    """The options that say how the `truth` is written serve regions of its format too."""
    reading = reading.with_options(images=None, split=None, names=None, truth_format=None)
    if truth is None or _format_of(given) != _format_of(truth):
        reading = reading.with_options(truth_columns=None, truth_box_format=None)
    geometry = geometry_named(reading.geometry).of_regions()
    try:
        return read_truth(given, reading._replace(geometry=geometry.name, strata=()), name="the regions to ignore")
    except InputError as error:  # the readers speak of the truth
        raise InputError(f"{spell('ignore')} is read as a truth is. {error}") from None


def _format_of(given: TruthInput) -> str | None:
    if not isinstance(given, str | os.PathLike):
        return detect_object_format(given)
    return detect_format(Path(given)) if Path(given).exists() else None


def with_finished_shapes(regions: Source, geometry_name: str) -> Source:
    """For an Evaluator, which must be able to save them before it has seen their images."""
    geometry = geometry_named(geometry_name).of_regions()
    if regions.shapes is None or geometry.is_plain_box:
        return dataclasses.replace(regions, shapes=None)
    sizes = regions.shapes.image_sizes(regions.image, regions.known_sizes())
    lacks_size = np.isnan(sizes[regions.image, 0])
    if is_fractional(regions.layout) and lacks_size.any():
        raise InputError(
            f"{regions.place(int(lacks_size.argmax()))}: the region is in fractions of an image of unknown size. "
            f"Give an Evaluator {geometry.plural} in pixels."
        )
    shapes, _ = finished_side(regions, regions.image, sizes)
    assert shapes is not None
    box = to_xywh(regions.box, regions.layout, sizes[regions.image])
    return dataclasses.replace(regions, shapes=GatheredShapes(geometry, shapes), box=box, layout="xywh")


def warnings_of_regions(regions: Source, images: Sequence[Key], origin: str) -> list[CodedWarning]:
    """A file of regions may cover more images than are evaluated, but not only others."""
    warnings = list(regions.warnings)
    if regions.image.size and regions.lies_in_pixels and (of_unit := wrong_unit(regions, f"Convert them. {_UNITS}")):
        warnings.append(of_unit)
    if _on_images(regions, images, origin).image.size:
        return warnings
    cause = "it holds no region"
    if regions.image.size:
        own, true = ([str(key) for key in keys] for keys in (regions.images, images))
        cause = f"its images ({examples(own, 2)}) are not those of {origin} ({examples(true, 2)})"
    message = f"{spell('ignore')} changed nothing: in {regions.origin}, {cause}. Check that it is the right file."
    return [*warnings, warning_codes.REGIONS_UNUSED.saying(message)]


def _on_images(regions: Source, images: Sequence[Key], origin: str) -> Source:
    """The rows that lie on one of `images`, with `image` counting among those."""
    regions = regions.named_like(images)
    positions, _ = ImageIndex(images, origin).find(regions.images, regions.origin, own_ids=regions.lists_images)
    position = np.array(positions, np.int32)
    sizes = np.full((len(images), 2), np.nan)
    sizes[position[position != ABSENT]] = regions.known_sizes()[position != ABSENT]
    kept = regions.keep(position[regions.image] != ABSENT)
    return dataclasses.replace(kept, images=images, sizes=sizes, image=position[kept.image])


def with_regions(
    truth: Truth, regions: Source, images: Sequence[Key], origin: str, geometry_name: str, reach: Reach | None
) -> Truth:
    """`images` are the keys of the truth's."""
    regions = _on_images(regions, images, origin)
    if not regions.image.size:
        return truth
    sizes = truth.images.sizes
    if truth.in_pixels:  # otherwise its boxes stay fractions where it has no size, and so must the regions
        sizes = np.where(np.isnan(sizes), regions.known_sizes(), sizes)
    _refuse_other_unit(regions, truth, np.isnan(sizes[regions.image, 0]))
    box = to_xywh(regions.box, regions.layout, np.nan_to_num(sizes, nan=1.0)[regions.image])
    geometry = geometry_named(geometry_name).of_regions()
    shapes, _ = or_of_boxes(finished_side(regions, regions.image, sizes), box, geometry)
    if shapes is not None:
        shapes = geometry.as_regions(shapes, box)
        if truth.shapes is not None:
            geometry.refuse_unfit(shapes, truth.shapes, reach, (regions.place, lambda _: origin))
    return dataclasses.replace(truth, regions=regions_of(truth.images, regions.image, box, shapes))


def _refuse_other_unit(regions: Source, truth: Truth, lacks_size: Flags) -> None:
    are_fractions = is_fractional(regions.layout)
    if are_fractions == truth.in_pixels and lacks_size.any():
        own, other = ("fractions", "pixels") if are_fractions else ("pixels", "fractions")
        raise InputError(
            f"{regions.place(int(lacks_size.argmax()))}: the region is in {own} and the boxes are in {other}, and the "
            f"image's size is not known. Give the regions in {other} too, or the images with {spell('images')}. "
            + _UNITS
        )
