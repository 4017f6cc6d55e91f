"""A public function's keywords, from the declarations in `options`: their checks, its signature and its docstring."""

import inspect
import re
from collections.abc import Callable, Collection, Mapping
from typing import Any, TypeVar, cast

from detecteval.options import inputs
from detecteval.options.option import REQUIRED, Declared, OneOf, declarations
from detecteval.options.values import choice

_Options = TypeVar("_Options")
_Function = TypeVar("_Function", bound=Callable[..., Any])
_PLACE_OF_OPTIONS = "**options\n"  # the line of a docstring that the list of options replaces


def _formats() -> Collection[str]:
    from detecteval.formats.readers.registry import FORMAT_NAMES

    return FORMAT_NAMES


def _geometries() -> Collection[str]:
    from detecteval.geometry.registry import GEOMETRY_NAMES

    return GEOMETRY_NAMES


def _protocols() -> Collection[str]:
    from detecteval.detection.protocols import PROTOCOLS

    return PROTOCOLS


def _targets() -> Collection[str]:
    from detecteval.analysis.plan import TARGETS

    return TARGETS


# The registries lie in packages that `options` may not import, and a command loads only those that it needs.
_REGISTRIES = {"formats": _formats, "geometries": _geometries, "protocols": _protocols, "targets": _targets}


def choices_of(declared: Declared) -> Collection[str]:
    """The names that the option allows; none if it is not a choice."""
    check = declared.option.check
    if not isinstance(check, OneOf):
        return ()
    return declared.literal_names() if check.registry is None else _REGISTRIES[check.registry]()


def checked_value(declared: Declared, value: Any) -> Any:
    """None always stands for the default."""
    name, _, option = declared
    if value is None and option.default is not REQUIRED:
        return option.default
    if isinstance(option.check, OneOf):
        return choice(name, value, choices_of(declared))
    return option.check(name, value)


def checked(kind: type[_Options], given: Mapping[str, Any], function: str) -> _Options:
    """Every option of `kind`, checked or at its default. A wrong keyword raises TypeError, as Python's own do."""
    known = declarations(cast(type, kind))
    for name in given:
        if name not in known:
            raise TypeError(f"{function}() got an unexpected keyword argument {name!r}{_suggestion(name, known)}")
    for name, declared in known.items():
        if declared.option.default is REQUIRED and name not in given:
            raise TypeError(f"{function}() is missing the required keyword argument {name!r}")
    return cast(_Options, {name: checked_value(declared, given.get(name)) for name, declared in known.items()})


def _suggestion(name: str, known: Collection[str]) -> str:
    import difflib

    close = difflib.get_close_matches(name, known, n=1)
    return f". Did you mean {close[0]!r}?" if close else ""


def help_of(declared: Declared) -> str:
    *others, last = choices_of(declared) or [""]
    choices = f"{', '.join(others)} or {last}" if others else last
    return declared.option.help.replace("{choices}", choices)


def type_name(annotation: Any) -> str:
    """The annotation as it was written: with the aliases of `options.inputs`, and without modules."""
    for name in inputs.MEANINGS:
        alias = getattr(inputs, name)
        if annotation == alias:
            return name
        if annotation == alias | None:
            return f"{name} or None"
    text = re.sub(r"\w+\.", "", inspect.formatannotation(annotation))
    return re.sub(r"^Optional\[(.*)\]$", r"\1 | None", text).replace(" | ", " or ")


def taking(kind: type) -> Callable[[_Function], _Function]:
    """Spells out a function's `**options` in its signature and its docstring. The function itself is not wrapped."""

    def spell_out(function: _Function) -> _Function:
        options = declarations(kind).values()
        signature = inspect.signature(function)
        own = [parameter for parameter in signature.parameters.values() if parameter.kind != parameter.VAR_KEYWORD]
        function.__signature__ = signature.replace(parameters=[*own, *map(_parameter, options)])  # type: ignore[attr-defined]
        if function.__doc__:  # python -OO drops docstrings
            docstring = inspect.cleandoc(function.__doc__)
            function.__doc__ = docstring.replace(_PLACE_OF_OPTIONS, "".join(map(_entry, options)))
        return function

    return spell_out


def _parameter(declared: Declared) -> inspect.Parameter:
    default = inspect.Parameter.empty if declared.option.default is REQUIRED else declared.option.default
    return inspect.Parameter(declared.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=declared.type)


def _entry(declared: Declared) -> str:
    """In the style of NumPy's docstrings."""
    default = declared.option.default
    suffix = "" if default is REQUIRED or default is None else f", default {default!r}"
    lines = re.findall(r"\S.{0,90}(?=\s|$)", help_of(declared))  # textwrap would take a hundredth of a small run
    return f"{declared.name} : {type_name(declared.type)}{suffix}\n" + "".join(f"    {line}\n" for line in lines)
