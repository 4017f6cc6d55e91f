"""The report: one self-contained page, with every figure and table as a file beside it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from detecteval.analysis.curves import Curves
from detecteval.data.problems import printable
from detecteval.report import plots
from detecteval.report.blocks import Block
from detecteval.report.page.confidence import confidence_tables
from detecteval.report.page.content import (
    FigureFiles,
    card_texts,
    class_sections,
    data_address,
    input_texts,
    left_out_note,
)
from detecteval.report.page.exports import table_files
from detecteval.report.views.base import View, finding
from detecteval.report.writers.files import json_bytes, real_place
from detecteval.report.writers.folders import write_folder
from detecteval.report.writers.markup import as_html

RESULT_FILE = "result.json"
_PAGE = "index.html"


def write_report(
    view: View,
    curves: Curves,
    folder: Path,
    formats: Sequence[str],
    read: Collection[int] = (),
    outputs: Iterable[Path] = (),
) -> Path:
    """`read` marks the files that the result was made from. `outputs` are those that the run will write besides."""
    write_folder(folder, dict(_files(view, curves, formats)), last=_PAGE, read=read, outputs=outputs)
    return real_place(folder) / _PAGE


def _files(view: View, curves: Curves, formats: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    """By their paths in the report's folder."""
    yield RESULT_FILE, json_bytes(view.document)
    thresholds = view.thresholds()
    if thresholds:
        yield "thresholds.json", json_bytes(thresholds)

    figures = FigureFiles(formats)
    sections = class_sections(view, curves, figures)
    yield from figures.files.items()

    tables = [*view.overview(), *confidence_tables(view, curves)]
    yield from table_files(view, curves, tables, [section.name for section in sections]).items()

    overall = FigureFiles(formats)
    page = _template().render(
        view=view,
        inputs=input_texts(view),
        cards=card_texts(view),
        lead=view.lead(),
        class_table=view.class_table(),
        anchors={section.name: section.anchor for section in sections},
        figures=overall.add(plots.overall_drawings(view, curves)),
        tables=tables,
        sections=sections,
        left_out=left_out_note(view, shown=len(sections)),
    )
    yield from overall.files.items()
    yield _PAGE, printable(page, keep="\n").encode()


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(blocks=_as_markup, data_address=data_address, finding=finding)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    assets = {"style": Markup(_asset("page.css")), "script": Markup(_asset("page.js"))}
    return environment.from_string(_asset("page.html"), assets)


def _asset(name: str) -> str:
    return (Path(__file__).parent / name).read_text("utf-8")


def _as_markup(blocks: Iterable[Block]) -> Markup:
    return Markup(as_html(blocks))  # as_html escapes
