"""A column of text that holds each distinct value once."""

import itertools
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from detecteval.data.arrays import Flags, Indices, Integers, positions_among


class Coded(NamedTuple):
    """A column of text: its distinct values, and which one each row holds."""

    values: list[str]
    codes: Indices

    @classmethod
    def of(cls, cells: Sequence[str]) -> "Coded":
        known: dict[str, int] = {}
        codes = np.array([known.setdefault(cell, len(known)) for cell in cells], np.int32)
        return cls(list(known), codes)

    def mapped(self, change: Callable[[str], str]) -> "Coded":
        """Values that the change makes equal become one."""
        values, new_codes = Coded.of([change(value) for value in self.values])
        if len(values) == len(self.values):
            return Coded(values, self.codes)
        return Coded(values, new_codes[self.codes])

    def take(self, rows: Integers) -> "Coded":
        """Without the values that none of these rows holds."""
        codes = self.codes[rows]
        is_held = np.bincount(codes, minlength=len(self.values)) > 0
        return Coded(list(itertools.compress(self.values, is_held)), positions_among(is_held)[codes])

    def blanked(self, rows: Flags) -> "Coded":
        codes = np.where(rows, len(self.values), self.codes)
        return Coded([*self.values, ""], codes).take(np.arange(codes.size)).mapped(str)

    def with_inserted(self, positions: Integers, other: "Coded") -> "Coded":
        """With each row of `other` before the row at its position. The values stay in order of first appearance."""
        if not other.values:
            return self
        values, recoded = Coded.of([*self.values, *other.values])
        codes = np.insert(self.codes, positions, recoded[len(self.values) :][other.codes])
        first_rows = np.full(len(values), codes.size)
        np.minimum.at(first_rows, codes, np.arange(codes.size))
        order = np.argsort(first_rows)
        return Coded([values[code] for code in order.tolist()], np.argsort(order).astype(np.int32)[codes])

    @staticmethod
    def pairs(first: "Coded | None", second: "Coded | None") -> tuple[list[tuple[str, str]], Indices]:
        """The distinct pairs of values in two columns, of which one may be absent, and which pair each row holds."""
        if first is None:
            assert second is not None
            return [("", value) for value in second.values], second.codes
        if second is None:
            return [(value, "") for value in first.values], first.codes
        width = len(second.values)
        pair_of_row = first.codes.astype(np.int64) * width + second.codes
        distinct, codes = np.unique(pair_of_row, return_inverse=True)
        pairs = [(first.values[pair // width], second.values[pair % width]) for pair in distinct]
        return pairs, codes.astype(np.int32)

    def decides(self, other: "Coded") -> bool:
        """Whether rows that agree here agree in `other` too."""
        companion = np.zeros(len(self.values), np.int32)
        companion[self.codes] = other.codes
        return bool((companion[self.codes] == other.codes).all())

    def rows_holding(self, value: str) -> Flags:
        """`value` must be among the values."""
        rows: Flags = self.codes == self.values.index(value)
        return rows

    def first_row(self, value: str) -> int:
        return int(self.rows_holding(value).argmax())
