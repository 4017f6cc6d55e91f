"""The parser, made from the declarations. It leaves out flags that are not given, and leaves values as text."""

import argparse
import re
import sys
from typing import Any, NoReturn

from detecteval.cli.commands import COMMANDS, SECTIONS, Command, section_of
from detecteval.cli.streams import write
from detecteval.data import VERSION
from detecteval.data.problems import InputError
from detecteval.data.spelling import flag_of
from detecteval.options.option import REQUIRED, Declared


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(**settings, allow_abbrev=False, argument_default=argparse.SUPPRESS)
        self.declared: dict[argparse.Action, Declared] = {}

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")

    def print_help(self, file: Any = None) -> None:
        write(file or sys.stdout, self.format_help())

    def format_help(self) -> str:
        """The help is worded only now, since the registries that it lists would load NumPy before a scan can start."""
        for action, declared in self.declared.items():
            action.help = _help(declared)
        return super().format_help()


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from detecteval.kernels import native

        write(sys.stdout, f"detecteval {VERSION} (kernels: {'native' if native() else 'numpy'})\n")
        parser.exit()


class _Merge(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, parsed: argparse.Namespace, values: Any, *_: Any) -> None:
        setattr(parsed, self.dest, getattr(parsed, self.dest, {}) | values)


def build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """If `only` is a command, the others' flags are not set up, which saves start-up time."""
    parser = _Parser(prog="detecteval", description="Evaluate multi-class detectors. Start with 'detecteval demo'.")
    parser.add_argument("--version", action=_Version, nargs=0, help="print the version, and which kernels run")
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, command in COMMANDS.items():
        subparser = subparsers.add_parser(name, help=command.summary, description=command.summary)
        if only == name or only not in COMMANDS:
            _add_arguments(subparser, command)
    return parser


def _add_arguments(parser: _Parser, command: Command) -> None:
    for positional in command.positionals:
        count: dict[str, Any] = {"nargs": positional.nargs} if positional.nargs else {}
        parser.add_argument(positional.name, metavar=positional.metavar, help=positional.help, **count)
    sections = {title: parser.add_argument_group(title) for title in SECTIONS}  # the help omits the empty ones
    for declared in command.flags():
        title = section_of(declared)
        section = parser if title is None else sections[title]
        action = section.add_argument(flag_of(declared.name), **_flag_settings(declared))
        parser.declared[action] = declared


def _flag_settings(declared: Declared) -> dict[str, Any]:
    if declared.type is bool:
        return {"action": "store_true"}
    option = declared.option
    return {"metavar": option.metavar, **_FORMS[option.flag]}


def _help(declared: Declared) -> str:
    from detecteval.api.keywords import help_of

    text = re.sub(r"`(\w+)`", lambda name: flag_of(name[1]), help_of(declared))
    default = declared.option.default
    if isinstance(default, str | int | float) and declared.type is not bool:
        text += f" Default: {default}."
    return text.replace("%", "%%")


def refuse_missing_flags(options: dict[str, Any]) -> None:
    """Not the parser's job, since a config file may give them."""
    flags = COMMANDS[options["command"]].flags()
    if missing := [flag_of(own.name) for own in flags if own.option.default is REQUIRED and own.name not in options]:
        raise InputError(
            f"the following arguments are required: {', '.join(missing)}. See 'detecteval {options['command']} --help'."
        )


def pairs(text: str) -> dict[str, str]:
    """`a=1,b=2`. A comma that is not followed by a pair belongs to the next name."""
    parsed = {}
    pending = ""
    for part in text.split(","):
        name, equals, value = (pending + part).rpartition("=")
        if not equals:
            pending += f"{part},"
            continue
        if name.strip() in parsed:
            raise argparse.ArgumentTypeError(f"{name!r} is given twice")
        parsed[name.strip()] = value.strip()
        pending = ""
    if pending:
        raise argparse.ArgumentTypeError(f"{pending[:-1]!r} is not of the form NAME=VALUE")
    return parsed


def _value_or_pairs(text: str) -> str | dict[str, str]:
    return pairs(text) if "=" in text else text


_FORMS: dict[str, dict[str, Any]] = {
    "value": {},
    "words": {"nargs": "+", "action": "extend"},
    "repeated": {"action": "append"},
    "pairs": {"type": pairs, "action": _Merge},
    "value or pairs": {"type": _value_or_pairs},
}
