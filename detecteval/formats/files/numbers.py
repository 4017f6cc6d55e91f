"""Numbers as people and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Any

_MISSING = frozenset(("", "na", "n/a", "nan", "-nan", "#n/a", "<na>", "null"))
_PLAIN = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?|inf(?:inity)?)", re.ASCII)
# 1,234 is a thousand-odd or a little over one, depending on who wrote it.
_GROUPED = {mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+(?![\d{mark}])") for mark in ",. '"}
_OTHER = {",": ".", ".": ","}


def is_missing(cell: str) -> bool:
    return cell.strip().lower() in _MISSING


def _tidy(cell: str) -> str:
    """In ASCII and lower case, without the apostrophe by which spreadsheets mark text."""
    cell = cell.strip().lower()
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    return cell.removeprefix("'")


def parse_number(cell: str, decimal: str = ".") -> float:
    """The cell's value, NaN if it is missing. Raises ValueError for other text."""
    if is_missing(cell):
        return math.nan
    text = _tidy(cell)
    is_percentage = text.endswith("%")
    text = _with_decimal_point(text.removesuffix("%").rstrip(), decimal)
    if not _PLAIN.fullmatch(text):
        raise ValueError(cell)
    if not is_percentage:
        return float(text)
    if "e" in text or "inf" in text:
        return float(text) / 100
    return float(text + "e-2")  # rounds once, so 22.6% is the same number as 0.226


def _with_decimal_point(text: str, decimal: str) -> str:
    """The number without its thousands marks, and with a point for its decimal mark."""
    if "," in text and "." in text:
        decimal = _last_mark(text)
    for mark in (_OTHER[decimal], " ", "'"):
        whole_part = _GROUPED[mark].match(text) if mark in text else None
        if whole_part:
            text = whole_part[0].replace(mark, "") + text[whole_part.end() :]
    return text.replace(",", ".")  # one that is left cannot be a thousands mark


def _last_mark(text: str) -> str:
    return "," if text.rfind(",") > text.rfind(".") else "."


def decimal_marks(cells: Iterable[str]) -> tuple[set[str], dict[str, str]]:
    """The decimal marks that the cells prove, and for each mark a cell that could be read either way."""
    proven = set()
    ambiguous = {}
    for cell in cells:
        text = _tidy(cell).rstrip("% ")
        has_mark = "," in text or "." in text
        if not has_mark or not re.fullmatch(r"[+-]?[\d.,' ]*\d(?:e[+-]?\d+)?", text):
            continue
        mark = _last_mark(text)
        if not _GROUPED[mark].fullmatch(text):
            proven.add(mark)
        elif text.count(mark) > 1:  # as in 1,234,567
            proven.add(_OTHER[mark])
        else:
            ambiguous[mark] = cell
    return proven, ambiguous


def to_number(value: Any) -> float:
    """A number, or text that spells one. Raises ValueError for anything else."""
    if type(value) is float:
        return value
    if isinstance(value, bool) or (isinstance(value, str) and "_" in value):
        raise ValueError(value)
    try:
        return float(value)
    except (TypeError, OverflowError):
        raise ValueError(value) from None


def to_flag(value: object) -> bool:
    """Yes or no as files spell them; blank is no. Raises ValueError for anything else."""
    word = "" if value is None else str(value).strip().lower()
    if word in ("1", "1.0", "true", "yes"):
        return True
    if word in ("", "0", "0.0", "false", "no"):
        return False
    raise ValueError(value)


def number_of(value: object) -> float:
    """NaN for what is not a number."""
    try:
        if isinstance(value, str):
            return parse_number(value, decimal="." if "." in value else ",")
        return to_number(value)
    except ValueError:
        return math.nan
