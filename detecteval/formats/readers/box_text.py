"""A table of boxes in text. With or without a header, and whether or not the user names its columns, it is read here.

Naming the columns only helps to find the separator and the first row. The rows are split and mended alike.
"""

from collections.abc import Iterable

from detecteval.formats.files.numbers import is_missing
from detecteval.formats.readers.box_columns import (
    BOX_ROLES,
    NUMBERS,
    ROLES,
    TEXTS,
    TRAILING_DIFFICULT,
    WHOLE_BOX,
    Roles,
    are_positions,
    chosen_order,
    find_box,
    is_header,
    may_be_box,
    measured_role_of,
    role_of,
    with_fields_as_titles,
)
from detecteval.formats.readers.loose_rows import with_class_joined, without_difficult
from detecteval.formats.source.request import Side
from detecteval.formats.tables.delimited import TextLayout, early_rows, find_layout, table_of_text
from detecteval.formats.tables.image_columns import STAND_INS
from detecteval.formats.tables.lines import is_padding, split_anew
from detecteval.formats.tables.rows import (
    Header,
    HeaderFit,
    Locate,
    NumberedRow,
    Wanted,
    columns_among,
    without_blank_end,
)
from detecteval.formats.tables.shape_titles import SHAPE_ROLES, TURNED_CELLS
from detecteval.formats.tables.table import Table

WANTED = list(ROLES.values())
NUMERIC = [*NUMBERS.values(), ("x0", "y0")]
_FEWEST_KNOWN_TITLES = 4  # a row with so many is a header, whatever else it holds


def wanted_columns(side: Side) -> tuple[Wanted, Wanted]:
    """The titles that tell the header, and those of them that stand above numbers."""
    if not side.reads_coordinates:
        return WANTED, NUMERIC
    of_shapes = [(*names, f"{role}_mm", f"{role}_px") for role, names in SHAPE_ROLES.items()]
    return [*WANTED, STAND_INS, TURNED_CELLS, *of_shapes], [*NUMERIC, *of_shapes]


def read_box_text(text: str, origin: str, side: Side, locate: Locate | None = None) -> Table:
    layout = find_layout(text, wanted_columns(side)[0])
    titles = with_fields_as_titles(layout.header.titles)
    roles = tuple(map(role_of, titles))
    measured = columns_among(titles, NUMERIC)
    if side.reads_coordinates:
        measured = [column for column, title in enumerate(titles) if column in measured or measured_role_of(title)]
        roles = tuple(role or measured_role_of(title) for role, title in zip(roles, titles, strict=True))
    if side.columns is not None:
        named = chosen_order(side).roles
        layout = _layout_of_named_columns(text, named, layout)
        if len(layout.header.titles) == len(named):  # any other header is refused when it is renamed
            roles = named
            measured = [column for column, role in enumerate(named) if role is not None and role not in TEXTS]
    rules = _RowRules(layout.separator, roles)
    return table_of_text(text, origin, layout, measured, mend=rules.mend, locate=locate)


def _layout_of_named_columns(text: str, roles: Roles, own: TextLayout) -> TextLayout:
    """`own` is what the text shows by itself. It stands wherever it has a known header of the right width."""
    has_known_header = own.header.fit.wanted >= _FEWEST_KNOWN_TITLES
    if has_known_header and len(own.header.titles) == len(roles):
        return own
    has_cells = WHOLE_BOX in map(role_of, own.header.titles) or bool(columns_among(own.header.titles, [TURNED_CELLS]))
    names_fields = has_cells and len(own.header.titles) < len(roles)
    if names_fields and own.header.fit.wanted > 1:  # with less, it may be a title such as "Boxes"
        return own
    rows_by_separator = early_rows(text)

    def rows_with_box(separator: str) -> int:
        rules = _RowRules(separator, roles)
        return sum(rules.has_box(cells) for _, cells in rows_by_separator[separator])

    separator = max(rows_by_separator, key=rows_with_box)
    if (has_known_header or names_fields) and not rows_with_box(separator):
        return own
    return TextLayout(separator, _RowRules(separator, roles).header_above_boxes(rows_by_separator[separator]))


