"""Parsing JSON and JSON Lines, with errors that give the place."""

import contextlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from detecteval.data import limits
from detecteval.data.problems import InputError, quoted

JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *JSON_LINES_SUFFIXES)
_EXCERPT_LENGTH = 20
_LONGEST_TOKEN = 40
_SPACE = re.compile(r"[ \t\r\n]*")


class Parsed(NamedTuple):
    value: Any
    lines: Sequence[int] | None = None  # for JSON Lines, whose value is a list: the line of each item


def parse_json(text: str, origin: str) -> Any:
    """NaN and Infinity parse, so that the reader can name the record that holds them."""
    with _explaining(text, origin):
        return json.loads(text)


def parse_json_or_lines(text: str, origin: str, suffix: str) -> Parsed:
    """Under any suffix, objects that follow one another are JSON Lines. Lists that do may be two runs in one file."""
    with _explaining(text, origin):
        if suffix not in JSON_LINES_SUFFIXES and not text.lstrip().startswith("{"):
            return Parsed(json.loads(text))
        values = list(_values_in(text))
    if len(values) == 1:
        return Parsed(values[0][1])
    items = [(line, item) for line, value in values for item in (value if isinstance(value, list) else [value])]
    return Parsed([item for _, item in items], [line for line, _ in items])


def _values_in(text: str) -> Iterator[tuple[int, Any]]:
    """Each with the line on which it starts."""
    decoder = json.JSONDecoder()
    line = 1
    start = end = 0
    while (following := _after_space(text, end)) < len(text):
        line += text.count("\n", start, following)
        start = following
        value, end = decoder.raw_decode(text, start)
        yield line, value


def _after_space(text: str, position: int) -> int:
    space = _SPACE.match(text, position)
    assert space is not None
    return space.end()


def lines_as_list(text: str) -> tuple[bytes, list[int]] | None:
    """Where every line looks like one object: the text of a list of them, and the line of each."""
    if not re.match(r"\s*\{.*\}\s*\n\s*\{", text):
        return None
    lines = text.encode().split(b"\n")
    numbers = [number for number, line in enumerate(lines, 1) if line.strip()]
    return b"[" + b",".join(lines[number - 1] for number in numbers) + b"]", numbers


@contextlib.contextmanager
def _explaining(text: str, origin: str) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise InputError(_explain(error, text, origin)) from None
    except RecursionError:
        raise InputError(
            f"{origin}: nested too deep, far over the {limits.NESTING} levels that are always read. Check the file."
        ) from None
    except ValueError:
        raise InputError(f"{origin}: holds a number with thousands of digits. Check the file.") from None


def _explain(error: json.JSONDecodeError, text: str, origin: str) -> str:
    if not text.strip():
        return f"{origin}: the file is empty. Write it again; a detector that found nothing writes []."
    place = f"{origin}, line {error.lineno:,}, column {error.colno:,}"
    excerpt = quoted(text[error.pos : error.pos + _EXCERPT_LENGTH])
    if error.msg == "Extra data":
        return f"{place}: more text follows the JSON, from {excerpt}. Put all records into one list."
    if error.msg.startswith("Unterminated") or _is_last_token(text, error.pos):
        return f"{place}: the JSON ends too early, so the file is truncated. Write or copy it again."
    cause = error.msg.removesuffix(" at").lower()
    return f"{place}: not valid JSON ({cause}) at {excerpt}. Mend it there, or write the file again."


def _is_last_token(text: str, position: int) -> bool:
    """Whether no more than part of a number, a word or an escape is left."""
    if len(text) - position >= _LONGEST_TOKEN:
        return False
    return re.fullmatch(r"[\w.+\-\\]*\s*", text[position:]) is not None
