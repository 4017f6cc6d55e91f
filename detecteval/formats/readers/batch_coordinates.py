"""Points, solid boxes and turned boxes in a training loop's batch, where each is a few numbers."""

import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Floats, as_floats
from detecteval.data.problems import InputError, counted
from detecteval.data.spelling import spell
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import to_xywh

_PLAIN = 4
_TURNED = 5
_SOLID = 6
_CORNERS = 8
_USUAL_LAYOUT = "xyxy"
_RADII_PER_UNIT = {"radii": 1.0, "radius": 1.0, "diameters": 0.5, "diameter": 0.5}


class BatchImage(NamedTuple):
    item: Mapping[str, Any]
    place: str
    labels: int  # how many it has


class Coordinates(NamedTuple):
    """Those of all the images of one side."""

    plain_box: Floats  # as xywh; NaN where there are `shapes`
    shapes: Iterable[Floats] | None  # as the geometry gathers them; None: plain boxes are all that was given
    given: Floats  # each row's numbers and its radius, filled up with NaN
    per_image: list[Floats]  # the numbers as they stand


class CoordinateReader(NamedTuple):
    geometry: Geometry
    layout: str
    layout_option: str | None  # that which named the layout for this side; None if it was meant for the other
    scored: bool

    def read(self, images: Sequence[BatchImage]) -> Coordinates:
        parts = [self._numbers(image) for image in images]
        radii = [self._radii(image) for image in images]
        filled_up = [np.pad(part, ((0, 0), (0, _CORNERS - part.shape[1])), constant_values=np.nan) for part in parts]
        given = np.column_stack([np.concatenate(filled_up), np.concatenate(radii)])
        filled = [(part, radius) for part, radius in zip(parts, radii, strict=True) if part.size]
        are_plain = all(part.shape[1] == _PLAIN for part, _ in filled) and np.isnan(given[:, -1]).all()
        if are_plain and self.geometry.takes_boxes:
            return Coordinates(to_xywh(given[:, :_PLAIN], self.layout), None, given, parts)
        shapes = list(itertools.starmap(self._shapes, filled))
        are_alike = len({part.shape[1] for part in shapes}) == 1
        joined = np.concatenate(shapes) if are_alike else itertools.chain.from_iterable(shapes)
        return Coordinates(np.full((len(given), _PLAIN), np.nan), joined, given, parts)

    def _widths_by_key(self) -> dict[str, tuple[int, ...]]:
        """The keys under which the shapes may stand, of which the first comes first."""
        own_key = self.geometry.record_key
        if self.geometry.takes_points:
            return {self.geometry.batch_key: (2, 3), "boxes": (_PLAIN, _SOLID)}
        widths = (_SOLID,) if self.geometry.takes_depth else (_PLAIN, _TURNED, _CORNERS)
        return {own_key: widths, self.geometry.batch_key: widths}

    def _numbers(self, image: BatchImage) -> Floats:
        widths_by_key = self._widths_by_key()
        key = next((key for key in widths_by_key if image.item.get(key) is not None), None)
        if key is None and image.labels:
            raise InputError(f"{image.place} has no {self.geometry.batch_key!r}. Add it, with one for each label.")
        values = np.empty(0) if key is None else as_floats(image.item[key])
        if values is not None and not values.size and not image.labels:
            return np.empty((0, _PLAIN))
        assert key is not None
        widths = widths_by_key[key]
        if values is not None and values.ndim == 1 and image.labels == 1:
            values = values[None]
        if values is not None and values.shape[1:] == (4, 2):
            values = values.reshape(-1, _CORNERS)
        if values is None or values.ndim != 2 or len(values) != image.labels or values.shape[1] not in widths:
            raise InputError(
                f"{image.place}: for {self.geometry.plural}, {key!r} must hold {' or '.join(map(str, widths))} "
                f"numbers for each of its {counted(image.labels, 'label')}. Check its shape."
            )
        self._refuse_unfit_layout(values.shape[1], f"{image.place}: {key!r}")
        return values

    def _refuse_unfit_layout(self, width: int, place: str) -> None:
        if width == _SOLID and self.layout not in (_USUAL_LAYOUT, "xywh", "cxcywh"):
            raise InputError(
                f"{place} holds solid boxes, for which {spell(self.layout_option or 'box_format')} may be "
                "xyxy, xywh or cxcywh. Put x first."
            )
        fits = width in (_PLAIN, _SOLID) or self.layout == _USUAL_LAYOUT or (width, self.layout) == (_TURNED, "cxcywh")
        if not fits and self.layout_option is not None:
            raise InputError(
                f"{place} holds {width} numbers each, to which {spell(self.layout_option, self.layout)} cannot apply. "
                f"Leave it out; {spell('truth_box_format')} serves the targets alone."
            )

    def _radii(self, image: BatchImage) -> Floats:
        key = next((key for key in _RADII_PER_UNIT if image.item.get(key) is not None), None)
        if key is None or self.scored or not self.geometry.takes_points:
            return np.full(image.labels, np.nan)
        values = as_floats(image.item[key])
        if values is None or values.size != image.labels:
            raise InputError(f"{image.place}: {key!r} does not hold one number for each label. Check its shape.")
        return values.ravel() * _RADII_PER_UNIT[key]

    def _shapes(self, numbers: Floats, radius: Floats) -> Floats:
        width = numbers.shape[1]
        if width == _PLAIN:
            box = to_xywh(numbers, self.layout)
            numbers = box[:, :2] + box[:, 2:] / 2
            if not self.geometry.takes_points:
                return np.column_stack([numbers, box[:, 2:], np.zeros(len(box))])
        elif width == _SOLID:
            numbers = _opposite_corners(numbers, self.layout)
            if self.geometry.takes_points:
                numbers = (numbers[:, :3] + numbers[:, 3:]) / 2
        if not self.geometry.takes_points:
            return numbers
        z = numbers[:, 2] if numbers.shape[1] > 2 else np.full(len(numbers), np.nan)
        return np.column_stack([numbers[:, :2], z, radius])


def _opposite_corners(numbers: Floats, layout: str) -> Floats:
    if layout == _USUAL_LAYOUT:
        return numbers
    start, sides = numbers[:, :3], numbers[:, 3:]
    near = start if layout == "xywh" else start - sides / 2
    return np.hstack([near, near + sides])
