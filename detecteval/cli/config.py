"""`--config FILE`: flags as TOML. The command line wins."""

import argparse
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from detecteval.cli.commands import COMMANDS
from detecteval.cli.parser import pairs
from detecteval.data.problems import InputError, quoted
from detecteval.data.spelling import flag_of, flag_value
from detecteval.options.option import Declared

# Each of these sets what the others would, so one on the command line replaces all in the file.
_RIVALS = ("threshold", "at", "thresholds_from")


def with_config(given: dict[str, Any]) -> dict[str, Any]:
    """`given` are the parsed flags. Paths in the file count from the working directory, as those of flags do."""
    path = given["config"]
    stored = _read(path)
    command = given["command"]
    own = {declared.name: declared for declared in COMMANDS[command].flags() if declared.name != "config"}
    shared = {key: value for key, value in stored.items() if key not in COMMANDS}
    of_command = stored.get(command, {})
    if not isinstance(of_command, dict):
        raise InputError(f"{path}: {command} is {quoted(of_command)}. Make it a table, [{command}], of flags.")

    flags = {}
    for key, value in (*shared.items(), *of_command.items()):
        name = key.removeprefix("--").replace("-", "_")
        if name not in own:
            raise _unknown(key, name, command, own, path)
        flags[name] = _as_parsed(own[name], value, f"{path}: {key}")
    if any(name in given for name in _RIVALS):
        replaced = _RIVALS if "at" in given else (*_RIVALS, "shared_threshold")
        flags = {name: value for name, value in flags.items() if name not in replaced}
    return {name: value for name, value in flags.items() if value is not False} | given


def _read(path: str) -> dict[str, Any]:
    from detecteval.formats.files.decoding import decode, read_bytes

    text, _ = decode(read_bytes(Path(path)), path, None)
    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f'{path}: this is not TOML: {error}. Write a flag a line, with text in quotes, as in protocol = "voc12".'
        ) from None


def _unknown(key: str, name: str, command: str, own: Mapping[str, Declared], path: str) -> InputError:
    import difflib

    others = [other for other, each in COMMANDS.items() if name in (declared.name for declared in each.flags())]
    remedy = f"See 'detecteval {command} --help'."
    if name in (positional.name for positional in COMMANDS[command].positionals) or name == "config":
        remedy = "Give it on the command line."
    elif others:
        remedy = f"Put it under [{others[0]}], which only that command reads."
    elif close := difflib.get_close_matches(name, own, n=1):
        remedy = f"Did you mean {flag_of(close[0]).removeprefix('--')}?"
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
        return list(map(str, value if isinstance(value, list) else [value]))
    if form == "value":
        if isinstance(value, dict):
            raise InputError(f"{place} is a table. Give its value, as after the flag.")
        return flag_value(value)
    return _as_pairs(value, place) if form == "pairs" or isinstance(value, dict) or "=" in str(value) else str(value)


def _as_pairs(value: Any, place: str) -> dict[str, str]:
    if isinstance(value, dict):
        return {name: str(item) for name, item in value.items()}
    try:
        return pairs(flag_value(value))
    except argparse.ArgumentTypeError as error:
        raise InputError(f'{place}: {error}. Give a table, such as {{auto = "car"}}.') from None
