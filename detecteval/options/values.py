"""Checks on options. Messages use the flag's name, which is also the keyword's."""

import math
from collections.abc import Collection
from typing import Any

from detecteval.data.problems import InputError, quoted


def _bad(option: str, value: object, wanted: str) -> InputError:
    return InputError(f"--{option.replace('_', '-')} is {quoted(value)}. Give {wanted}.")


def choice(option: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise _bad(option, value, f"one of: {', '.join(allowed)}")
    return value


def number(option: str, value: Any) -> float:
    try:
        if not isinstance(value, bool) and math.isfinite(float(value)):
            return float(value)
    except (TypeError, ValueError, OverflowError):
        pass
    raise _bad(option, value, "a finite number")


def numbers(option: str, value: Any) -> list[float]:
    """One number, several, or text with commas between them."""
    value = value.tolist() if hasattr(value, "tolist") else value
    parts = value.split(",") if isinstance(value, str) else list(value) if hasattr(value, "__iter__") else [value]
    if not parts:
        raise _bad(option, value, "at least one number")
    return [number(option, part) for part in parts]


def whole_number(option: str, value: Any, *, least: int | None = 0) -> int:
    found = number(option, value)
    if not found.is_integer() or abs(found) >= 2**53 or (least is not None and found < least):
        shown = int(found) if found.is_integer() else found
        raise _bad(option, shown, "a whole number" + ("" if least is None else f" from {least} up"))
    return int(found)


def share(option: str, value: Any, *, may_be_one: bool = False) -> float:
    found = number(option, value)
    if not (0 < found < 1 - 1e-12 or (may_be_one and found == 1)):
        raise _bad(option, found, "a number between 0 and 1, not a percentage")
    return found
