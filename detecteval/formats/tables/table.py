"""A table whose columns are found by header and read as text or as numbers."""

import dataclasses
import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats, Integers
from detecteval.data.keys import to_name
from detecteval.data.problems import CodedWarning, InputError, examples, quoted
from detecteval.formats.files.numbers import decimal_marks, number_of, parse_number
from detecteval.formats.tables.coded import Coded

LARGEST_EXACT = 2**53  # a float holds every whole number below this
_NAMES_SHOWN = 3
_TITLES_SHOWN = 12
_CELLS_SAMPLED = 5000  # of each other column, to learn the decimal mark


@lru_cache(maxsize=4096)
def header_key(name: str) -> str:
    """Headers compare without case, spaces and the marks that stand for spaces."""
    return re.sub(r"[\s_\-\ufeff\u200b]+", "", unicodedata.normalize("NFKC", name).casefold())


def _number_text(number: float) -> str:
    if math.isnan(number):
        return ""
    return str(int(number)) if number.is_integer() else repr(number)


def _plain(value: Any) -> Any:
    """Arrays and tensors as lists, since they print their numbers rounded."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


def cell_text(value: object) -> str:
    """A value from a sheet or a DataFrame as a CSV file would hold it."""
    if isinstance(value, float):
        return _number_text(float(value))
    if isinstance(value, list | tuple | dict) or getattr(value, "ndim", 0) > 0:
        return str(_plain(value))
    if hasattr(value, "detach"):  # a tensor of one number
        return cell_text(_plain(value))
    is_absent = value is None or type(value).__name__ in ("NAType", "NaTType")  # pandas' own, without importing it
    return "" if is_absent else str(value)


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """Columns are known by their position in `header`. `place` words where a row is, for a message."""

    origin: str
    header: Sequence[str]
    columns: Mapping[int, Coded | Floats]
    place: Callable[[int], str]
    decimal: str | None = None  # the mark to assume where the cells prove none
    measured: Collection[int] | None = None  # the columns whose cells may prove it; None: all
    warnings: Sequence[CodedWarning] = ()
    is_headerless: bool = False  # its header was made up, and only the order of its columns says what they are
    faults: Mapping[int, str] = field(default_factory=dict)  # rows that were cut short, and are left blank
    stand_in: str | None = None  # the file's own title for the column that `header` calls image_id

    @property
    def titles(self) -> list[str]:
        """For a message that lists the header."""
        titles = (self.stand_in or title if title == "image_id" else title for title in self.header)
        return [title for title in titles if title]

    @property
    def row_count(self) -> int:
        cells = next(iter(self.columns.values()), ())
        return len(cells.codes if isinstance(cells, Coded) else cells)

    def take(self, rows: Integers) -> "Table":
        """These rows, which may repeat. They keep their places and faults."""
        place = self.place
        faulty = np.flatnonzero(np.isin(rows, list(self.faults))).tolist()
        return dataclasses.replace(
            self,
            columns={column: cells.take(rows) for column, cells in self.columns.items()},
            place=lambda row: place(int(rows[row])),
            faults={row: self.faults[int(rows[row])] for row in faulty},
        )

    def with_warnings(self, *warnings: CodedWarning) -> "Table":
        return dataclasses.replace(self, warnings=[*self.warnings, *warnings])

    def cell(self, row: int, column: int) -> str:
        """As `text` has it."""
        cells = self.columns[column]
        if isinstance(cells, Coded):
            return to_name(cells.values[cells.codes[row]]) or ""
        return _number_text(float(cells[row]))

    @cached_property
    def _columns_by_key(self) -> dict[str, list[int]]:
        by_key: dict[str, list[int]] = {}
        for column, title in enumerate(self.header):
            by_key.setdefault(header_key(title), []).append(column)
        return by_key

    def find(self, *names: str) -> int | None:
        """The column of the first of `names` that the header holds."""
        for name in names:
            fits = self._columns_by_key.get(header_key(name), [])
            if len(fits) > 1:
                exact = [column for column in fits if self.header[column].strip() == name]
                fits = exact or fits
            if len(fits) > 1:
                raise InputError(f"{self.origin}: {len(fits)} columns are called {name!r}. Rename all but one.")
            if fits:
                return fits[0]
        return None

    def need(self, *names: str) -> int:
        """As `find`, but a table without the column is refused."""
        column = self.find(*names)
        if column is None:
            wanted = " or ".join(map(repr, names[:_NAMES_SHOWN]))
            raise InputError(
                f"{self.origin}: no column is called {wanted}. "
                f"The header has {examples(self.titles, most=_TITLES_SHOWN)}. Add or rename one."
            )
        return column

    def columns_called(self, *names: str) -> list[int]:
        """Every column that has one of `names`, in the order of the names."""
        columns = []
        for key in dict.fromkeys(map(header_key, names)):
            columns += self._columns_by_key.get(key, [])
        return columns

    def rivals(self, used: int, others: Iterable[int], role: str, differs: Callable[[int], bool]) -> list[CodedWarning]:
        """A warning if one of `others`, which could have had the role of `used`, differs from it."""
        differing = [self.header[column] for column in others if column != used and differs(column)]
        if not differing:
            return []
        message = (
            f"In {self.origin}, the column {self.header[used]!r} was taken for the {role}, but {examples(differing)} "
            "could be it too, and differs. Drop or rename the one that is not."
        )
        return [warning_codes.COLUMNS_AMBIGUOUS.saying(message)]

    def text(self, column: int) -> Coded:
        """The cells without outer spaces, in one Unicode form."""
        cells = self.columns[column]
        if isinstance(cells, Coded):
            return cells.mapped(lambda cell: to_name(cell) or "")
        distinct = np.unique(cells)  # and a search, since sorting indices is several times slower
        codes = np.searchsorted(distinct, cells).astype(np.int32)
        return Coded([_number_text(number) for number in distinct.tolist()], codes)

    def numbers(self, column: int) -> Floats:
        """NaN where a cell is missing. Other text is refused."""
        numbers, faults = self.numbers_and_faults(column)
        if faults:
            row = min(faults)
            raise InputError(f"{self.place(row)}: {faults[row]}")
        return numbers

    def numbers_and_faults(self, column: int) -> tuple[Floats, dict[int, str]]:
        """NaN where a cell is missing or is other text, and a message for each row of the second kind."""
        cells = self.columns[column]
        if not isinstance(cells, Coded):
            return cells, {}
        decimal = self._decimal_mark(column, cells)
        values = np.full(len(cells.values), np.nan)
        is_text = np.zeros(len(cells.values), bool)
        for code, cell in enumerate(cells.values):
            try:
                values[code] = parse_number(cell, decimal)
            except ValueError:
                is_text[code] = True

        title = self.header[column].strip()
        faults = {}
        for row in np.flatnonzero(is_text[cells.codes]).tolist():
            cell = cells.values[cells.codes[row]]
            remedy = self.remedy(row, "Put a number there.")
            faults[row] = f"{title} is {quoted(cell)}, which is not a number. {remedy}"
        return values[cells.codes], faults

    def remedy(self, row: int, usual: str) -> str:
        """For a fault in this row. The first, if it has no number at all, may belong to the header."""
        if row or any(np.isfinite(number_of(self.cell(0, column))) for column in self.columns):
            return usual
        return f"{usual} If this is a row of units, remove it."

    @cached_property
    def _marks_proven_anywhere(self) -> set[str]:
        marks = set()
        for column, cells in self.columns.items():
            if self.measured is not None and column not in self.measured:
                continue
            if isinstance(cells, Coded):
                proven, _ = decimal_marks(cells.values[:_CELLS_SAMPLED])
                marks |= proven
            elif (cells[np.isfinite(cells)] % 1).any():
                marks.add(".")
        return marks

    def _decimal_mark(self, column: int, cells: Coded) -> str:
        """What settles a cell such as 1,234: its own column, then the other columns, then the table's default."""
        proven, ambiguous = decimal_marks(cells.values)
        if not ambiguous:
            return "," if proven == {","} else "."  # every cell speaks for itself
        proven = proven or self._marks_proven_anywhere
        if len(proven) == 1:
            return next(iter(proven))
        if not proven and "," not in ambiguous:
            return "."
        if not proven and self.decimal:
            return self.decimal
        cell = ambiguous.get(",") or ambiguous["."]
        raise InputError(
            f"{self.place(cells.first_row(cell))}: {self.header[column].strip()} is {quoted(cell)}, where the mark "
            "could set off thousands or decimals. Write the numbers with a decimal point and no thousands mark."
        )
