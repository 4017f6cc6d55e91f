"""What to say of a flag that a command does not have."""

import difflib

from detecteval.cli.commands import COMMANDS
from detecteval.data.problems import InputError
from detecteval.data.spelling import flag_of

# What other tools call these. By spelling alone, conf would lead to config.
_OTHER_NAMES = {"conf": "threshold", "confidence": "threshold", "output": "report", "out": "report"}


def commands_with(name: str) -> list[str]:
    return [command for command in COMMANDS if name in _options_of(command)]


def likely_meant(name: str, command: str) -> str | None:
    close = difflib.get_close_matches(_OTHER_NAMES.get(name, name), _options_of(command), n=1)
    return close[0] if close else None


def refusal_of(arguments: list[str], command: str) -> InputError:
    """`arguments` are those that the parser had left over."""
    see_help = f"See 'detecteval {command} --help'."
    flag = next((word.partition("=")[0] for word in arguments if word.startswith("--")), None)
    if flag is None:
        return InputError(
            f"unrecognized arguments: {' '.join(arguments)}. Give the files together, before the flags. {see_help}"
        )
    name = flag.removeprefix("--").replace("-", "_")
    others = commands_with(name)
    if command in others and flag == flag_of(name):
        return InputError(f"{flag} stands before the command. Give it after '{command}'.")
    remedy = see_help
    if others and command not in others:
        remedy = f"It is for {' and '.join(others)}. {see_help}"
    elif meant := likely_meant(name, command):
        remedy = f"Did you mean {flag_of(meant)}?"
    return InputError(f"{command} has no flag {flag}. {remedy}")


def _options_of(command: str) -> list[str]:
    return [declared.name for declared in COMMANDS[command].flags()]
