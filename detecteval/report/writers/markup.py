"""Blocks as HTML, Markdown and LaTeX. Users' text stays text."""

import functools
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from html import escape

from detecteval.data.problems import printable
from detecteval.report.blocks import Block, Table

_WORD_JOINER = "&#8288;"
_LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def as_html(blocks: Iterable[Block], *, with_links: bool = False) -> str:
    """The links lead from a table's rows to their images, and so work only in the report's page."""
    parts = (_html_table(block, with_links) if isinstance(block, Table) else _html_paragraph(block) for block in blocks)
    return "\n".join(map(printable, parts))


def page_address(view: str, filters: Mapping[str, str]) -> str:
    from urllib.parse import urlencode

    return f"#{view}?{urlencode({printable(key): printable(value) for key, value in filters.items()})}"


def _html_paragraph(text: str) -> str:
    lines = escape(text).replace("\n", "<br>")
    return f"<p>{lines}</p>"


def _html_table(table: Table, with_links: bool) -> str:
    head = _html_row(map(escape, table.header), "th", table.labels)
    body = ""
    for cells, lead in itertools.zip_longest(table.rows, table.leads if with_links else ()):
        texts = list(map(escape, cells))
        if lead:
            texts[0] = f'<a href="{escape(page_address("image" if "name" in lead else "images", lead))}">{texts[0]}</a>'
        body += _html_row(texts, "td", table.labels)
    html = f"<table><caption>{escape(table.title)}</caption><thead>{head}</thead><tbody>{body}</tbody></table>"
    if table.caption:
        html += f'<p class="caption">{escape(table.caption)}</p>'
    return f'<div class="table">{html}</div>'


def _html_row(escaped_cells: Iterable[str], tag: str, labels: int) -> str:
    html = ""
    for column, cell in enumerate(escaped_cells):
        side = "left" if column < labels else "right"
        html += f'<{tag} style="text-align:{side}">{cell}</{tag}>'
    return f"<tr>{html}</tr>"


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = [_markdown_table(block) if isinstance(block, Table) else _markdown_paragraph(block) for block in blocks]
    return "\n\n".join(parts) + "\n"


@functools.lru_cache(maxsize=1024)  # the same labels stand in every class's table
def _markdown_text(text: str) -> str:
    text = escape(_on_one_line(text), quote=False)
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", text)
    # In a pull-request comment, a name must not page someone or link an issue.
    return re.sub(r"[@#]", rf"\g<0>{_WORD_JOINER}", text)


def _markdown_paragraph(text: str) -> str:
    return "  \n".join(_markdown_text(line) for line in text.split("\n"))


def _markdown_table(table: Table) -> str:
    alignments = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    lines = [_markdown_row(map(_markdown_text, table.header)), _markdown_row(alignments)]
    for row in table.rows:
        lines.append(_markdown_row(map(_markdown_text, row)))
    parts = [f"**{_markdown_text(table.title)}**", "\n".join(lines)]
    if table.caption:
        parts.append(_markdown_text(table.caption))
    return "\n\n".join(parts)


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def as_latex(tables: Iterable[Table]) -> str:
    """Needs no package."""
    return "\n".join(_latex_table(table) for table in tables)


def _latex_table(table: Table) -> str:
    alignments = "l" * table.labels + "r" * (len(table.header) - table.labels)
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_latex_text(table.title)}}}",
        rf"\begin{{tabular}}{{{alignments}}}",
        r"\hline",
        _latex_row(table.header),
        r"\hline",
        *map(_latex_row, table.rows),
        r"\hline",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex_text, cells)) + r" \\"


def _latex_text(text: str) -> str:
    return _on_one_line(text).translate(_LATEX_ESCAPES)


def _on_one_line(text: str) -> str:
    return printable(" ".join(text.split()))
