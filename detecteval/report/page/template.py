"""Joining the template, the style, the script's modules, the data and the images into one file."""

import base64
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import jinja2
from markupsafe import Markup

from detecteval.data.problems import printable
from detecteval.options.report import ReportStyle
from detecteval.report.blocks import Block, Table
from detecteval.report.page.contents import contents_sentences
from detecteval.report.page.data import PageData, statistics_of
from detecteval.report.page.first_screen import card_texts, input_texts, parts_for_print, ranking
from detecteval.report.page.image_sources import PAGE_BYTES, Embedded, embedded_copies
from detecteval.report.page.packing import Packed
from detecteval.report.views.base import View, finding
from detecteval.report.writers.markup import as_html, page_address

_HERE = Path(__file__).parent
_TYPE_COMMENT = re.compile(rb"/\*\*.*?\*/", re.DOTALL)  # a sixth of the script, and of no use to a browser
_ROOM_FOR_NOTES = 5_000  # bytes, for what the page says of the images once they are in it


def page_text(view: View, data: PageData, packed: Packed, tables: Sequence[Block], style: ReportStyle) -> str:
    carried = "".join(
        f'<script type="text/plain" id="data-{part}">{text}</script>\n' for part, text in packed._asdict().items()
    )
    template = _template()
    why = view.why(None)
    details = [table for table in tables if table not in why and not _is_replaced(table, data)]
    is_sole = data.content["sole"] is not None
    if is_sole:
        details += statistics_of(view, view.binary_records(), view.listed_names()[0])

    def text(copies: list[Embedded]) -> str:
        written = template.render(
            view=view,
            title=style.title or view.title,
            tabs=_tabs(view, data),
            inputs=input_texts(view),
            cards=card_texts(view),
            lead=view.lead(),
            ranking=ranking(view),
            why=why,
            class_table=None if is_sole else view.class_table(),
            tables=details,
            data=data.content,
            contents=" ".join(contents_sentences(view, data, copies, style.report_images)),
        )
        # The megabytes are all base64, so they need no escaping and are spared the template.
        before, after = printable(written, keep="\n").rsplit("<!-- data -->", 1)
        return "".join([before, carried, *map(_element_of, copies), after])

    without_images = text([])
    if style.report_images != "embed" or not any(data.files):
        return without_images
    return text(embedded_copies(data.files, room=PAGE_BYTES - _ROOM_FOR_NOTES - len(without_images.encode())))


def _element_of(copy: Embedded) -> str:
    width, height = copy.size
    attributes = f'type="text/plain" data-image="{copy.image}" data-size="{width} {height}"'
    return f"<script {attributes}>data:image/jpeg;base64,{copy.jpeg}</script>\n"


def _tabs(view: View, data: PageData) -> dict[str, str]:
    """The title of each view that this result has, by its address."""
    tabs = {"overview": "Overview"}
    if view.listed_names() and data.content["sole"] is None:
        tabs["class"] = "Models" if view.names_are_models else "Classes"
    if data.evidence:
        tabs |= {"changes": "Changes"} if view.standings() else {"images": "Images"}
    if data.content["suspects"]:
        tabs["labels"] = "Labels"
    return tabs


def _is_replaced(block: Block, data: PageData) -> bool:
    """Whether the script shows the same in a form that follows the thresholds."""
    is_whole = data.content["scene"] and data.content["scene"]["isWhole"]
    return isinstance(block, Table) and block.is_live and bool(is_whole and data.content["pooled"])


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters.update(blocks=_as_markup, finding=finding, parts_for_print=parts_for_print)
    style = "".join(path.read_text("utf-8") for path in sorted((_HERE / "style").glob("*.css")))
    assets = {"style": Markup(style), "modules": _modules(), "address": page_address}
    return environment.from_string((_HERE / "page.html").read_text("utf-8"), assets)


def _modules() -> dict[str, str]:
    """An import map that holds each module itself, so that they need neither a server nor a build."""
    script = _HERE / "script"
    modules = {}
    for path in sorted(script.rglob("*.js")):
        source = base64.b64encode(_TYPE_COMMENT.sub(b"", path.read_bytes())).decode()
        modules[f"page/{path.relative_to(script).as_posix()}"] = f"data:text/javascript;charset=utf-8;base64,{source}"
    return modules


def _as_markup(blocks: Iterable[Block], with_links: bool) -> Markup:
    return Markup(as_html(blocks, with_links=with_links))  # as_html escapes
