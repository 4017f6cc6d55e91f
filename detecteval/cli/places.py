"""The paths on the command line: inputs that are patterns, and outputs that would destroy something."""

import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

from detecteval.cli.commands import COMMANDS
from detecteval.data.files_read import was_read
from detecteval.data.keys import has_image_suffix
from detecteval.data.problems import InputError, counted, examples
from detecteval.options.values import is_saved_result
from detecteval.report.writers.files import is_stream, real_place, refuse_shared_places, status_of

STANDARD_OUTPUT = "-"
# Predictions may be several files, unless they are a saved result, and a class may have a star in its name.
_NOT_ONE_PATH = ("predictions", "only_classes")


def expand_patterns(options: dict[str, Any]) -> None:
    """Where one path is wanted, does what a Unix shell has done already and Windows' shells leave undone."""
    for name in [*COMMANDS[options["command"]].input_names(), "images"]:
        given = options.get(name)
        if not isinstance(given, str):
            continue
        fitting = list(map(str, _matching(given)))
        if name in _NOT_ONE_PATH and not any(map(is_saved_result, fitting)):
            continue
        if len(fitting) > 1:
            raise InputError(
                f"{given}: this pattern fits {counted(len(fitting), 'file')} ({examples(fitting)}), "
                "where one file or folder is wanted. Name it."
            )
        options[name] = fitting[0] if fitting else given


def _matching(given: str) -> list[Path]:
    if "*" not in given and "?" not in given:
        return []  # spares the usual case the import
    from detecteval.formats.files.patterns import matching

    return matching(given)


def checked_places(options: dict[str, Any], outputs: dict[str, str], report: str | None) -> dict[str, Path]:
    """Where each of `outputs` goes, unless it is printed. Refuses all that can be told before the run."""
    if report is not None:
        folder = real_place(Path(report))
        if status_of(folder) and not folder.is_dir():
            raise InputError(f"{report}: this is a file. Give the report a folder.")
    places = {kind: real_place(Path(name)) for kind, name in outputs.items() if name != STANDARD_OUTPUT}
    if len(outputs) - len(places) > 1:
        raise InputError(f"Two outputs would go to {STANDARD_OUTPUT!r}. Give each its own place.")
    files = [place for place in places.values() if not is_stream(place)]
    for position, file in enumerate(files):
        refuse_shared_places([file], files[:position])
    for place in places.values():
        _refuse_loss(place, options)
    return places


def _refuse_loss(place: Path, options: dict[str, Any]) -> None:
    if place.is_dir():
        raise InputError(f"{place}: this is a folder. Give the name of a file to write.")
    if place.is_file() and any(_holds(path, place) for path in _input_paths(options)):
        raise _among_inputs(place)
    if place.is_file() and has_image_suffix(place.name):  # an input, whether or not this run has to open it
        raise InputError(f"{place}: this is an image, and would be overwritten. Choose another place.")


def refuse_files_read(places: Iterable[Path], marks: Collection[int]) -> None:
    """Only the run shows which files a data.yaml or a list leads to."""
    for place in places:
        if was_read(place, marks):
            raise _among_inputs(place)


def _among_inputs(output: object) -> InputError:
    return InputError(f"{output}: this is among the inputs, and would be overwritten. Choose another place.")


def _input_paths(options: dict[str, Any]) -> Iterator[Path]:
    for name in COMMANDS[options["command"]].input_names():
        given = options.get(name, [])
        values = given if isinstance(given, list) else [given]
        for value in values:
            if isinstance(value, str):
                yield from _matching(value) or [Path(value)]


def _holds(path: Path, file: Path) -> bool:
    """Whether `path` is the file, or a folder that it is in and would be replaced in."""
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return False
    if path.is_dir():
        return path.resolve() in file.resolve().parents and not is_stream(file)
    return path.samefile(file)
