"""Joining the boxes of separate images, where they were kept beside the matches."""

from collections.abc import Sequence

import numpy as np

from detecteval.data.arrays import Indices
from detecteval.data.columns import Images, Predictions, Shapes, Truth, regions_of
from detecteval.detection.matches import Matches
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.registry import geometry_named


def merged_truth(parts: Sequence[Truth], places: Sequence[Indices], whole: Matches) -> Truth:
    """The parts' rows end to end, as the objects of `whole` are."""
    geometry = geometry_named(whole.protocol.geometry)
    return Truth(
        images=whole.images,
        classes=whole.classes,
        image=whole.object_image,
        label=whole.object_label,
        box=np.concatenate([part.box for part in parts]),
        area=np.concatenate([part.area for part in parts]),
        crowd=np.concatenate([part.crowd for part in parts]),
        difficult=np.concatenate([part.difficult for part in parts]),
        shapes=_merged_shapes(parts, geometry),
        frequencies=whole.frequencies,
        in_pixels=whole.in_pixels,
        strata=whole.object_strata,
        ids=whole.object_ids,
        regions=_merged_regions(parts, places, whole.images, geometry.of_regions()),
    )


def merged_predictions(parts: Sequence[Predictions], image: Indices, label: Indices, whole: Matches) -> Predictions:
    """The parts' rows end to end. `image` and `label` are already those of `whole`."""
    area = None
    if any(part.area is not None for part in parts):
        area = np.concatenate([box_areas(part.box) if part.area is None else part.area for part in parts])
    return Predictions(
        image=image,
        label=label,
        score=np.concatenate([part.score for part in parts]),
        box=np.concatenate([part.box for part in parts]),
        area=area,
        shapes=_merged_shapes(parts, geometry_named(whole.protocol.geometry)),
    )


def _merged_regions(
    parts: Sequence[Truth], places: Sequence[Indices], images: Images, geometry: Geometry
) -> Truth | None:
    placed = [(part.regions, place) for part, place in zip(parts, places, strict=True) if part.regions is not None]
    if not placed:
        return None
    regions = [own for own, _ in placed]
    image = np.concatenate([place[own.image] for own, place in placed])
    return regions_of(images, image, np.concatenate([own.box for own in regions]), _merged_shapes(regions, geometry))


def _merged_shapes(parts: Sequence[Truth | Predictions], geometry: Geometry) -> Shapes | None:
    """A part without rows may have no shapes, or empty ones of another width."""
    filled = [part for part in parts if part.label.size] or parts[:1]
    shapes = [part.shapes for part in filled if part.shapes is not None]
    return None if geometry.is_plain_box or not shapes else geometry.concatenated(shapes)
