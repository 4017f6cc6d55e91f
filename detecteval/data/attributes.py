"""The values of an attribute, of images or of objects, by which a result is broken down."""

import math
from collections.abc import Collection

from detecteval.data.problems import InputError, counted

NOT_GIVEN = "(not given)"
_MOST_VALUES = 100


def refuse_too_many(values: Collection[str], place: str, remedy: str) -> None:
    """`values` are distinct."""
    if len(values) > _MOST_VALUES:
        raise InputError(f"{place} has {counted(len(values), 'value')}; the limit is {_MOST_VALUES}. {remedy}")


def in_order(values: Collection[str]) -> list[str]:
    """Numbers by size, then words, and last what is not given."""

    def rank(value: str) -> tuple[bool, float, str]:
        try:
            number = float(value)
        except ValueError:
            number = math.inf
        return value == NOT_GIVEN, math.inf if math.isnan(number) else number, value

    return sorted(values, key=rank)
