"""Two liberties that rows of boxes in text take: the word "difficult" at the end, and spaces in a class name."""

import re

from detecteval.data.keys import has_image_suffix
from detecteval.formats.readers.box_columns import Roles


def without_difficult(cells: list[str], roles: Roles) -> tuple[list[str], bool]:
    """The cells without the word, and whether they ended in it."""
    if cells[-1:] == ["difficult"] and "difficult" not in roles:
        return cells[:-1], True
    return cells, False


def with_class_joined(cells: list[str], roles: Roles) -> list[str]:
    """In a row that is too long, the words that follow the class are part of its name."""
    if len(cells) <= len(roles) or "class" not in roles:
        return cells
    start = roles.index("class")
    if has_image_suffix(cells[start]):  # it is the image's name that has spaces
        return cells
    end = start + 1
    last_end = end + len(cells) - len(roles)
    while end < last_end and _is_word(cells[end]):
        end += 1
    return [*cells[:start], " ".join(cells[start:end]), *cells[end:]]


def _is_word(cell: str) -> bool:
    starts_with_letter = re.match(r"[^\W\d]", cell)
    return bool(starts_with_letter) and cell.lower() not in ("nan", "inf") and not has_image_suffix(cell)