class _RowRules:
    """What a row of a table with these columns is: a box, a comment or a header."""

    def __init__(self, separator: str, roles: Roles) -> None:
        self._separator = separator
        self._roles = roles
        self._width = len(roles)
        box_roles = BOX_ROLES - {WHOLE_BOX} if find_box(roles) else BOX_ROLES
        self._box_columns = [column for column, role in enumerate(roles) if role in box_roles]

    def _box_cells(self, cells: list[str]) -> list[str]:
        return [cells[column] for column in self._box_columns if column < len(cells)]

    def _number_count(self, cells: list[str]) -> int:
        return sum(may_be_box(cells[column], self._roles[column]) for column in self._box_columns)

    def _fits(self, cells: list[str]) -> bool:
        if len(cells) == self._width and cells[-1]:
            return True
        filled = len(without_blank_end(cells))
        if self._separator == " ":  # a space at the end of a line starts no cell
            return filled == self._width
        return filled <= self._width <= len(cells)

    def has_box(self, cells: list[str]) -> bool:
        return self._fits(cells) and self._number_count(cells) == len(self._box_columns)

    def header_above_boxes(self, rows: list[NumberedRow]) -> Header:
        """The last row of titles above the first box. One is made up if there is none, or none of the right width."""
        fit = HeaderFit(wanted=self._width, filled=self._width)
        made_up = [f"column {number}" for number in range(1, self._width + 1)]
        header = Header(fit, line=0, cells=made_up, is_made_up=True)
        for line, raw in rows:
            cells, _ = self._repaired(raw)
            if self._is_comment(cells):
                continue
            if self._is_title_row(cells):
                fits = len(without_blank_end(raw)) == self._width
                header = Header(fit, line, raw if fits else made_up, is_made_up=not fits)
            elif self.has_box(cells):
                break
        return header

    def _is_title_row(self, cells: list[str]) -> bool:
        if len(cells) == self._width and are_positions(cells):
            return True
        return is_header(cells, self._width) and not any(map(is_missing, self._box_cells(cells)))

    def mend(self, header: Header, rows: Iterable[NumberedRow]) -> tuple[Header, list[NumberedRow]]:
        """Without comments, and with the rows made to fit where they can be."""
        mended: list[NumberedRow] = []
        difficult_lines = set()
        for line, cells in rows:
            if not self._fits(cells) and cells != header.cells:
                cells, is_difficult = self._repaired(cells)
                if is_difficult:
                    difficult_lines.add(line)
                if is_padding("".join(cells)):
                    continue
            if not self._is_comment(cells):
                mended.append((line, cells))
        if difficult_lines:
            return self._with_difficult_column(header, mended, difficult_lines)
        return header, mended

    def _repaired(self, raw: list[str]) -> tuple[list[str], bool]:
        """The row at the table's width, or else as it was; and whether it ended in the word "difficult"."""
        if self._fits(raw):
            return raw, False
        cells, by_spaces = split_anew(without_blank_end(raw), self._separator, self._width)
        cells, is_difficult = without_difficult(cells, self._roles)
        if by_spaces and not self._starts_with_lone_hash(cells):
            cells = with_class_joined(cells, self._roles)
        if len(cells) != self._width:
            return raw, False
        return cells, is_difficult

    @staticmethod
    def _starts_with_lone_hash(cells: list[str]) -> bool:
        return bool(cells) and set(cells[0]) == {"#"}

    def _is_comment(self, cells: list[str]) -> bool:
        """A row that starts with # is a comment only if it is not a row of the table: an image may be #1.jpg."""
        if not cells or not cells[0].lstrip().startswith("#"):
            return False
        if len(cells) < self._width or (self._separator == " " and self._starts_with_lone_hash(cells)):
            return True
        box_cells = self._box_cells(cells)
        if all(map(is_missing, box_cells)):  # an empty image, or a comment that a spreadsheet padded
            return self._starts_with_lone_hash(cells[0].split())
        numbers = self._number_count(cells)
        if len(without_blank_end(cells)) > self._width:
            return numbers < len(box_cells)
        return numbers == 0

    def _with_difficult_column(
        self, header: Header, rows: list[NumberedRow], difficult_lines: set[int]
    ) -> tuple[Header, list[NumberedRow]]:
        def with_cell(cells: list[str], cell: str) -> list[str]:
            return [*cells[: self._width], cell, *cells[self._width :]]

        flags = dict.fromkeys(difficult_lines, "1")
        rows = [(line, with_cell(cells, flags.get(line, ""))) for line, cells in rows if cells != header.cells]
        return header._replace(cells=with_cell(header.cells, TRAILING_DIFFICULT)), rows
