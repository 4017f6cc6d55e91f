"""A table whose columns are found by header and read as text or as numbers."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Indices
from detecteval.data.keys import to_name
from detecteval.data.problems import CodedWarning, InputError, examples, quoted
from detecteval.formats.files.numbers import decimal_marks, parse_number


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
        values, codes = Coded.of([change(value) for value in self.values])
        return Coded(values, self.codes if len(values) == len(self.values) else codes[self.codes])

    @staticmethod
    def pairs(first: "Coded | None", second: "Coded | None") -> tuple[list[tuple[str, str]], Indices]:
        """The distinct pairs of values in two columns, of which one may be absent, and which pair each row holds."""
        if first is None or second is None:
            only = first or second
            assert only is not None
            return [(value, "") if first else ("", value) for value in only.values], only.codes
        width = len(second.values)
        distinct, codes = np.unique(first.codes.astype(np.int64) * width + second.codes, return_inverse=True)
        return [(first.values[pair // width], second.values[pair % width]) for pair in distinct], codes.astype(np.int32)

    def decides(self, other: "Coded") -> bool:
        """Whether rows that agree here agree in `other` too."""
        companion = np.zeros(len(self.values), np.int32)
        companion[self.codes] = other.codes
        return bool((companion[self.codes] == other.codes).all())

    def first_row(self, value: str) -> int:
        return int((self.codes == self.values.index(value)).argmax())


def header_key(name: str) -> str:
    """Headers compare without case, spaces and the marks that stand for spaces."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def spelt(number: float) -> str:
    return "" if number != number else str(int(number)) if number.is_integer() else repr(number)


def cell_text(value: Any) -> str:
    if isinstance(value, float):
        return spelt(float(value))
    if isinstance(value, np.ndarray):
        return str(value.tolist())
    if isinstance(value, list | tuple):
        return str([item.item() if isinstance(item, np.generic) else item for item in value])
    return "" if value is None or type(value).__name__ in ("NAType", "NaTType") else str(value)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    origin: str
    header: Sequence[str]
    columns: Mapping[int, Coded | Floats]
    place: Callable[[int], str]
    decimal: str | None = None  # the mark to assume where the cells prove none
    measured: Collection[int] | None = None  # the columns whose cells may prove it; None: all
    warnings: Sequence[CodedWarning] = ()
    faults: Mapping[int, str] = field(default_factory=dict)  # rows that were cut short, and are left blank

    @cached_property
    def _columns_by_key(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            found.setdefault(header_key(title), []).append(column)
        return found

    def find(self, *names: str) -> int | None:
        """The column of the first of `names` that the header holds."""
        for name in names:
            fits = self._columns_by_key.get(header_key(name), [])
            if len(fits) > 1:
                fits = [column for column in fits if self.header[column].strip() == name] or fits
            if len(fits) > 1:
                raise InputError(f"{self.origin}: {len(fits)} columns are called {name!r}. Rename all but one.")
            if fits:
                return fits[0]
        return None

    def need(self, *names: str) -> int:
        column = self.find(*names)
        if column is None:
            raise InputError(
                f"{self.origin}: no column is called {' or '.join(map(repr, names[:3]))}. "
                f"The header has {examples([title for title in self.header if title], most=12)}. Add or rename one."
            )
        return column

    def columns_called(self, *names: str) -> list[int]:
        return [column for key in dict.fromkeys(map(header_key, names)) for column in self._columns_by_key.get(key, [])]

    def rivals(self, used: int, others: Iterable[int], role: str, differs: Callable[[int], bool]) -> list[CodedWarning]:
        """A warning if one of `others`, which could have had the role of `used`, differs from it."""
        differing = [self.header[column] for column in others if column != used and differs(column)]
        message = (
            f"In {self.origin}, the column {self.header[used]!r} was taken for the {role}, but {examples(differing)} "
            "could be it too, and differs. Drop or rename the one that is not."
        )
        return [warning_codes.COLUMNS_AMBIGUOUS.saying(message)] * bool(differing)

    def text(self, column: int) -> Coded:
        cells = self.columns[column]
        if not isinstance(cells, Coded):
            distinct = np.unique(cells)  # and a search, since sorting indices is several times slower
            codes = np.searchsorted(distinct, cells).astype(np.int32)
            return Coded([spelt(number) for number in distinct.tolist()], codes)
        return cells.mapped(lambda cell: to_name(cell) or "")

    def numbers(self, column: int) -> Floats:
        """NaN where a cell is missing. Other text is refused."""
        numbers, faults = self.numbers_and_faults(column)
        if faults:
            raise InputError(f"{self.place(min(faults))}: {faults[min(faults)]}")
        return numbers

    def numbers_and_faults(self, column: int) -> tuple[Floats, dict[int, str]]:
        cells = self.columns[column]
        if not isinstance(cells, Coded):
            return cells, {}
        decimal = self._decimal_of(column, cells)
        values, bad = np.full(len(cells.values), np.nan), np.zeros(len(cells.values), bool)
        for code, cell in enumerate(cells.values):
            try:
                values[code] = parse_number(cell, decimal)
            except ValueError:
                bad[code] = True
        title = self.header[column].strip()
        faults = {
            row: f"{title} is {quoted(cells.values[cells.codes[row]])}, which is not a number. Put a number there."
            for row in np.flatnonzero(bad[cells.codes]).tolist()
        }
        return values[cells.codes], faults

    @cached_property
    def _proven_anywhere(self) -> set[str]:
        proven = set()
        for cells in (
            cells for column, cells in self.columns.items() if self.measured is None or column in self.measured
        ):
            if isinstance(cells, Coded):
                proven |= decimal_marks(cells.values[:5000])[0]
            elif (cells[np.isfinite(cells)] % 1).any():
                proven.add(".")
        return proven

    def _decimal_of(self, column: int, cells: Coded) -> str:
        proven, doubtful = decimal_marks(cells.values)
        if not doubtful:
            return "," if proven == {","} else "."  # every cell speaks for itself
        proven = proven or self._proven_anywhere
        if len(proven) == 1:
            return min(proven)
        if not proven and set(doubtful) == {"."}:
            return "."
        if not proven and self.decimal:
            return self.decimal
        cell = doubtful.get(",") or doubtful["."]
        raise InputError(
            f"{self.place(cells.first_row(cell))}: {self.header[column].strip()} is {quoted(cell)}, where the mark "
            "could set off thousands or decimals. Write the numbers with a decimal point and no thousands mark."
        )
