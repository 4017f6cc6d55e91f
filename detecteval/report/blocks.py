"""Results as paragraphs and tables of plain text, which the terminal, notebooks and files all render."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from detecteval.analysis.schema import Change
from detecteval.data.problems import printable

ABSENT = "-"
SCORE_DIGITS = 6
_SMALLEST_P = 0.001


class Table(NamedTuple):
    """The first `labels` columns hold text, the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1
    leads: Sequence[Mapping[str, str]] = ()  # for each row: the page's filter of its images, or one's name
    is_live: bool = False  # the page counts the same itself, at any threshold


Block = Table | str


def figure(value: float | None, *, signed: bool = False) -> str:
    """A count in full, a share to three decimals."""
    if value is None:
        return ABSENT
    if isinstance(value, int):
        return f"{value:,}"
    sign = "+" if signed else ""
    return f"{value:{sign}.{_decimals(value)}f}"


def _decimals(value: float) -> int:
    if abs(value) < 100:
        return 3
    if abs(value) < 10_000:
        return 1
    return 0


def figures(record: Mapping[str, Any], keys: Sequence[str]) -> list[str]:
    return [figure(record[key]) for key in keys]


def score_text(value: float | None) -> str:
    """A threshold or a score, on any scale. Never rounded up, since a chosen threshold would then lose its own unit."""
    if value is None:
        return ABSENT
    from decimal import ROUND_FLOOR, Context

    rounded_down = Context(SCORE_DIGITS, ROUND_FLOOR).create_decimal(repr(float(value)))
    return f"{float(rounded_down):.{SCORE_DIGITS}g}"


def span(interval: Sequence[float] | None, *, signed: bool = False) -> str:
    if interval is None:
        return ABSENT
    return " to ".join(figure(end, signed=signed) for end in interval)


def bracketed(interval: Sequence[float]) -> str:
    """An interval that follows its estimate."""
    low, high = interval
    separator = "-" if low >= 0 else " to "  # a dash would read as a minus sign
    return f"({figure(low)}{separator}{figure(high)})"


def difference_cells(change: Change) -> list[str]:
    """A difference from the baseline, and its interval."""
    return [figure(change["difference"], signed=True), span(change["ci"], signed=True)]


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def p_text(p: float | None) -> str:
    if p is not None and p < _SMALLEST_P:
        return f"<{_SMALLEST_P}"
    return figure(p)


def warning_lines(document: Mapping[str, Any]) -> list[str]:
    return [f"warning [{warning['code']}]: {printable(warning['message'])}" for warning in document["warnings"]]
