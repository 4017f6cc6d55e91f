"""What `--help` says: one screen for most runs, and then the other flags by subject."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from detecteval.api.keywords import help_of
from detecteval.cli.commands import COMMANDS, ConfigOption, OutputOptions
from detecteval.data.spelling import flag_of
from detecteval.options import commands, reading, scoring
from detecteval.options.option import Declared, declarations

_NARROWEST = 50
_WIDEST = 120
_TEXT_COLUMN = 26

# An option stands under the first heading that has its name or its group. The rest are a command's own.
SECTIONS: dict[str, tuple[type | str, ...]] = {
    "matching": (scoring.MatchingOptions,),
    "threshold (set it in at most one way)": (scoring.ThresholdOptions, scoring.SharedThresholdOption),
    "each class against the rest": (reading.GroupsOption, scoring.UnitOptions),
    "recall and false alarms": (scoring.RecallOptions,),
    "errors and slices": (commands.ErrorsOption, commands.SlicesOption),
    "statistics": (scoring.StatisticsOptions, scoring.BootstrapOption),
    "what is evaluated": (
        reading.BesideTruthOptions,
        "images",
        "split",
        "only_images",
        "only_classes",
        "merge_classes",
    ),
    "reading": (reading.ReadingOptions,),
    "running": (ConfigOption, commands.ClusterOptions, commands.KeepBoxesOption),
    "output": (OutputOptions,),
}


class FirstScreen(NamedTuple):
    example: str  # the arguments, which work in the demo's folder
    common: str  # the names of the options that most runs need


FIRST_SCREENS = {
    "evaluate": FirstScreen(
        "waste/truth.json waste/checkpoints/epoch30.json --at f1", "report protocol threshold at groups json"
    ),
    "compare": FirstScreen(
        "waste/truth.json waste/checkpoints --baseline epoch10", "baseline metric fail_on_regression margin markdown"
    ),
    "classify": FirstScreen("tuberculosis.csv --label tb --score score", "label score group threshold at report"),
    "counts": FirstScreen("--tp 120 --fp 434 --fn 13 --tn 465", "tp fp fn tn prevalence json"),
    "ranked": FirstScreen("plastic.csv --objects 10", "objects interpolation report json"),
    "check": FirstScreen("waste/truth.json waste/checkpoints/epoch30.json", "iou_type images names split require"),
    "demo": FirstScreen("examples", "report"),
}


def program_help() -> str:
    return _joined(
        "usage: detecteval COMMAND ...",
        _wrapped("Evaluate multi-class detectors. Start with 'detecteval demo'."),
        _section("commands", [(name, command.summary) for name, command in COMMANDS.items()], column=13),
        _section(
            "flags",
            [
                ("--help", "After a command, list its flags; -h lists only the common ones."),
                ("--version", "Print the version, and which kernels run."),
            ],
            column=13,
        ),
    )


def command_help(name: str, *, in_full: bool) -> str:
    command = COMMANDS[name]
    flags = {declared.name: declared for declared in command.flags()}
    common = [flags.pop(option) for option in FIRST_SCREENS[name].common.split()]
    heading = "example" if name == "demo" else "example, in the folder that 'detecteval demo' writes"
    first_screen = [
        f"usage: {_usage(name)}",
        _wrapped(command.summary),
        _listed([(positional.metavar, positional.help) for positional in command.positionals], column=15),
        f"{heading}:\n  detecteval {name} {FIRST_SCREENS[name].example}",
        _section("common flags", map(_entry, common)),
    ]
    if not in_full:
        return _joined(*first_screen, f"'detecteval {name} --help' lists {len(flags)} more flags.")
    return _joined(
        *first_screen, *_other_sections(name, flags), "--help prints all this, and -h only the first screen."
    )


def section_of(declared: Declared) -> str | None:
    for title, members in SECTIONS.items():
        groups = [declarations(member) for member in members if not isinstance(member, str)]
        if declared.name in members or any(group.get(declared.name) == declared for group in groups):
            return title
    return None


def _usage(name: str) -> str:
    forms = {None: "{}", "+": "{}...", "*": "[{}...]", "?": "[{}]"}
    positionals = [forms[positional.nargs].format(positional.metavar) for positional in COMMANDS[name].positionals]
    return " ".join(["detecteval", name, *positionals, "[FLAGS]"])


def _other_sections(name: str, flags: Mapping[str, Declared]) -> list[str]:
    return [
        _section(title or f"more for {name}", [_entry(own) for own in flags.values() if section_of(own) == title])
        for title in (None, *SECTIONS)
    ]


def _entry(declared: Declared) -> tuple[str, str]:
    text = re.sub(r"`(\w+)`", lambda name: flag_of(name[1]), help_of(declared))
    if declared.type is bool:
        return flag_of(declared.name), text
    if isinstance(declared.option.default, str | int | float):
        text += f" Default: {declared.option.default}."
    return f"{flag_of(declared.name)} {declared.option.metavar}", text


def _section(title: str, entries: Iterable[tuple[str, str]], column: int = _TEXT_COLUMN) -> str:
    listed = _listed(entries, column)
    return f"{title}:\n{listed}" if listed else ""


def _listed(entries: Iterable[tuple[str, str]], column: int) -> str:
    lines = []
    for term, text in entries:
        head = f"  {term}  ".ljust(column)
        body = _wrapped(text, indent=" " * column)
        lines.append(head + body[column:] if len(head) == column else f"{head.rstrip()}\n{body}")
    return "\n".join(lines)


def _wrapped(text: str, indent: str = "") -> str:
    """Flags and paths stay whole, so that they can be copied."""
    width = max(_NARROWEST, min(shutil.get_terminal_size().columns, _WIDEST))
    return textwrap.fill(
        text, width, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False, break_long_words=False
    )


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs)) + "\n"
