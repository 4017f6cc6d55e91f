"""Segmentations as columns, checked and brought into one code. Nothing reaches pycocotools' C unchecked."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import limits
from detecteval.data.arrays import Bytes, Flags, Floats, Indices, Integers, spans_of
from detecteval.data.masks import Masks
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.geometry.base import Faults, GatheredShapes, Geometry, Place
from detecteval.geometry.mask_codes import MaskFault, RunLengths, check_outline, checked_size, read_segmentation
from detecteval.geometry.scanned import ScannedShapes
from detecteval.kernels import loops


class PolygonColumns(NamedTuple):
    numbers: Floats  # x, y, x, y, ... of all polygons
    polygon_span: Integers  # per polygon, its place in `numbers`
    row_span: Integers  # per row, the place of its polygons in `polygon_span`

    def of_row(self, row: int) -> list[Floats]:
        first, last = self.row_span[row]
        return [self.numbers[begin:end] for begin, end in self.polygon_span[first:last]]

    def numbers_by_row(self) -> Integers:
        starts = np.append(self.polygon_span[:, 0], self.numbers.size)
        first, last = self.row_span.T
        return np.asarray(starts[last] - starts[first])

    def boxes(self) -> Floats:
        """The box around each row's polygons; zeros where it has none."""
        first, last = self.row_span.T
        box = np.zeros((first.size, 4))
        rows = np.flatnonzero(last > first)
        if not rows.size:
            return box
        rows = rows[np.argsort(first[rows])]  # in this order, their numbers follow one another
        first_point = self.polygon_span[first[rows], 0] // 2
        for axis in (0, 1):
            coordinates = self.numbers[axis::2]
            low = np.minimum.reduceat(coordinates, first_point)
            box[rows, axis] = low
            box[rows, axis + 2] = np.maximum.reduceat(coordinates, first_point) - low
        return box


class Segmentations(GatheredShapes):
    """Each row is a mask, or polygons that wait for the size of their image."""

    columns: Masks  # a row that waits has size 0, and the box around its polygons

    def __init__(self, geometry: Geometry, masks: Masks, polygons: PolygonColumns) -> None:
        super().__init__(geometry, masks)
        self.polygons = polygons

    def __getitem__(self, rows: Any) -> "Segmentations":
        polygons = self.polygons._replace(row_span=self.polygons.row_span[rows])
        return Segmentations(self.geometry, self.columns[rows], polygons)

    @property
    def waiting(self) -> Flags:
        return np.asarray(self.columns.size[:, 0] == 0)

    def image_sizes(self, image: Indices, known_sizes: Floats) -> Floats:
        telling = np.isnan(known_sizes[:, 0])[image] & ~self.waiting
        sizes = known_sizes.copy()
        sizes[image[telling]] = self.columns.size[telling, ::-1]
        return sizes

    def drawn_where_sized(self, row_sizes: Floats, place: Place, *, fractions: bool) -> "Segmentations":
        wanted = self.waiting & ~np.isnan(row_sizes[:, 0])
        if not wanted.any():
            return self
        rows = np.flatnonzero(wanted)
        self._refuse_undrawable(rows, row_sizes[rows], place, fractions=fractions)
        before = self.columns
        size = before.size.copy()
        size[rows] = row_sizes[rows, ::-1]
        numbers, polygon_span, row_span = self.polygons
        new_codes, lengths = loops.draw_polygons(numbers, polygon_span, row_span[rows], size[rows], fractions)
        span = before.span.copy()
        span[rows] = before.codes.size + spans_of(lengths)
        codes = np.concatenate([before.codes, new_codes])
        masks = _measured(codes, span, size, before.area.copy(), before.box.copy(), wanted)
        if not size.all():
            return Segmentations(self.geometry, masks, self.polygons)
        no_polygons = PolygonColumns(np.empty(0), span[:0], np.zeros_like(span))  # frees their memory
        return Segmentations(self.geometry, masks, no_polygons)

    def finished(self, row_sizes: Floats, place: Place, *, fractions: bool) -> Masks:
        complete = self.drawn_where_sized(row_sizes, place, fractions=fractions)
        waiting = complete.waiting
        if waiting.any():
            raise InputError(
                f"{place(int(waiting.argmax()))}: polygons need the size of their image, which is unknown. "
                f"Give it in the truth, or give {spell('images', placeholder='DIR')}."
            )
        _check_fit(complete.columns, row_sizes, place)
        return complete.columns

    def _refuse_undrawable(self, rows: Integers, sizes: Floats, place: Place, *, fractions: bool) -> None:
        """Each of `rows` is on an image of its own among `sizes`. Only those that may pass a limit are looked at."""
        farthest = np.abs(self.columns.box[rows]).sum(axis=1)
        if fractions:
            farthest *= sizes.max(axis=1)
        may_be_long = farthest * self.polygons.numbers_by_row()[rows] > limits.OUTLINE
        has_usual_size = ((sizes > 0) & (sizes % 1 == 0)).all(axis=1) & (sizes.prod(axis=1) <= limits.MASK_PIXELS)
        for index in np.flatnonzero(may_be_long | ~has_usual_size):
            row = int(rows[index])
            width, height = sizes[index].tolist()
            scale = (width, height) if fractions else 1
            try:
                checked_size((height, width))
                check_outline([polygon.reshape(-1, 2) * scale for polygon in self.polygons.of_row(row)])
            except MaskFault as fault:
                raise InputError(f"{place(row)}: {fault}") from None


