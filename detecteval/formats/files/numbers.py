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
    cell = cell.strip().lower()
    if not cell.isascii():
        cell = unicodedata.normalize("NFKC", cell).replace("−", "-").replace("’", "'")
    return cell.removeprefix("'")


def parse_number(cell: str, decimal: str = ".") -> float:
    """The cell's value, NaN if it is missing. Raises ValueError for other text."""
    if is_missing(cell):
        return math.nan
    text = _tidy(cell)
    percent = text.endswith("%")
    text = text.removesuffix("%").rstrip()
    if "," in text and "." in text:
        decimal = max(",.", key=text.rfind)
    for mark in (_OTHER[decimal], " ", "'"):
        if mark in text and (whole := _GROUPED[mark].match(text)):
            text = whole[0].replace(mark, "") + text[whole.end() :]
    text = text.replace(",", ".")  # one that is left cannot be a thousands mark
    if not _PLAIN.fullmatch(text):
        raise ValueError(cell)
    if percent and "e" not in text and "inf" not in text:
        return float(text + "e-2")  # rounds once, so 22.6% is the same number as 0.226
    return float(text) / (100 if percent else 1)


def decimal_marks(cells: Iterable[str]) -> tuple[set[str], dict[str, str]]:
    """The decimal marks that the cells prove, and for each mark a cell that could be read either way."""
    proven, doubtful = set(), {}
    for cell in cells:
        text = _tidy(cell).rstrip("% ")
        if ("," in text or "." in text) and re.fullmatch(r"[+-]?[\d.,' ]*\d(?:e[+-]?\d+)?", text):
            last = "," if text.rfind(",") > text.rfind(".") else "."
            if not _GROUPED[last].fullmatch(text):
                proven.add(last)
            elif text.count(last) > 1:
                proven.add(_OTHER[last])
            else:
                doubtful[last] = cell
    return proven, doubtful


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


def to_flag(value: Any) -> bool:
    """Yes or no as files spell them; blank is no. Raises ValueError for anything else."""
    word = "" if value is None else str(value).strip().lower()
    if word in ("1", "1.0", "true", "yes"):
        return True
    if word in ("", "0", "0.0", "false", "no"):
        return False
    raise ValueError(value)


def number_of(value: Any) -> float:
    """NaN for what is not a number."""
    try:
        return parse_number(value, "," if "." not in value else ".") if isinstance(value, str) else to_number(value)
    except ValueError:
        return math.nan
