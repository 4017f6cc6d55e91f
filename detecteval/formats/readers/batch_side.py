"""One side of a training loop's batch."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from detecteval.data.arrays import Array, Floats, as_array, as_floats
from detecteval.data.keys import Key, to_name
from detecteval.data.problems import InputError, counted
from detecteval.data.spelling import spell
from detecteval.formats.readers.batch_labels import read_labels
from detecteval.formats.readers.frameworks.own_formats import warnings_of_side
from detecteval.formats.source.labels import Labels
from detecteval.formats.source.object_ids import places_in_files
from detecteval.formats.source.shapes import with_shapes
from detecteval.formats.source.source import Source
from detecteval.geometry.base import Geometry
from detecteval.geometry.layouts import is_fractional, to_xywh
from detecteval.geometry.registry import geometry_named
from detecteval.options.strata import StrataColumn


class BatchRows(NamedTuple):
    """The rows but for padding."""

    source: Source  # its classes are still to be filled in
    labels: Labels
    numbers: Floats | None  # of shapes that are a few numbers each


def refuse_moved_shapes(geometry: str, frame: str | None, *layouts: str | None) -> None:
    moves_boxes = frame or any(map(is_fractional, filter(None, layouts)))
    if moves_boxes and not geometry_named(geometry).is_plain_box:
        raise InputError(
            f"{spell('pred_frame')} and fractions are for plain boxes, not for {spell('iou_type', geometry)}. "
            "Give both sides in the pixels of one image."
        )


class BatchSide:
    """The targets or the predictions, whose labels say how many rows each image has."""

    def __init__(
        self,
        items: Sequence[Mapping[str, Any]],
        *,
        scored: bool,
        unscored: bool = False,
        attributes: Sequence[StrataColumn] = (),
        name: str | None = None,
    ) -> None:
        self.items = items
        self._unscored = unscored
        self._attributes = attributes
        self.scored = scored
        self.name = name or ("predictions" if scored else "targets")
        self.places = [f"{self.name}[{index}]" for index in range(len(items))]
        self.labels, self.counts = read_labels(items, self.places)

    def read(self, layout: str, geometry: Geometry, layout_option: str | None) -> BatchRows:
        """`layout_option` is the one that named the layout for this side, if any did."""
        rows = self._read(layout, geometry, layout_option)
        name = "the predictions" if self.scored else "the targets"
        return rows._replace(source=rows.source.with_warnings(*warnings_of_side(self.items, name, geometry)))

    def _read(self, layout: str, geometry: Geometry, layout_option: str | None) -> BatchRows:
        if geometry.is_few_numbers:
            return self._read_coordinates(layout, geometry, layout_option)
        if geometry.is_plain_box:
            source = self._source(self._column("boxes", width=(4,)), layout, layout)
        else:  # a box that is missing will be made from the shape
            source = self._source(to_xywh(self._column("boxes", default=np.nan, width=(4,)), layout), "xywh", layout)
            self._check_shape_counts(geometry.batch_key)
            source = with_shapes(source, self._shapes(geometry.batch_key), geometry.name)
        return self._without_padding(source, None, [source.box])

    def _read_coordinates(self, layout: str, geometry: Geometry, layout_option: str | None) -> BatchRows:
        from detecteval.formats.readers.batch_coordinates import BatchImage, CoordinateReader

        images = list(map(BatchImage, self.items, self.places, self.counts))
        found = CoordinateReader(geometry, layout, layout_option, self.scored).read(images)
        source = self._source(found.plain_box, "xywh", layout)
        if found.shapes is not None:
            source = with_shapes(source, found.shapes, geometry.name)
        return self._without_padding(source, found.given, found.per_image)

    def _without_padding(self, source: Source, numbers: Floats | None, coordinates: Sequence[Floats]) -> BatchRows:
        """A batch of equal lengths is padded with a negative label, and `coordinates` that are all one number."""
        is_negative = np.array([isinstance(key.id, int) and key.id < 0 for key in self.labels.keys], bool)
        if not is_negative.any():
            return BatchRows(source, self.labels, numbers)
        has_extent = [(part[:, 1:] != part[:, :1]).any(axis=1) & ~np.isnan(part).all(axis=1) for part in coordinates]
        is_real = ~is_negative[self.labels.code] | np.concatenate(has_extent)
        labels = self.labels.keep(np.flatnonzero(is_real))
        return BatchRows(source.keep(is_real), labels, None if numbers is None else numbers[is_real])

    def _source(self, box: Floats, layout: str, given_layout: str) -> Source:
        places = self.places
        image = np.repeat(np.arange(len(self.items), dtype=np.int32), self.counts)

        def place(row: int) -> str:
            first_row = np.searchsorted(image, image[row])
            return f"{places[image[row]]}, box {row - first_row} (box_format={given_layout!r})"

        return Source(
            origin=f"the {self.name}",
            format="batch",
            images=[Key(index) for index in range(len(self.items))],
            classes=[],
            image=image,
            label=image,
            box=box,
            layout=layout,
            ids=None if self.scored else places_in_files(image),
            place=place,
            **self._details(),
        )

    def _details(self) -> dict[str, Any]:
        if self.scored:
            return {"score": None if self._unscored else self._scores()}
        area = self._column("area", default=np.nan)
        return {
            "area": np.where(area == 0, np.nan, area),  # as in torchmetrics, 0 means not given
            "crowd": self._column("iscrowd", default=0) != 0,
            "difficult": self._column("difficult", default=0) != 0,
            "attributes": self._attribute_texts() if self._attributes else None,
        }

    def _scores(self) -> Floats:
        for item, place, count in zip(self.items, self.places, self.counts, strict=True):
            if count and item.get("scores") is None:
                raise InputError(f"{place} has no 'scores'. Add them or, if there are none, give unscored=True.")
        return self._column("scores")

    def _attribute_texts(self) -> Array:
        from detecteval.formats.tables.table import cell_text

        columns = []
        for name, _ in self._attributes:
            cells = []
            for item, place, count in zip(self.items, self.places, self.counts, strict=True):
                values = _attribute_values(item.get(name, ()))
                if values is None or len(values) != count:
                    raise InputError(
                        f"{place}: {spell('strata')} needs {name!r}, with a value for each of its "
                        f"{counted(count, 'label')}. Add it."
                    )
                cells += [to_name(cell_text(value)) or "" for value in values]
            columns.append(cells)
        return np.array(columns, object).T

    def _column(self, key: str, *, default: float | None = None, width: tuple[int, ...] = ()) -> Floats:
        parts = []
        for item, place, count in zip(self.items, self.places, self.counts, strict=True):
            parts.append(numbers_of(item, key, place, (count, *width), default))
        return np.concatenate(parts)

    def _check_shape_counts(self, key: str) -> None:
        for item, place, count in zip(self.items, self.places, self.counts, strict=True):
            if len(_shapes_of(item, key)) != count:
                raise InputError(
                    f"{place}: {key!r} must hold one for each of its {counted(count, 'label')}. Check its shape."
                )

    def _shapes(self, key: str) -> Iterator[Any]:
        """One at a time, since a copy of all masks from a device may not fit."""
        for item in self.items:
            for shape in _shapes_of(item, key):
                yield shape if isinstance(shape, Mapping) else as_array(shape)


def _shapes_of(item: Mapping[str, Any], key: str) -> Any:
    shapes = item.get(key)
    return () if shapes is None else shapes


def _attribute_values(given: Any) -> list[Any] | None:
    """None if they are ragged."""
    try:
        values = as_array(given).ravel()
    except ValueError:
        return None
    if "float32" in str(getattr(given, "dtype", "")):  # as it prints, or a 0.7 would fall just under an edge at 0.7
        values = values.astype(np.float32).astype(str).astype(float)
    return list(values.tolist())


def numbers_of(
    item: Mapping[str, Any], key: str, place: str, shape: tuple[int, ...], default: float | None = None
) -> Floats:
    if item.get(key) is None:
        if default is None:
            raise InputError(f"{place} has no {key!r}. Add it, empty if the image has none.")
        return np.full(shape, default)
    values = as_floats(item[key])
    if values is not None and values.size == math.prod(shape):
        has_other_width = values.size and values.ndim == len(shape) and values.shape[1:] != shape[1:]
        if not has_other_width:
            return values.reshape(shape)
    wanted = "four numbers" if len(shape) == 2 else "one number"
    raise InputError(f"{place}: {key!r} does not hold {wanted} for each label. Check its shape.")
