"""Blocks as text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from detecteval.data.problems import printable
from detecteval.report.blocks import Block, Table

_NARROWEST_LABEL = 12
_ROOMY_LABEL = 14  # columns move closer together before a label gets less than this
_WIDE_GAP = 2
_NARROW_GAP = 1
_BOLD = "\x1b[1m"
_PLAIN = "\x1b[0m"


def as_text(blocks: Iterable[Block], width: int = 80, *, styled: bool = False) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            parts.append(_table(block, width, styled))
        else:
            parts.append(wrapped(block, width))
    return "\n\n".join(parts) + "\n"


def wrapped(paragraph: str, width: int, indent: str = "") -> str:
    wrapper = textwrap.TextWrapper(width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    lines = []
    for line in map(printable, paragraph.split("\n")):
        is_command = line.startswith("$ ")  # to be copied whole
        lines.append(line if is_command else wrapper.fill(line))
    return "\n".join(lines)


def _table(table: Table, width: int, styled: bool) -> str:
    """Long names wrap; numbers are never cut, even where the terminal is too narrow."""
    header = [printable(cell) for cell in table.header]
    rows = [[printable(cell) for cell in row] for row in table.rows]
    grid = _Grid([header, *rows], table.labels, width)

    title = wrapped(table.title, width)
    if styled:
        title = _BOLD + title + _PLAIN
    lines = [title, *grid.lines(header), grid.rule()]
    for row in rows:
        lines += grid.lines(row)
    if table.caption:
        lines.append(wrapped(table.caption, width))
    return "\n".join(lines)


class _Grid:
    """The columns of one table, fitted to the terminal as far as the first can give way."""

    def __init__(self, rows: Sequence[Sequence[str]], labels: int, width: int) -> None:
        first, *others = (max(map(_cell_len, column)) for column in zip(*rows, strict=True))

        def room_for_first(gap: int) -> int:
            return width - sum(others) - gap * len(others)

        is_roomy = room_for_first(_WIDE_GAP) >= min(first, _ROOMY_LABEL)
        gap = _WIDE_GAP if is_roomy else _NARROW_GAP
        if labels:
            first = min(first, max(_NARROWEST_LABEL, room_for_first(gap)))
        self._labels = labels
        self._gap = " " * gap
        self._widths = [first, *others]

    def rule(self) -> str:
        gaps = len(self._widths) - 1
        return "-" * (sum(self._widths) + gaps * len(self._gap))

    def lines(self, row: Sequence[str]) -> list[str]:
        start, *overflow = _folded(row[0], self._widths[0])
        cells = [self._padded(cell, column) for column, cell in enumerate([start, *row[1:]])]
        first_line = self._gap.join(cells).rstrip()
        return [first_line, *(f" {line}" for line in overflow)]

    def _padded(self, cell: str, column: int) -> str:
        padding = " " * (self._widths[column] - _cell_len(cell))
        return cell + padding if column < self._labels else padding + cell


def _cell_len(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _folded(text: str, width: int) -> list[str]:
    if _cell_len(text) <= width:
        return [text]
    from rich.cells import chop_cells

    # textwrap counts characters, and some take two cells.
    return [part for line in textwrap.wrap(text, width) for part in chop_cells(line, width)]
