"""What `demo` shows: each example, as its own command shows it."""

from typing import TypedDict

from detecteval.analysis.document import Document
from detecteval.analysis.schema import BaseDocument
from detecteval.report.blocks import Block, warning_lines
from detecteval.report.views.base import View
from detecteval.report.views.registry import view_of


class DemoExample(TypedDict):
    title: str
    command_line: str
    result: Document


class DemoDocument(BaseDocument):
    folder: str
    examples: dict[str, DemoExample]


class DemoView(View):
    title = "Constructed examples"
    has_figures = False

    document: DemoDocument

    def body(self, details: bool) -> list[Block]:
        blocks: list[Block] = [
            "These examples are constructed: they show no real detector or patient. Their files are in "
            f"{self.document['folder']}, where you can repeat each command."
        ]
        for example in self.document["examples"].values():
            blocks.append(f"=== {example['title']} (constructed) ===\n$ {example['command_line']}")
            blocks += view_of(example["result"]).blocks(details=details)
            blocks += warning_lines(example["result"])
        return blocks
