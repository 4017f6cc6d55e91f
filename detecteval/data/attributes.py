"""The values of an attribute, of images or of objects, by which a result is broken down."""

import math
from collections.abc import Collection

from detecteval.data.problems import InputError, counted

NOT_GIVEN = "(not given)"
MOST_VALUES = 100


def are_too_many(values: Collection[str]) -> bool:
    """Here and below, `values` are distinct."""
    return len(values) > MOST_VALUES


def refuse_too_many(values: Collection[str], place: str, remedy: str) -> None:
    if are_too_many(values):
        raise InputError(f"{place} has {counted(len(values), 'value')}; the limit is {MOST_VALUES}. {remedy}")


def in_order(values: Collection[str]) -> list[str]:
    """Numbers by size, then words, and last what is not given."""

    def rank(value: str) -> tuple[bool, float, str]:
        try:
            number = float(value)
        except ValueError:
            number = math.inf
        return value == NOT_GIVEN, math.inf if math.isnan(number) else number, value

    return sorted(values, key=rank)
