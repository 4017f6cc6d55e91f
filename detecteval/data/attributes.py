"""The values of an attribute, of images or of objects, by which a result is broken down."""

import math
from collections.abc import Collection, Iterable

from detecteval.data import warning_codes
from detecteval.data.keys import look_alikes
from detecteval.data.problems import CodedWarning, InputError, counted, examples

NOT_GIVEN = "(not given)"
MOST_VALUES = 100


def are_too_many(values: Collection[str]) -> bool:
    """Here and below, `values` are distinct."""
    return len(values) > MOST_VALUES


def refuse_too_many(values: Collection[str], place: str, remedy: str) -> None:
    if are_too_many(values):
        raise InputError(f"{place} has {counted(len(values), 'value')}; the limit is {MOST_VALUES}. {remedy}")


def alike_value_warnings(values: Iterable[str], name: str, origin: str, parts: str) -> list[CodedWarning]:
    """`parts` is what the attribute's values make: slices or strata."""
    alike = look_alikes(dict.fromkeys(values))
    if not alike:
        return []
    message = (
        f"Values of {name!r} in {origin} differ only by case, spacing or a stop ({examples(alike)}), and count as "
        f"separate {parts}. If they are one, spell it one way."
    )
    return [warning_codes.SLICE_NAMES_ALIKE.saying(message)]


def in_order(values: Collection[str]) -> list[str]:
    """Numbers by size, then words, and last what is not given."""

    def rank(value: str) -> tuple[bool, float, str]:
        try:
            number = float(value)
        except ValueError:
            number = math.inf
        return value == NOT_GIVEN, math.inf if math.isnan(number) else number, value

    return sorted(values, key=rank)
