"""The parser, made from the declarations. It leaves out flags that are not given, and leaves values as text."""

import argparse
import functools
import sys
from collections.abc import Sequence
from typing import Any, NoReturn

from detecteval.cli.commands import COMMANDS
from detecteval.cli.streams import write
from detecteval.data import VERSION
from detecteval.data.problems import InputError
from detecteval.data.spelling import flag_of
from detecteval.options.option import REQUIRED

# The help is not argparse's. Without a width, its formatter would import shutil to ask the terminal.
_UNUSED_FORMATTER = functools.partial(argparse.HelpFormatter, width=80)


class _Parser(argparse.ArgumentParser):
    def __init__(self, **settings: Any) -> None:
        super().__init__(
            **settings,
            allow_abbrev=False,
            add_help=False,
            argument_default=argparse.SUPPRESS,
            formatter_class=_UNUSED_FORMATTER,
        )

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")


class _Help(argparse.Action):
    """`const` is the command. Its help is worded only now, since the registries that it lists would load NumPy."""

    def __call__(self, parser: argparse.ArgumentParser, _: Any, __: Any, option_string: str | None = None) -> None:
        from detecteval.cli.help import command_help, program_help

        write(sys.stdout, command_help(self.const, in_full=option_string == "--help") if self.const else program_help())
        parser.exit()


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from detecteval.kernels import native

        write(sys.stdout, f"detecteval {VERSION} (kernels: {'native' if native() else 'numpy'})\n")
        parser.exit()


class _Merge(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, parsed: argparse.Namespace, values: Any, *_: Any) -> None:
        setattr(parsed, self.dest, getattr(parsed, self.dest, {}) | values)


def parse(arguments: Sequence[str]) -> dict[str, Any]:
    parsed, left_over = _build_parser(*arguments[:1]).parse_known_args(arguments)
    if left_over:
        from detecteval.cli.unknown_flags import refusal_of

        raise refusal_of(left_over, parsed.command)
    return vars(parsed)


def _build_parser(only: str | None = None) -> argparse.ArgumentParser:
    """If `only` is a command, the others are not set up, which saves start-up time."""
    parser = _Parser(prog="detecteval")
    parser.add_argument("-h", "--help", action=_Help, nargs=0)
    parser.add_argument("--version", action=_Version, nargs=0)
    subparsers = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", prog="detecteval")
    for name in [only] if only in COMMANDS else COMMANDS:
        _add_arguments(subparsers.add_parser(name), name)
    return parser


def _add_arguments(parser: argparse.ArgumentParser, name: str) -> None:
    group = parser.add_argument_group()  # unlike the parser, it does not make a formatter for each argument
    group.add_argument("-h", "--help", action=_Help, nargs=0, const=name)
    for positional in COMMANDS[name].positionals:
        count: dict[str, Any] = {"nargs": positional.nargs} if positional.nargs else {}
        group.add_argument(positional.name, metavar=positional.metavar, **count)
    for declared in COMMANDS[name].flags():
        form = _SWITCH if declared.type is bool else _FORMS[declared.option.flag]
        group.add_argument(flag_of(declared.name), **form)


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


_SWITCH: dict[str, Any] = {"action": argparse.BooleanOptionalAction}  # --no-FLAG turns off what a config file sets
_FORMS: dict[str, dict[str, Any]] = {
    "value": {},
    "words": {"nargs": "+", "action": "extend"},
    "repeated": {"action": "append"},
    "pairs": {"type": pairs, "action": _Merge},
    "value or pairs": {"type": _value_or_pairs},
}
