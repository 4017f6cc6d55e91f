"""What the declaration of an option holds, and how to read the declarations of a TypedDict."""

import functools
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args, get_origin

from detecteval.options.values import Check

REQUIRED = object()  # in place of a default

FlagForm = Literal[
    "value",  # --flag VALUE, or a bare switch if the option is a bool
    "words",  # --flag A B
    "repeated",  # --flag A --flag B
    "pairs",  # --flag A=1,B=2; repeats add up
    "value or pairs",
    "none",  # only a keyword
]


class Unstated(str):
    """A default that a protocol may replace, which it never does to the same name given by the user."""

    __slots__ = ()


class OneOf(NamedTuple):
    """In place of a check: the value is one of the names in a registry, or else of those in the option's Literal."""

    registry: str | None = None


class Option(NamedTuple):
    """The flag, the keyword, its check and its documentation all come from here.

    In `help`, {choices} stands for the names that `OneOf` allows, and backticks set off the name of another option.
    """

    default: Any
    check: Check | OneOf
    help: str
    metavar: str | None = None
    flag: FlagForm = "value"
    is_input: bool = False  # it may name a file, which no output may overwrite
    recorded: bool = False  # for options of reading: if it is given, it goes into the settings and the signature


class Declared(NamedTuple):
    """An option, with its name and type."""

    name: str
    type: Any
    option: Option

    def literal_names(self) -> tuple[str, ...]:
        """The names in the type, which is a Literal, or a Literal or None."""
        literal = self.type if get_origin(self.type) is Literal else get_args(self.type)[0]
        return get_args(literal)


@functools.cache
def declarations(options: type) -> Mapping[str, Declared]:
    """The fields of a TypedDict of options, its bases' first."""
    return {name: Declared(name, *get_args(annotation)) for name, annotation in options.__annotations__.items()}
