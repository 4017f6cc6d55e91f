"""Errors that stop a run, and warnings that go with its result."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple


class InputError(ValueError):
    """Bad usage or input. The message gives the file, the place, the cause and the remedy."""


class InputWarning(UserWarning):
    """The result stands, but something about the input deserves a look. The message starts with its code."""


class CodedWarning(NamedTuple):
    """One warning or note. Make it from its entry in `warning_codes`."""

    code: str
    message: str


Notice = CodedWarning  # the name under which released pickles hold it


def one_per_code(warnings: Iterable[CodedWarning]) -> list[CodedWarning]:
    """Join the messages of each kind, in order of first appearance."""
    messages: dict[str, dict[str, None]] = {}
    for code, message in warnings:
        messages.setdefault(code, {})[message] = None
    joined = []
    for code, distinct in messages.items():
        more = f" ({len(distinct) - 3:,} more like these.)" if len(distinct) > 3 else ""
        joined.append(CodedWarning(code, " ".join(list(distinct)[:3]) + more))
    return joined


def counted(count: int, noun: str) -> str:
    """`3 images`, `1 class`."""
    suffix = "" if count == 1 else "es" if noun.endswith(("s", "x")) else "s"
    return f"{count:,} {noun}{suffix}"


def quoted(value: object) -> str:
    """A user's value, short enough for a message."""
    text = repr(value)
    return text if len(text) <= 70 else text[:66] + " ..."


def examples(values: Sequence[object], most: int = 4) -> str:
    """The first few values, and how many more there are."""
    shown = ", ".join(map(quoted, values[:most]))
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def valid_unicode(text: str) -> str:
    try:  # under an ASCII locale, arguments and file names arrive as escaped bytes
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace").decode()
