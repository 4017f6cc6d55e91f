"""Errors that stop a run, and warnings that go with its result."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

_MOST_MESSAGES = 3  # of one code
# What a terminal or a viewer would obey: controls, line breaks, and the overrides of the direction of writing.
_CONTROLS = "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


class InputError(ValueError):
    """Bad usage or input. The message gives the file, the place, the cause and the remedy."""

    def __init__(self, *parts: object) -> None:
        super().__init__(*(printable(part) if isinstance(part, str) else part for part in parts))


class InputWarning(UserWarning):
    """The result stands, but something about the input deserves a look. The message starts with its code."""


class CodedWarning(NamedTuple):
    """One warning or note. Make it from its entry in `warning_codes`."""

    code: str
    message: str
    fix: tuple[str, ...] = ()  # arguments to append to the command, which were tried and found clearly better


Notice = CodedWarning  # the name under which released pickles hold it


def one_per_code(warnings: Iterable[CodedWarning]) -> list[CodedWarning]:
    """Join the messages of each kind, in order of first appearance. The first fix that is offered stays."""
    by_code: dict[str, list[CodedWarning]] = {}
    for warning in warnings:
        by_code.setdefault(warning.code, []).append(warning)
    joined = []
    for code, alike in by_code.items():
        messages = list(dict.fromkeys(printable(warning.message) for warning in alike))
        unshown = len(messages) - _MOST_MESSAGES
        more = f" ({unshown:,} more like these.)" if unshown > 0 else ""
        fix = next((warning.fix for warning in alike if warning.fix), ())
        joined.append(CodedWarning(code, " ".join(messages[:_MOST_MESSAGES]) + more, fix))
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


def printable(text: str, *, keep: str = "") -> str:
    """Control characters in users' names are shown, not obeyed. Those in `keep` stay."""
    if text.isprintable():
        return text
    return re.sub(_CONTROLS, lambda found: found[0] if found[0] in keep else ascii(found[0])[1:-1], valid_unicode(text))


def valid_unicode(text: str) -> str:
    try:  # under an ASCII locale, arguments and file names arrive as escaped bytes
        return text.encode("utf-8", "surrogateescape").decode("utf-8", "replace")
    except UnicodeEncodeError:
        return text.encode("utf-8", "replace").decode()
