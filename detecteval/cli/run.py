"""From parsed flags to a result and its outputs."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import detecteval
from detecteval.analysis.document import Document
from detecteval.analysis.requirements import Requirement
from detecteval.api.results import Result, figure_formats
from detecteval.cli import console
from detecteval.cli.commands import COMMANDS
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.report.blocks import warning_lines
from detecteval.report.writers.files import json_bytes, write_whole

_STANDARD_OUTPUT = "-"


def run(options: dict[str, Any]) -> bool:
    """Returns whether every requirement is met. Flags are checked first: a typo should not wait for a long run."""
    outputs: dict[str, str] = {kind: options.pop(kind) for kind in ("json", "markdown") if kind in options}
    details = options.pop("details", False)
    requirements = options.pop("require", [])
    for expression in requirements:
        Requirement.parse(expression)
    _check_outputs(options, list(outputs.values()))
    report, figures = _take_report_options(options)

    page = None
    with console.progress():
        result = call(options)
        if report is None:
            result = result.require(*requirements)
        else:
            result = result.with_errors().require(*requirements)
            page = result.report(report, figures=figures)

    _write_files(result._document, outputs, details)
    _print(result._document, outputs, details, page)
    console.show_warnings(result._document)
    return result.passed


def call(options: dict[str, Any]) -> Result:
    command = options.pop("command")
    if command == "demo":
        from detecteval.cli.demo import demo

        return demo(Path(options.get("folder", "detecteval-demo")))
    result: Result = getattr(detecteval, command)(**options)
    return result


def _take_report_options(options: dict[str, Any]) -> tuple[str | None, list[str]]:
    """The report's folder, and the formats of its figures."""
    folder = options.pop("report", None)
    if folder is None and "figures" in options:
        raise InputError(f"{spell('figures')} is for the report. Give {spell('report', placeholder='DIR')} too.")
    if folder is not None and options["command"] == "evaluate":
        options["errors"] = True
    return folder, figure_formats(options.pop("figures", "svg"))


def _write_files(document: Document, outputs: dict[str, str], details: bool) -> None:
    for kind, name in outputs.items():
        if name == _STANDARD_OUTPUT:
            continue
        if kind == "json":
            write_whole(Path(name), json_bytes(document))
        else:
            write_whole(Path(name), _markdown(document, details).encode())


def _print(document: Document, outputs: dict[str, str], details: bool, page: Path | None) -> None:
    if outputs.get("json") == _STANDARD_OUTPUT:
        console.show_json(document)
    elif outputs.get("markdown") == _STANDARD_OUTPUT:
        console.show_text(_markdown(document, details))
    else:
        from detecteval.report.views.registry import view_of

        blocks = view_of(document).blocks(details=details)
        if page:
            blocks.append(f"Report: {page}")
        console.show(blocks)


def _markdown(document: Document, details: bool) -> str:
    from detecteval.report.views.registry import view_of
    from detecteval.report.writers.markup import as_markdown

    blocks = view_of(document).blocks(details=details, gates_first=True)
    return as_markdown([*blocks, *warning_lines(document), document["signature"]])


def _check_outputs(options: dict[str, Any], outputs: list[str]) -> None:
    places = {os.path.realpath(name) for name in outputs}
    if len(places) < len(outputs):
        raise InputError(f"Two outputs would go to {outputs[0]!r}. Give each its own place.")
    for name in outputs:
        if name == _STANDARD_OUTPUT:
            continue
        output = Path(name)
        if output.is_dir():
            raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
        if output.is_file() and any(_holds(path, output) for path in _input_paths(options)):
            raise InputError(f"{output}: this is among the inputs, and would be overwritten. Choose another place.")


def _input_paths(options: dict[str, Any]) -> Iterator[Path]:
    for name in COMMANDS[options["command"]].input_names():
        given = options.get(name, [])
        values = given if isinstance(given, list) else [given]
        for value in values:
            if isinstance(value, str):
                yield Path(value)


def _holds(path: Path, file: Path) -> bool:
    """Whether `path` is the file, or a folder that it is in."""
    if not os.path.exists(path):  # noqa: PTH110  (Path.exists raises on a name that is too long)
        return False
    if path.is_dir():
        return path.resolve() in file.resolve().parents
    return path.samefile(file)
