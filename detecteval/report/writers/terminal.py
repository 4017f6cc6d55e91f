"""Blocks as text for a terminal."""

import textwrap
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, chop_cells

from detecteval.report.blocks import Block, Table, printable

_NARROWEST_LABEL = 12


def wrapped(paragraph: str, width: int, indent: str = "") -> str:
    return "\n".join(
        printable(line)
        if line.startswith("$ ")  # a command, to be copied whole
        else textwrap.fill(
            printable(line), width, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False
        )
        for line in paragraph.split("\n")
    )


def as_text(blocks: Iterable[Block], width: int = 80, *, styled: bool = False) -> str:
    parts = [_table(block, width, styled) if isinstance(block, Table) else wrapped(block, width) for block in blocks]
    return "\n\n".join(parts) + "\n"


def _table(table: Table, width: int, styled: bool) -> str:
    """Long names wrap; numbers are never cut, even where the terminal is too narrow."""
    cells = [[printable(cell) for cell in row] for row in (table.header, *table.rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    gap = 2 if sum(widths[1:]) + 2 * (len(widths) - 1) + min(widths[0], _NARROWEST_LABEL + 2) <= width else 1
    if table.labels:
        widths[0] = min(widths[0], max(_NARROWEST_LABEL, width - sum(widths[1:]) - gap * (len(widths) - 1)))

    def lines(row: Sequence[str]) -> list[str]:
        first, *rest = _fold(row[0], widths[0])
        padded = [
            cell + space if column < table.labels else space + cell
            for column, cell in enumerate([first, *row[1:]])
            for space in [" " * (widths[column] - cell_len(cell))]
        ]
        return [(" " * gap).join(padded).rstrip(), *(f" {line}" for line in rest)]

    title = wrapped(table.title, width)
    rule = "-" * (sum(widths) + gap * (len(widths) - 1))
    body = [line for row in cells[1:] for line in lines(row)]
    caption = [wrapped(table.caption, width)] if table.caption else []
    return "\n".join([f"\x1b[1m{title}\x1b[0m" if styled else title, *lines(cells[0]), rule, *body, *caption])


def _fold(text: str, width: int) -> list[str]:
    if cell_len(text) <= width:
        return [text]
    return [part for line in textwrap.wrap(text, width) for part in chop_cells(line, width)]
