"""Blocks as HTML, Markdown and LaTeX. Users' text stays text."""

import re
from collections.abc import Iterable, Sequence
from html import escape

from detecteval.report.blocks import Block, Table


def as_html(blocks: Iterable[Block]) -> str:
    parts = [_html_table(block) if isinstance(block, Table) else _html_paragraph(block) for block in blocks]
    return "\n".join(parts)


def _html_paragraph(text: str) -> str:
    return "<p>" + escape(text).replace("\n", "<br>") + "</p>"


def _html_table(table: Table) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        sides = ["left" if column < table.labels else "right" for column in range(len(cells))]
        inner = (
            f'<{tag} style="text-align:{side}">{escape(cell)}</{tag}>' for cell, side in zip(cells, sides, strict=True)
        )
        return f"<tr>{''.join(inner)}</tr>"

    body = "".join(row(cells, "td") for cells in table.rows)
    caption = f'<p class="caption">{escape(table.caption)}</p>' if table.caption else ""
    return (
        f"<table><caption>{escape(table.title)}</caption><thead>{row(table.header, 'th')}</thead>"
        f"<tbody>{body}</tbody></table>{caption}"
    )


def as_markdown(blocks: Iterable[Block]) -> str:
    parts = [
        _markdown_table(block) if isinstance(block, Table) else "  \n".join(map(_markdown, block.split("\n")))
        for block in blocks
    ]
    return "\n\n".join(parts) + "\n"


def _markdown(text: str) -> str:
    """A word joiner after @ and # keeps a name in a pull-request comment from paging someone or linking an issue."""
    text = re.sub(r"[\\`*_\[\]|~$]", r"\\\g<0>", escape(" ".join(text.split()), quote=False))
    return re.sub(r"[@#]", "\\g<0>&#8288;", text)


def _markdown_table(table: Table) -> str:
    rule = [":--" if column < table.labels else "--:" for column in range(len(table.header))]
    lines = [
        f"| {' | '.join(cells)} |"
        for cells in (map(_markdown, table.header), rule, *(map(_markdown, row) for row in table.rows))
    ]
    return "\n\n".join(filter(None, [f"**{_markdown(table.title)}**", "\n".join(lines), _markdown(table.caption)]))


_LATEX = {character: "\\" + character for character in "&%$#_{}"} | {
    character: rf"\text{name}{{}}"
    for character, name in zip(
        "\\~^<>|", ("backslash", "asciitilde", "asciicircum", "less", "greater", "bar"), strict=True
    )
}


def as_latex(tables: Iterable[Table]) -> str:
    """Needs no package."""

    def text(cell: str) -> str:
        return " ".join(cell.split()).translate(str.maketrans(_LATEX))

    lines = []
    for table in tables:
        columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
        header, *rows = (" & ".join(map(text, cells)) + r" \\" for cells in (table.header, *table.rows))
        lines += [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{text(table.title)}}}",
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        lines += [r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)
