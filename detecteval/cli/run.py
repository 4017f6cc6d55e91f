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
from detecteval.report.writers.files import json_bytes, write_whole


def run(options: dict[str, Any]) -> bool:
    """Returns whether every requirement is met."""
    outputs = {kind: options.pop(kind) for kind in ("json", "markdown") if kind in options}
    requirements, details = options.pop("require", []), options.pop("details", False)
    for expression in requirements:
        Requirement.parse(expression)  # a typing error should not wait for a long run
    _check_outputs(options, list(outputs.values()))
    if "figures" in options and "report" not in options:
        raise InputError("--figures is for the report. Give --report DIR too.")
    report, figures = options.pop("report", None), figure_formats(options.pop("figures", "svg"))
    if report is not None and options["command"] == "evaluate":
        options["errors"] = True
    with console.progress():
        result = call(options)
        result = (result if report is None else result.with_errors()).require(*requirements)
        page = None if report is None else result.report(report, figures=figures)
    document = result._document
    for kind, name in outputs.items():
        if name != "-":
            write_whole(Path(name), json_bytes(document) if kind == "json" else _markdown(document, details).encode())
    if outputs.get("json") == "-":
        console.show_json(document)
    elif outputs.get("markdown") == "-":
        console.show_text(_markdown(document, details))
    else:
        from detecteval.report.views.registry import blocks_of

        console.show([*blocks_of(document, details=details), *([f"Report: {page}"] if page else [])])
    console.show_warnings(document)
    return result.passed


def _markdown(document: Document, details: bool) -> str:
    from detecteval.report.blocks import warning_lines
    from detecteval.report.views.registry import blocks_of
    from detecteval.report.writers.markup import as_markdown

    return as_markdown(
        [*blocks_of(document, details=details, gates_first=True), *warning_lines(document), document["signature"]]
    )


def call(options: dict[str, Any]) -> Result:
    command = options.pop("command")
    if command == "demo":
        from detecteval.cli.demo import demo

        return demo(Path(options.get("folder", "detecteval-demo")))
    result: Result = getattr(detecteval, command)(**options)
    return result


def _input_paths(options: dict[str, Any]) -> Iterator[Path]:
    for name in COMMANDS[options["command"]].input_names():
        given = options.get(name, [])
        yield from (Path(path) for path in (given if isinstance(given, list) else [given]) if isinstance(path, str))


def _check_outputs(options: dict[str, Any], outputs: list[str]) -> None:
    if len(set(map(os.path.realpath, outputs))) < len(outputs):
        raise InputError(f"Two outputs would go to {outputs[0]!r}. Give each its own place.")
    for output in (Path(name) for name in outputs if name != "-"):
        if output.is_dir():
            raise InputError(f"{output}: this is a folder. Give the name of a file to write.")
        for path in (path for path in _input_paths(options) if output.is_file() and os.path.exists(path)):  # noqa: PTH110
            if path.samefile(output) or (path.is_dir() and path.resolve() in output.resolve().parents):
                raise InputError(f"{output}: this is among the inputs, and would be overwritten. Choose another place.")
