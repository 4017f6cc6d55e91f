"""From parsed flags to a result and its outputs."""

import dataclasses
from pathlib import Path
from typing import Any

import detecteval
from detecteval.analysis.document import Document
from detecteval.analysis.requirements import Requirement
from detecteval.api.results import Result
from detecteval.cli import console
from detecteval.cli.places import STANDARD_OUTPUT, checked_places, expand_patterns, refuse_files_read
from detecteval.data.files_read import note_read, recording
from detecteval.data.problems import InputError
from detecteval.data.spelling import spell
from detecteval.options.report import ReportStyle, report_style
from detecteval.options.values import saved_path
from detecteval.report.blocks import warning_lines
from detecteval.report.writers.files import json_bytes, real_place, write_whole

_FILES_TO_ACT_ON = {"Thresholds": "thresholds.json", "Labels to review": "tables/label-suspects.csv"}


def run(options: dict[str, Any]) -> bool:
    """Returns whether every requirement is met. Flags are checked first: a typo should not wait for a long run."""
    outputs: dict[str, str] = {kind: options.pop(kind) for kind in ("json", "markdown", "save") if kind in options}
    if "save" in outputs:
        saved_path("save", outputs["save"])
        if options["command"] == "evaluate":
            options["keep_boxes"] = True
    details = options.pop("details", False)
    requirements = options.pop("require", [])
    for expression in requirements:
        Requirement.parse(expression)
    wants_errors = details or options.get("errors", False)
    report, style = _take_report_options(options)
    if len(options.get("predictions", ())) == 1 and options["command"] != "compare":
        options["predictions"] = options["predictions"][0]  # it may be a folder, which a list of parts cannot hold
    expand_patterns(options)
    places = checked_places(options, outputs, report)
    config = options.pop("config", None)

    page = None
    with console.progress():
        result = call(options)
        if config is not None:  # so that a report spares it too
            result = _having_read(result, config)
        refuse_files_read(places.values(), result._read)
        if report is None:
            result = result.require(*requirements)
        else:
            result = result.with_errors().require(*requirements)
            page = result._report(Path(report), style, _beside_report(places, Path(report)))

    _write_files(result, places, details)
    _print(result._document, outputs, details, wants_errors, page)
    console.show_warnings(result._document)
    return result.passed


def call(options: dict[str, Any]) -> Result:
    command = options.pop("command")
    if command == "demo":
        from detecteval.cli.demo import demo

        return demo(Path(options.get("folder", "detecteval-demo")))
    result: Result = getattr(detecteval, command)(**options)
    return result


def _take_report_options(options: dict[str, Any]) -> tuple[str | None, ReportStyle]:
    """The report's folder, and what goes into it."""
    folder = options.pop("report", None)
    given = {name: options.pop(name) for name in ReportStyle._fields if name in options}
    if folder is None and given:
        option = spell(next(iter(given)))
        raise InputError(f"{option} is for the report. Give {spell('report', placeholder='DIR')} too.")
    if folder is not None and options["command"] == "evaluate":
        options["errors"] = True
    style = report_style(**given)
    if "report_images" in given and options["command"] not in ("evaluate", "compare"):
        raise InputError(f"{spell('report_images')} is for the reports of evaluate and compare. Leave it out.")
    return folder, style


def _beside_report(places: dict[str, Path], folder: Path) -> list[Path]:
    """The outputs that must be none of the report's files. The JSON may stand for the report's own copy of it."""
    from detecteval.report.page import RESULT_FILE

    own_copy = ("json", real_place(folder / RESULT_FILE))
    return [place for kind, place in places.items() if (kind, place) != own_copy]


def _write_files(result: Result, places: dict[str, Path], details: bool) -> None:
    document = result._document
    if "json" in places:
        write_whole(places["json"], json_bytes(document))
    if "markdown" in places:
        write_whole(places["markdown"], _markdown(document, details).encode())
    if "save" in places:
        result._save(places["save"])


def _having_read(result: Result, path: str) -> Result:
    with recording() as marks:
        note_read(path)
    return dataclasses.replace(result, _read=result._read | marks)


def _print(document: Document, outputs: dict[str, str], details: bool, wants_errors: bool, page: Path | None) -> None:
    if outputs.get("json") == STANDARD_OUTPUT:
        console.show_json(document)
    elif outputs.get("markdown") == STANDARD_OUTPUT:
        console.show_text(_markdown(document, details))
    else:
        from detecteval.report.views.registry import view_of

        if not wants_errors:  # a report has the analysis, and its tables would push the answer off the screen
            document = {key: value for key, value in document.items() if key != "errors"}
        blocks = view_of(document).blocks(details=details)
        if page:
            blocks.append(_places_in_report(page))
        console.show(blocks)


def _places_in_report(page: Path) -> str:
    files = {title: page.parent / name for title, name in _FILES_TO_ACT_ON.items()} | {"Report": page}
    return "\n".join(f"{title}: {path}" for title, path in files.items() if path.is_file())


def _markdown(document: Document, details: bool) -> str:
    from detecteval.report.views.registry import view_of
    from detecteval.report.writers.markup import as_markdown

    blocks = view_of(document).blocks(details=details, gates_first=True)
    return as_markdown([*blocks, *warning_lines(document), document["signature"]])
