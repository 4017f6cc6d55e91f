"""Parsing JSON, with errors that give the place."""

import json
import re
from typing import Any

from detecteval.data import limits
from detecteval.data.problems import InputError, quoted

_EXCERPT_LENGTH = 20
_LONGEST_TOKEN = 40


def parse_json(text: str, origin: str) -> Any:
    """NaN and Infinity parse, so that the reader can name the record that holds them."""
    try:
        return json.loads(text)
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
