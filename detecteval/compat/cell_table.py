"""Many cells as one set of columns, which the kernels rank and assign at once."""

import itertools
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from detecteval.compat.cells import IOUS, OBJECT_KEYS, OBJECTS, RESULT_KEYS, RESULTS, Cell, Rows
from detecteval.compat.pairing import Pairing, outside
from detecteval.data.arrays import Array, Flags, Integers, expand_ranges, starts_of
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps


class _Side:
    """The objects or the results of all cells, end to end."""

    def __init__(self, by_cell: list[Rows], keys: tuple[str, ...]) -> None:
        self._keys = keys
        self._values = list(itertools.chain.from_iterable(by_cell))
        self.lengths = np.fromiter(map(len, by_cell), np.int64, len(by_cell)) // len(keys)
        self.firsts = self.lengths.cumsum() - self.lengths
        self.cell = np.repeat(np.arange(len(by_cell)), self.lengths)
        self.area = self.column("area", float)
        self.has_id_zero: Flags = self._zero_ids()

    def _zero_ids(self) -> Flags:
        ids = self._values_of("id")
        return np.array([given == 0 for given in ids], bool) if 0 in ids else np.zeros(len(ids), bool)

    def _values_of(self, key: str) -> list[Any]:
        return self._values[self._keys.index(key) :: len(self._keys)]

    def column(self, key: str, dtype: type) -> Array:
        values = self._values_of(key)
        return np.fromiter(values, dtype, len(values))


class CellTable:
    """`cells` stand by class and image, and `label` has the position of each one's class."""

    def __init__(self, cells: list[Cell], label: Integers, classes: int, least_iou: float) -> None:
        self._cells = cells
        self._label = label
        objects = _Side([cell[OBJECTS] for cell in cells], OBJECT_KEYS)
        results = _Side([cell[RESULTS] for cell in cells], RESULT_KEYS)
        score = results.column("score", float)
        image = np.arange(len(cells)) - starts_of(label, classes)[label]
        self.ranking = Ranking.of(
            image[results.cell].astype(np.int32),
            label[results.cell].astype(np.int32),
            np.where(np.isnan(score), -np.inf, score),  # last, as NumPy sorts it
            images=int(image.max(initial=0)) + 1,
            classes=classes,
        )
        self.object_label = label[objects.cell]
        self.zero_objects = objects.has_id_zero
        self.zero_rows = results.has_id_zero[self.ranking.source]
        self._object_area = objects.area
        self._row_area = results.area[self.ranking.source]
        self._never_counts = objects.column("ignore", bool)
        self._crowd = objects.column("iscrowd", int) != 0
        self._overlaps = self._gathered_overlaps(objects, results, least_iou)
        # What pycocotools makes of a NaN follows from the order of its comparisons, so only it can tell.
        self.has_nan = bool(np.isnan(score).any() or np.isnan(self._overlaps.iou).any())

    def holds(self, cells: list[Cell], label: Integers) -> bool:
        return np.array_equal(label, self._label) and all(map(operator.is_, cells, self._cells))

    def pairing(self, size: Sequence[Any]) -> Pairing:
        ignored = self._never_counts | outside(self._object_area, *size)
        return Pairing(self._overlaps, outside(self._row_area, *size), ignored, self._crowd)

    def _gathered_overlaps(self, objects: _Side, results: _Side, least_iou: float) -> Overlaps:
        compared = [index for index, cell in enumerate(self._cells) if cell[IOUS] is not None]
        matrices: list[Any] = [self._cells[index][IOUS] for index in compared]
        tables = [
            matrix[: results.lengths[index], : objects.lengths[index]].ravel()
            for index, matrix in zip(compared, matrices, strict=True)
        ]
        sizes = np.array([table.size for table in tables], np.int64)
        iou = np.concatenate([np.empty(0), *tables])
        table, place = expand_ranges(np.zeros_like(sizes), sizes)
        near = np.flatnonzero(~(iou < least_iou))
        cell = np.array(compared, np.int64)[table[near]]
        rank, column = np.divmod(place[near], objects.lengths[cell])
        ranking = self.ranking
        row_by_rank = np.empty(len(ranking), np.int32)
        row_by_rank[results.firsts[results.cell[ranking.source]] + ranking.rank] = np.arange(len(ranking))
        row = row_by_rank[results.firsts[cell] + rank]
        order = np.argsort(row, kind="stable")
        return Overlaps(row[order], (objects.firsts[cell] + column).astype(np.int32)[order], iou[near][order])
