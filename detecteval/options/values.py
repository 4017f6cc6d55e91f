"""Checks on the values of options. Each takes the option's name and a value, and returns the value in plain form.

A value may be a flag's text, a Python value or a NumPy one.
"""

import codecs
import math
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeGuard

from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import spell

Check = Callable[[str, Any], Any]
SAVED_SUFFIX = ".detecteval"
SAVED_HEAD = "detecteval.json"  # the first member of a saved file, by which it is known under any name


def refusal(option: str, value: object, wanted: str) -> InputError:
    return InputError(f"{spell(option)} is {quoted(value)}. Give {wanted}.")


def _plain(value: Any) -> Any:
    """NumPy's and PyTorch's scalars and arrays as Python's."""
    return value.tolist() if hasattr(value, "tolist") else value


def _items(value: Any) -> list[Any]:
    """One item, several, or text with commas between them."""
    value = _plain(value)
    if isinstance(value, str):
        return list(value.split(","))
    return list(value) if hasattr(value, "__iter__") else [value]


def as_given(option: str, value: Any) -> Any:
    """For an input, which its reader checks."""
    return value


def yes_or_no(option: str, value: Any) -> bool:
    """Text is refused, since Python takes "no" for true."""
    if _plain(value) not in (True, False):
        raise refusal(option, value, "True or False")
    return bool(value)


def text(option: str, value: Any) -> str:
    """A name, which may be a number such as a year, or a path."""
    value = _plain(value)
    if isinstance(value, bool) or not isinstance(value, str | int | float | os.PathLike):
        raise refusal(option, value, "text")
    return str(value)


def path(option: str, value: Any) -> "str | os.PathLike[str]":
    if not isinstance(value, str | os.PathLike):
        raise refusal(option, value, "a path")
    return value


def path_or_list(option: str, value: Any) -> "str | os.PathLike[str] | list[Any]":
    if isinstance(value, Iterable) and not isinstance(value, str | bytes) and not hasattr(value, "columns"):
        return list(value)
    return path(option, value)


def is_saved_result(value: Any) -> "TypeGuard[str | os.PathLike[str]]":
    """Whether it is the path of one."""
    return isinstance(value, str | os.PathLike) and os.fsdecode(value).lower().endswith(SAVED_SUFFIX)


def saved_path(option: str, value: Any) -> Path:
    """The suffix tells such a file from predictions, and keeps it from replacing any."""
    if not is_saved_result(value):
        raise refusal(option, value, f"a path that ends in {SAVED_SUFFIX}")
    return Path(value)


def listed(value: Any) -> list[str]:
    """Names given as a list, or as text with commas between them."""
    return [str(item).strip() for item in _items(value)]


def comma_separated(option: str, value: Any) -> str:
    return ",".join(listed(value))


def renaming(option: str, value: Any) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise refusal(option, value, "a mapping from old names to new ones, such as {'auto': 'car'}")
    return {str(old): str(new) for old, new in value.items()}


def encoding_name(option: str, value: Any) -> str:
    name = text(option, value)
    try:
        codecs.lookup(name)
    except (LookupError, ValueError):
        raise refusal(option, value, "the name of an encoding, such as cp1252 or cp949") from None
    return name


def choice(option: str, value: Any, allowed: Collection[str]) -> str:
    if not isinstance(value, str) or value not in allowed:
        raise refusal(option, value, f"one of: {', '.join(allowed)}")
    return str(value)


def number(option: str, value: Any) -> float:
    try:
        converted = float(value)
    except (TypeError, ValueError, OverflowError):
        converted = math.nan
    if isinstance(_plain(value), bool) or not math.isfinite(converted):
        raise refusal(option, value, "a finite number")
    return converted


def positive_number(option: str, value: Any) -> float:
    converted = number(option, value)
    if converted <= 0:
        raise refusal(option, converted, "a number above 0")
    return converted


def distance_or_radius(option: str, value: Any) -> float | str:
    if isinstance(value, str) and value.strip().lower() == "radius":
        return "radius"
    try:
        return positive_number(option, value)
    except InputError:
        raise refusal(option, value, "a distance above 0, without its unit, or the word radius") from None


def numbers(option: str, value: Any) -> list[float]:
    items = _items(value)
    if not items:
        raise refusal(option, value, "at least one number")
    return [number(option, item) for item in items]


def positive_numbers(option: str, value: Any) -> list[float]:
    converted = numbers(option, value)
    if min(converted) <= 0:
        raise refusal(option, value, "numbers above 0")
    return converted


def rates(option: str, value: Any) -> tuple[float, ...]:
    """Rising. Results name each by six digits, so those must tell them apart."""
    converted = sorted({rate + 0.0 for rate in numbers(option, value)})  # the sum makes 0 of -0
    if converted[0] < 0 or converted[-1] > 1e9 or len({f"{rate:g}" for rate in converted}) < len(converted):
        raise refusal(option, value, "numbers from 0 to 1e9 that differ in their first six digits, such as 0.5,1,3")
    return tuple(converted)


def overlap_thresholds(option: str, value: Any) -> list[float]:
    thresholds = numbers(option, value)
    if not all(0 < threshold <= 1 for threshold in thresholds):
        raise refusal(option, value, "thresholds above 0 and at most 1, such as 0.5,0.75")
    return thresholds


def whole_number(option: str, value: Any, *, least: int | None = 0) -> int:
    converted = number(option, value)
    wanted = "a whole number" if least is None else f"a whole number from {least} up"
    if not converted.is_integer():
        raise refusal(option, converted, wanted)
    too_small = least is not None and converted < least
    if too_small or abs(converted) >= 2**53:
        raise refusal(option, int(converted), wanted)
    return int(converted)


def signed_whole_number(option: str, value: Any) -> int:
    return whole_number(option, value, least=None)


def count(option: str, value: Any) -> int:
    return whole_number(option, value, least=1)


def counts(option: str, value: Any) -> list[int]:
    return [count(option, item) for item in numbers(option, value)]


def resamples(option: str, value: Any) -> int:
    """0 and False turn the bootstrap off. Fewer than 20 resamples could not give an interval."""
    if value is False or whole_number(option, value) == 0:
        return 0
    return whole_number(option, value, least=20)


def share(option: str, value: Any, *, may_be_one: bool = False) -> float:
    converted = number(option, value)
    if may_be_one and converted == 1:
        return converted
    if not 0 < converted < 1 - 1e-12:
        raise refusal(option, converted, "a number between 0 and 1, not a percentage")
    return converted


def share_up_to_one(option: str, value: Any) -> float:
    return share(option, value, may_be_one=True)
