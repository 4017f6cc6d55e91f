"""From parsed flags to a result and its outputs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import detecteval
from detecteval.analysis.requirements import Requirement
from detecteval.api.results import Result
from detecteval.cli import console
from detecteval.data.problems import InputError
from detecteval.report.output import json_bytes, write_whole

_INPUTS = (
    "truth",
    "predictions",
    "scores",
    "labels",
    "groups",
    "thresholds_from",
    "names",
    "only_images",
    "only_classes",
)


def run(options: dict[str, Any]) -> bool:
    """Returns whether every requirement is met."""
    json_file, requirements = options.pop("json", None), options.pop("require", [])
    details = options.pop("details", False)
    for expression in requirements:
        Requirement.parse(expression)  # a typing error should not wait for a long run
    _protect_inputs(options, [json_file])
    with console.progress():
        result = call(options).require(*requirements)
    document = result._document
    if json_file not in (None, "-"):
        write_whole(Path(json_file), json_bytes(document))
    if json_file == "-":
        console.show_json(document)
    else:
        from detecteval.report.sections import blocks_of

        console.show(blocks_of(document, details=details))
    console.show_warnings(document)
    return result.passed


def call(options: dict[str, Any]) -> Result:
    command = options.pop("command")
    if command == "demo":
        from detecteval.cli.demo import demo

        return demo(Path(options["folder"]))
    result: Result = getattr(detecteval, command)(**options)
    return result


def _input_paths(options: dict[str, Any]) -> Iterator[Path]:
    for name in _INPUTS:
        given = options.get(name, [])
        yield from (Path(path) for path in (given if isinstance(given, list) else [given]) if isinstance(path, str))


def _protect_inputs(options: dict[str, Any], outputs: list[str | None]) -> None:
    for output in (Path(name) for name in outputs if name not in (None, "-") and name is not None):
        if output.is_dir():
            raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
        if output.is_file() and any(path.exists() and path.samefile(output) for path in _input_paths(options)):
            raise InputError(f"{output}: this is one of the inputs, and would be overwritten. Choose another name.")
