"""Cells that name an image, a class or a group, as tools and spreadsheets spell them."""

import re

from detecteval.data import warning_codes
from detecteval.data.keys import look_alikes, stem_of, to_id
from detecteval.data.problems import CodedWarning, examples
from detecteval.formats.files.numbers import is_missing
from detecteval.formats.tables.table import Coded

_NO_VALUE = frozenset(("NA", "N/A", "n/a", "NaN", "nan", "NAN", "-nan", "#N/A", "<NA>"))
_DECIMAL_COMMA = re.compile(r"-?[0-9]+,(?:00?|0{4,})")  # 1,000 may be a thousand


def identifiers(cells: Coded) -> Coded:
    """NaN and its kin become blank, and 1,0 becomes 1. Words such as null are blank only among numbers."""
    cells = cells.mapped(
        lambda cell: "" if cell in _NO_VALUE else cell.partition(",")[0] if _DECIMAL_COMMA.fullmatch(cell) else cell
    )

    def is_void(cell: str) -> bool:
        return is_missing(cell) or cell.lower() in ("none", "inf", "-inf")

    numbers = (isinstance(to_id(cell), int) for cell in cells.values if not is_void(cell))
    if next(numbers, False) and any(map(is_void, cells.values)) and all(numbers):
        return cells.mapped(lambda cell: "" if is_void(cell) else cell)
    return cells


def image_names(cells: Coded) -> Coded:
    """One spelling per image: 1 and 1.0, either slash, and a stem with the only file that has it."""
    cells = identifiers(cells)
    plain = {cell: str(to_id(cell) if cell[-1:] == "0" or "e+" in cell else cell) for cell in cells.values}
    plain = {cell: name.replace("\\", "/") for cell, name in plain.items()}
    first = {name: cell for cell, name in reversed(plain.items())}
    of_stem: dict[str, list[str]] = {}
    for name, cell in first.items():
        if (stem := stem_of(name)) != name and stem and stem in first:
            of_stem.setdefault(stem, []).append(cell)
    first |= {stem: files[0] for stem, files in of_stem.items() if len(files) == 1}
    return cells.mapped(lambda cell: first[plain[cell]]) if of_stem or len(first) < len(plain) else cells


def are_whole_numbers(cells: Coded) -> bool:
    """Blanks aside."""
    return all(isinstance(to_id(value), int) for value in cells.values if value)


def with_plain_numbers(cells: Coded) -> Coded:
    """1.0 becomes 1."""
    return cells.mapped(lambda cell: str(to_id(cell)) if cell.endswith("0") else cell)


def group_names(cells: Coded, origin: str) -> tuple[Coded, list[CodedWarning]]:
    """1 and 1.0 are one group. Names that only look alike stay apart, with a warning."""
    cells = with_plain_numbers(cells)
    alike = look_alikes(cells.values)
    message = (
        f"Groups of {origin} differ only by case, spacing or a stop ({examples(alike)}), and count as separate "
        "ones. If they are one group, spell it one way."
    )
    return cells, [warning_codes.GROUP_NAMES_ALIKE.saying(message)] * bool(alike)