class _Gathering:
    """The columns while they are filled: at once with what the scanner decoded, and row by row with the rest."""

    def __init__(self, count: int) -> None:
        self.faults: Faults = {}
        self.size = np.zeros((count, 2), np.int64)
        self.codes = np.empty(0, np.uint8)
        self.code_span = np.zeros((count, 2), np.int64)
        self.added_codes: dict[int, bytes] = {}
        self.numbers: list[Floats] = [np.empty(0)]
        self.polygon_lengths: list[int] = []
        self.row_span = np.zeros((count, 2), np.int64)

    def start_from(self, scanned: ScannedShapes) -> None:
        scan = scanned.columns
        self.size = scan.size.astype(np.int64)
        self.codes = scan.codes
        self.code_span = spans_of(scan.code_length)
        self.numbers = [scan.numbers]
        self.polygon_lengths = scan.list_length.tolist()
        self.row_span = spans_of(scan.lists)

    def add(self, row: int, value: Any) -> None:
        try:
            shape = read_segmentation(value)
        except MaskFault as fault:
            self.faults[row] = str(fault)
            return
        if isinstance(shape, RunLengths):
            self.size[row] = shape.height, shape.width
            self.added_codes[row] = shape.code
            return
        first = len(self.polygon_lengths)
        self.row_span[row] = first, first + len(shape)
        self.numbers += shape
        self.polygon_lengths += map(len, shape)

    def drop_oversized(self) -> None:
        """The scanner does not know the limit."""
        pixels = self.size[:, 0] * self.size[:, 1]
        for row in np.flatnonzero(pixels > limits.MASK_PIXELS).tolist():
            try:
                checked_size(self.size[row].tolist())
            except MaskFault as fault:
                self.faults[row] = str(fault)
                self.size[row] = 0

    def finish(self, geometry: Geometry) -> Segmentations:
        polygon_span = spans_of(np.array(self.polygon_lengths, np.int64))
        polygons = PolygonColumns(np.concatenate(self.numbers), polygon_span, self.row_span)
        box = polygons.boxes()
        box[list(self.faults)] = np.nan
        codes = _append_codes(self.codes, self.code_span, self.added_codes)
        has_code = self.size[:, 0] > 0
        masks = _measured(codes, self.code_span, self.size, np.zeros(len(box)), box, has_code)
        return Segmentations(geometry, masks, polygons)


def gather_segmentations(geometry: Geometry, values: Iterable[Any], count: int) -> tuple[Segmentations, Faults]:
    gathering = _Gathering(count)
    if isinstance(values, ScannedShapes):
        gathering.start_from(values)
        remaining = values.undecoded()
    else:
        remaining = enumerate(values)
    for row, value in remaining:
        gathering.add(row, value)
    gathering.drop_oversized()
    segmentations = gathering.finish(geometry)
    return segmentations, gathering.faults | _damaged_codes(segmentations.columns)


def _damaged_codes(masks: Masks) -> Faults:
    faults = {}
    for row in np.flatnonzero(masks.area < 0).tolist():
        height, width = masks.size[row]
        faults[row] = (
            f"the mask's run lengths are damaged, or do not fill its {width} by {height} pixels. Encode it again."
        )
    return faults


def _append_codes(codes: Bytes, span: Integers, by_row: dict[int, bytes]) -> Bytes:
    """`codes` and then those `by_row`, whose places are written into `span`."""
    if not by_row:
        return codes
    lengths = np.fromiter(map(len, by_row.values()), np.int64)
    span[list(by_row)] = codes.size + spans_of(lengths)
    return np.frombuffer(b"".join([codes.data, *by_row.values()]), np.uint8)


def _measured(codes: Bytes, span: Integers, size: Integers, area: Floats, box: Floats, wanted: Flags) -> Masks:
    """Writes the `wanted` rows of `area` and `box`."""
    if wanted.all():
        area, box = loops.measure_masks(codes, span, size)
    else:
        area[wanted], box[wanted] = loops.measure_masks(codes, span[wanted], size[wanted])
    return Masks(codes, span, size, area, box)


def _check_fit(masks: Masks, image_sizes: Floats, place: Place) -> None:
    height, width = masks.size.T
    image_width, image_height = image_sizes.T
    misfit = (width != image_width) | (height != image_height)
    if misfit.any():
        row = int(misfit.argmax())
        raise InputError(
            f"{place(row)}: the mask is {width[row]} by {height[row]} pixels, but its image is {image_width[row]:g} "
            f"by {image_height[row]:g}. Resize masks to their image; a size is [height, width]."
        )
