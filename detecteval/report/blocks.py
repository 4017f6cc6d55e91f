"""Results as paragraphs and tables of plain text, which the terminal, notebooks and files all render."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

ABSENT = "-"


class Table(NamedTuple):
    """The first `labels` columns hold text, the others numbers."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1


Block = Table | str


def figure(value: Any, *, signed: bool = False) -> str:
    """A count in full, a share to three decimals."""
    if value is None:
        return ABSENT
    if isinstance(value, int):
        return f"{value:,}"
    digits = 3 if abs(value) < 100 else 1 if abs(value) < 10_000 else 0
    return f"{value:{'+' if signed else ''}.{digits}f}"


def score_text(value: float | None) -> str:
    """A threshold or a score, on any scale. Never rounded up, since a chosen threshold would then lose its own unit."""
    if value is None:
        return ABSENT
    from decimal import ROUND_FLOOR, Context

    return f"{float(Context(6, ROUND_FLOOR).create_decimal(repr(float(value)))):.6g}"


def span(interval: Sequence[float] | None, *, signed: bool = False) -> str:
    return ABSENT if interval is None else " to ".join(figure(end, signed=signed) for end in interval)


def estimate(record: Mapping[str, Any], name: str) -> str:
    """A statistic, or why there is none."""
    if record[name] is None and record.get("undefined", {}).get(name) == "infinite":
        return "infinite"
    return figure(record[name])


def percent(level: float) -> str:
    return f"{100 * level:g}%"


def p_text(p: float | None) -> str:
    return "<0.001" if p is not None and p < 0.001 else figure(p)


def printable(text: str) -> str:
    """Control characters in users' names are shown, not obeyed."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f]", lambda found: ascii(found[0])[1:-1], text)


def warning_lines(document: Mapping[str, Any]) -> list[str]:
    return [f"warning [{warning['code']}]: {warning['message']}" for warning in document["warnings"]]
