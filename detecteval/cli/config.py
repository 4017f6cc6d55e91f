"""`--config FILE`: flags as TOML. The command line wins."""

import argparse
import os
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args, get_origin

from detecteval.cli.commands import COMMANDS
from detecteval.cli.parser import pairs
from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import flag_of, flag_value
from detecteval.options.option import Declared

# Each of these sets what the others would, so one replaces all those that it wins over.
_RIVALS = ("threshold", "at", "thresholds_from")
_OF_BACKSLASHES = r"Put a path with backslashes in single quotes, as in 'data\batches.csv', or write it with slashes."


@contextmanager
def configured(given: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The parsed flags with those of the file. Inside the block, the refusal of one of those names the file."""
    options = _with_config(given)
    from_file = {name: value for name, value in options.items() if name not in given}
    try:
        yield options
    except InputError as error:
        if message := _as_of_the_file(str(error), from_file):
            raise InputError(f"{given['config']}: {message}") from None
        raise


def _as_of_the_file(message: str, flags: Mapping[str, Any]) -> str | None:
    """A refusal starts with what is at fault: a flag, or the path that it names."""
    for name, value in flags.items():
        flag = flag_of(name)
        if message.startswith((f"{flag} ", f"{flag}:")):
            return message.removeprefix("--")
        if isinstance(value, str) and message.startswith(f"{Path(value)}: no such file"):
            return f"{flag.removeprefix('--')}: {message}"
    return None


def _with_config(given: dict[str, Any]) -> dict[str, Any]:
    """Paths in the file count from the working directory, as those of flags do."""
    path = given["config"]
    stored = _read(path)
    command = given["command"]
    own = {declared.name: declared for declared in COMMANDS[command].flags() if declared.name != "config"}
    shared = {key: value for key, value in stored.items() if key not in COMMANDS}
    of_command = stored.get(command, {})
    if not isinstance(of_command, dict):
        raise InputError(f"{path}: {command} is {quoted(of_command)}. Make it a table, [{command}], of flags.")

    flags = _overridden(_flags_in(shared, command, own, path), _flags_in(of_command, command, own, path))
    return {name: value for name, value in _overridden(flags, given).items() if value is not False}


def _flags_in(table: Mapping[str, Any], command: str, own: Mapping[str, Declared], path: str) -> dict[str, Any]:
    flags = {}
    for key, value in table.items():
        name = key.removeprefix("--").replace("-", "_")
        if name not in own:
            raise _unknown_table(key, path) if _is_heading(name, value) else _unknown(key, name, command, path)
        if name in flags:
            raise InputError(f"{path}: {key} is given twice, in two spellings. Keep one.")
        flags[name] = _as_parsed(own[name], value, f"{path}: {key}")
    return flags


def _overridden(flags: dict[str, Any], winning: dict[str, Any]) -> dict[str, Any]:
    if any(name in winning for name in _RIVALS):
        replaced = _RIVALS if "at" in winning else (*_RIVALS, "shared_threshold")
        flags = {name: value for name, value in flags.items() if name not in replaced}
    return flags | winning


def _read(path: str) -> dict[str, Any]:
    from detecteval.formats.files.decoding import decode, read_bytes

    text, _ = decode(read_bytes(Path(path)), path, None)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path}: this is not TOML: {error}. {_remedy_for(str(error), text)}") from None


def _remedy_for(error: str, text: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if "\\" in line:
        return _OF_BACKSLASHES
    if re.search(r"=\s*(true|false|yes|no)\b", line, re.IGNORECASE):
        return "Write a switch as true or false, in lower case."
    return 'Write a flag a line, with text in quotes, as in protocol = "voc12".'


def _is_heading(name: str, value: Any) -> bool:
    return isinstance(value, dict) and all(name != own.name for each in COMMANDS.values() for own in each.flags())


def _unknown_table(key: str, path: str) -> InputError:
    return InputError(
        f"{path}: the table {quoted(key)} is neither a command nor a flag. "
        f"Put flags at the top, or under one of {', '.join(f'[{command}]' for command in COMMANDS)}."
    )


def _unknown(key: str, name: str, command: str, path: str) -> InputError:
    from detecteval.cli.unknown_flags import commands_with, likely_meant

    others = commands_with(name)
    remedy = f"See 'detecteval {command} --help'."
    if name in (positional.name for positional in COMMANDS[command].positionals) or name == "config":
        remedy = "Give it on the command line."
    elif others:
        remedy = f"Put it under [{others[0]}], which only that command reads."
    elif meant := likely_meant(name, command):
        remedy = f"Did you mean {flag_of(meant).removeprefix('--')}?"
    return InputError(f"{path}: {command} has no flag {quoted(key)}. {remedy}")


def _as_parsed(declared: Declared, value: Any, place: str) -> Any:
    """What the parser would make of the flag."""
    if (declared.type is bool) != isinstance(value, bool):
        wanted = "true or false" if declared.type is bool else "its value, as after the flag"
        raise InputError(f"{place} is {quoted(value)}. Give {wanted}.")
    form = declared.option.flag
    if isinstance(value, bool):
        return value
    if form in ("words", "repeated"):
        words = value if isinstance(value, list) else [value]
        if any(isinstance(word, list | dict) for word in words):
            raise InputError(f"{place} is {quoted(value)}. Give text, or one list of texts.")
        return list(map(str, words))
    if form == "value":
        return _as_value(declared, value, place)
    return _as_pairs(value, place) if form == "pairs" or isinstance(value, dict) or "=" in str(value) else str(value)


def _as_value(declared: Declared, value: Any, place: str) -> Any:
    """What would otherwise need a file of its own may be a list or a table, as in Python."""
    option = declared.option
    may_be_path = option.is_input or option.metavar in ("FILE", "DIR")
    containers: set[object] = {get_origin(member) for member in get_args(declared.type)}
    if isinstance(value, dict):
        if Mapping not in containers:
            raise InputError(f"{place} is a table. Give its value, as after the flag.")
        return value
    if isinstance(value, list):
        if not containers & {Iterable, Sequence} and "," not in (option.metavar or ""):
            raise InputError(f"{place} is a list. Give one value.")
        if not value:
            raise InputError(f"{place} is an empty list. Fill it, or leave it out.")
        return value if may_be_path else flag_value(value)
    if not may_be_path:
        return str(value)
    if re.search(r"[\b\t\n\f\r]", str(value)):
        raise InputError(f"{place} is {quoted(value)}, since a backslash starts an escape. {_OF_BACKSLASHES}")
    return os.path.expanduser(str(value))  # noqa: PTH111  (as a shell does; it may be no path)


def _as_pairs(value: Any, place: str) -> dict[str, str]:
    if isinstance(value, dict):
        return {name: str(item) for name, item in value.items()}
    try:
        return pairs(flag_value(value))
    except argparse.ArgumentTypeError as error:
        raise InputError(f'{place}: {error}. Give a table, such as {{auto = "car"}}.') from None
