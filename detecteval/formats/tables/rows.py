"""From rows of cells, of text or of a sheet, to a Table: finding the header, and fitting the rows under it."""

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from detecteval.data.problems import InputError, counted
from detecteval.formats.tables.coded import Coded
from detecteval.formats.tables.doubts import says_total
from detecteval.formats.tables.table import Table, header_key

Wanted = Sequence[Sequence[str]]  # the columns that the caller looks for, each with its synonyms
NumberedRow = tuple[int, list[str]]  # the line number and the cells
Locate = Callable[[int], str]  # from a line number to the place that messages name

TITLE_ROWS = 100  # at most so many rows stand above a header
_QUOTED_LENGTH = 60  # of a row in a message


class HeaderFit(NamedTuple):
    """How well a row would serve as the header."""

    wanted: int  # how many of the wanted columns it names
    filled: int  # how many distinct titles it has


class Header(NamedTuple):
    fit: HeaderFit
    line: int  # the rows follow this line
    cells: list[str]
    is_made_up: bool = False  # the table has none, and the user named its columns

    @property
    def titles(self) -> list[str]:
        return without_blank_end(self.cells)


def without_blank_end(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1].strip():
        end -= 1
    return cells[:end]


def columns_among(titles: Sequence[str], wanted: Wanted) -> list[int]:
    keys = {header_key(name) for names in wanted for name in names}
    return [column for column, title in enumerate(titles) if header_key(title) in keys]


def find_header(rows: Iterable[NumberedRow], wanted: Wanted) -> Header:
    """The first of the early rows that names the most wanted columns."""
    synonyms = [{header_key(name) for name in names} for names in wanted]
    best = Header(HeaderFit(wanted=-1, filled=0), line=0, cells=[])
    for line, cells in itertools.islice(rows, TITLE_ROWS):
        keys = {header_key(cell) for cell in cells} - {""}
        fit = HeaderFit(wanted=sum(bool(names & keys) for names in synonyms), filled=len(keys))
        # With no wanted column anywhere, the first row of several cells serves for the error message.
        may_serve = fit.wanted or best.fit.filled < 2
        if keys and may_serve and fit > best.fit:
            best = Header(fit, line, cells)
    return best


def locating(origin: str, unit: str) -> Locate:
    return lambda line: f"{origin}, {unit} {line:,}"


def table_of_rows(
    header: Header,
    rows: Iterable[NumberedRow],
    origin: str,
    locate: Locate,
    *,
    sheet: bool = False,
    lenient: bool = False,
) -> tuple[Table, list[int]]:
    """The table, and each row's line. Blank rows, comments and repeats of the header are passed over.

    A row that does not fit the header is refused. With `lenient`, it is left blank and listed as a fault. Those of
    a `sheet` cannot be too short or too long.
    """
    titles = header.titles
    width = len(titles)
    # Under a row that names no wanted column, the caller's message about the columns is the more useful one.
    rows_must_fit = header.fit.wanted > 0 and not sheet
    lines: list[int] = []
    kept: list[list[str]] = []
    faults: dict[int, str] = {}
    for line, cells in rows:
        if _holds_no_data(cells, header, width):
            continue
        if len(cells) != width:
            fault = _misfit(cells, header, width) if rows_must_fit else None
            if fault and not lenient:
                raise InputError(f"{locate(line)}: {fault}")
            if fault:
                faults[len(lines)] = fault
                cells = []
            cells = (cells + [""] * width)[:width]
        lines.append(line)
        kept.append(cells)
    table = Table(
        origin=origin,
        header=titles,
        is_headerless=header.is_made_up,
        columns=_columns(kept, width),
        place=lambda row: locate(lines[row]),
        faults=faults,
    )
    return table, lines


def _holds_no_data(cells: list[str], header: Header, width: int) -> bool:
    if not "".join(cells).strip() or cells == header.cells:
        return True
    return len(cells) < width and cells[0].startswith("#")


def _misfit(cells: list[str], header: Header, width: int) -> str | None:
    """The cause and the remedy, unless the row is too long only by blanks or by cells under blank titles."""
    is_short = len(cells) < width
    if not is_short and len(without_blank_end(cells)) <= len(header.cells):
        return None
    count = counted(len(cells), "cell")
    start = ", ".join(cells)[:_QUOTED_LENGTH]
    if header.is_made_up:
        return f"{count} ({start!r}), but {width} columns are named. Mend the line or the columns."
    if any("\n" in cell or "\r" in cell for cell in cells):
        remedy = "A quote runs on over several lines; remove stray quotes, such as ditto or inch marks."
    elif says_total(cells[0]):
        remedy = "Remove the row of totals."
    elif is_short:
        remedy = "The file may be truncated; complete or remove the row."
    else:
        remedy = "Put quotes around cells that hold the separator, such as numbers with a decimal comma."
    return f"{count} under a header of {width} ({start!r}). {remedy}"


def _columns(rows: list[list[str]], width: int) -> dict[int, Coded]:
    if not rows:
        return {column: Coded.of([]) for column in range(width)}
    return {column: Coded.of(cells) for column, cells in enumerate(zip(*rows, strict=True))}
