"""Cells that name an image, a class or a group, as tools and spreadsheets spell them."""

import re

from detecteval.data import warning_codes
from detecteval.data.keys import look_alikes, stem_of, to_id
from detecteval.data.problems import CodedWarning, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.coded import Coded

_NO_VALUE = frozenset(("NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "#N/A", "<NA>"))
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,(?:00?|0{4,})")  # 1,000 may be a thousand


def identifiers(cells: Coded) -> Coded:
    """NaN and its kin become blank, and 1,0 becomes 1. Words such as null are blank only among numbers."""
    cells = cells.mapped(_tidy_identifier)
    if _has_voids_among_numbers(cells):
        return cells.mapped(lambda cell: "" if _is_void(cell) else cell)
    return cells


def _tidy_identifier(cell: str) -> str:
    if cell in _NO_VALUE:
        return ""
    if _DECIMAL_COMMA.fullmatch(cell):
        return cell.partition(",")[0]
    return cell


def _is_void(cell: str) -> bool:
    return is_missing(cell) or cell.lower() in ("none", "inf", "-inf")


def _is_whole_number(cell: str) -> bool:
    return isinstance(to_id(cell), int)


def _has_voids_among_numbers(cells: Coded) -> bool:
    filled = (cell for cell in cells.values if not _is_void(cell))
    first = next(filled, None)
    if first is None or not _is_whole_number(first):  # settles a column of names at once
        return False
    return any(map(_is_void, cells.values)) and all(map(_is_whole_number, filled))


def image_names(cells: Coded) -> Coded:
    """One spelling per image: 1 and 1.0, either slash, and a stem with the only file that has it."""
    cells = identifiers(cells)
    plain_name = {cell: _plain_image_name(cell) for cell in cells.values}
    spelling: dict[str, str] = {}  # the first cell with each plain name
    for cell, name in plain_name.items():
        spelling.setdefault(name, cell)
    only_files = _only_files_of_stems(spelling)
    if not only_files and len(spelling) == len(plain_name):
        return cells
    spelling |= only_files
    return cells.mapped(lambda cell: spelling[plain_name[cell]])


def _plain_image_name(cell: str) -> str:
    if cell.endswith("0") or "e+" in cell:  # no other cell can be a number with needless digits
        cell = str(to_id(cell))
    return cell.replace("\\", "/")


def _only_files_of_stems(spelling: dict[str, str]) -> dict[str, str]:
    """For each name that is the stem of just one other name, how that one is spelt."""
    files_of_stem: dict[str, list[str]] = {}
    for name, cell in spelling.items():
        stem = stem_of(name)
        if stem and stem != name and stem in spelling:
            files_of_stem.setdefault(stem, []).append(cell)
    return {stem: files[0] for stem, files in files_of_stem.items() if len(files) == 1}


def are_whole_numbers(cells: Coded) -> bool:
    """Blanks aside."""
    return all(_is_whole_number(value) for value in cells.values if value)


def with_plain_numbers(cells: Coded) -> Coded:
    """1.0 becomes 1."""
    return cells.mapped(lambda cell: str(to_id(cell)) if cell.endswith("0") else cell)


def group_names(cells: Coded, origin: str) -> tuple[Coded, list[CodedWarning]]:
    """1 and 1.0 are one group. Names that only look alike stay apart, with a warning."""
    cells = with_plain_numbers(cells)
    alike = look_alikes(cells.values)
    if not alike:
        return cells, []
    message = (
        f"Groups of {origin} differ only by case, spacing or a stop ({examples(alike)}), and count as separate "
        "ones. If they are one group, spell it one way."
    )
    return cells, [warning_codes.GROUP_NAMES_ALIKE.saying(message)]
