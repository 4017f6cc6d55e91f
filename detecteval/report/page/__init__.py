"""The report: one self-contained page, with every figure and table as a file beside it."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from detecteval.analysis.curves import Curves
from detecteval.analysis.document import Document
from detecteval.data.progress import announce
from detecteval.report import plots
from detecteval.report.blocks import Block
from detecteval.report.page import content, prose
from detecteval.report.page.exports import file_stem, table_files
from detecteval.report.page.slider import slider
from detecteval.report.page.thumbnails import thumbnail
from detecteval.report.records import thresholds_of
from detecteval.report.views.binary_tables import FEW_CLASSES, circumstances, statistics_table
from detecteval.report.views.registry import finding, target_line
from detecteval.report.writers.files import json_bytes, write_folder
from detecteval.report.writers.markup import as_html

MOST_SECTIONS, _MANY_SECTIONS = 80, 40


def write_report(document: Document, curves: Curves, folder: Path, formats: Sequence[str]) -> Path:
    write_folder(folder, _files(document, curves, formats), last="index.html")
    return folder / "index.html"


def _files(document: Document, curves: Curves, formats: Sequence[str]) -> Iterator[tuple[str, bytes]]:
    files: dict[str, bytes] = {"result.json": json_bytes(document)}
    if thresholds := thresholds_of(document):
        files["thresholds.json"] = json_bytes(thresholds)

    def drawn(drawings: Iterable[plots.Drawing], prefix: str = "") -> list[dict[str, str]]:
        shown = []
        for drawing in drawings:
            rendered = plots.render(drawing, list(dict.fromkeys(["svg", *formats])))
            files.update({f"figures/{prefix}{drawing.kind}.{suffix}": data for suffix, data in rendered.items()})
            shown.append(
                {"title": drawing.title, "kind": drawing.kind, "source": _data_address("svg+xml", rendered["svg"])}
            )
        return shown

    records = content.listed_records(document)
    weakest = set(content.weakest_first(document, records)[:MOST_SECTIONS])
    chosen = [name for name in records if name in weakest]
    anchors = {name: f"class-{number}" for number, name in enumerate(chosen, 1)}
    sections = []
    for number, name in enumerate(chosen, 1):
        announce(f"Drawing class {number} of {len(chosen)}")
        few = len(chosen) <= FEW_CLASSES
        binary = content.binary_record(document, records[name])
        drawings = plots.class_drawings(document, curves, name, all_kinds=few)
        if len(chosen) > _MANY_SECTIONS:  # drawing takes most of the time, and the slider shows the same
            drawings = [drawing for drawing in drawings if drawing.kind != "thresholds"]
        pictures = (thumbnail(example) for example in curves.worst_boxes(document, name, 4 if few else 2))
        sections.append(
            {
                "name": name,
                "anchor": anchors[name],
                "sentence": prose.about_class(document, records[name]),
                "figures": drawn(drawings, f"{file_stem(number, name)}-"),
                "statistics": binary
                and statistics_table(
                    binary, f"Statistics{circumstances(binary, document['settings'])}", document["settings"]["ci_level"]
                ),
                "slider": binary and slider(curves, name, binary),
                "more": content.class_blocks(document, name),
                "thumbnails": [
                    picture | {"source": _data_address("jpeg", picture["jpeg"])} for picture in pictures if picture
                ],
            }
        )
    left_out = len(records) - len(chosen)
    tables = content.overview_blocks(document)
    files |= table_files(document, curves, tables, chosen)
    page = _template().render(
        document=document,
        title=prose.title(document),
        headline=prose.headline(document),
        target=target_line(document),
        lead=prose.lead(document, records),
        class_table=content.class_table(document, records),
        anchors=anchors,
        figures=drawn(plots.overall_drawings(document, curves)),
        tables=tables,
        sections=sections,
        left_out=left_out and prose.left_out(len(chosen), left_out),
        methods=prose.methods(document),
    )
    yield from files.items()
    yield "index.html", page.encode()


def _data_address(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _template() -> jinja2.Template:
    def own(name: str) -> str:
        return (Path(__file__).parent / name).read_text("utf-8")

    def blocks(items: Iterable[Block]) -> Markup:
        return Markup(as_html(items))  # as_html escapes

    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(blocks=blocks, finding=finding)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    assets: dict[str, Any] = {"style": Markup(own("page.css")), "script": Markup(own("page.js"))}
    return environment.from_string(own("page.html"), assets)
