"""Blocks as HTML. Users' text stays text."""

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
