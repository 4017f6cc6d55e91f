"""What `counts` shows."""

from detecteval.analysis.schema import BinaryRecord, CountsDocument
from detecteval.data.problems import counted
from detecteval.report.blocks import Block
from detecteval.report.records import FlatRow, binary_row
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import record_blocks
from detecteval.report.views.facts import Card
from detecteval.report.views.methods import intervals
from detecteval.report.views.page_parts import about_binary, cards_of
from detecteval.report.views.sentences import calls_sentence

_ONLY_NAME = "positive"


class CountsView(View):
    title = "Diagnostic statistics"

    document: CountsDocument

    def body(self, details: bool) -> list[Block]:
        return record_blocks(self.document["statistics"], "Confusion matrix", self.settings)

    def summary(self) -> FlatRow:
        return dict(self.document["summary"])

    def names(self) -> list[str]:
        return [_ONLY_NAME]

    def class_rows(self) -> dict[str, FlatRow]:
        return {_ONLY_NAME: binary_row(self.document["statistics"])}

    def binary_records(self) -> dict[str, BinaryRecord]:
        return {_ONLY_NAME: self.document["statistics"]}

    def cards(self) -> list[Card]:
        record = self.document["statistics"]
        return cards_of(record, record["ci"])

    def scope(self) -> str:
        record = self.document["statistics"]
        return (
            f"A 2x2 table of {counted(record['positives'], 'positive')} and {counted(record['negatives'], 'negative')}."
        )

    def verdict(self) -> str:
        return calls_sentence("test", self.document["statistics"])

    def about(self, name: str) -> str:
        return about_binary(self.document["statistics"])

    def overview(self) -> list[Block]:
        return []

    def methods(self) -> list[str]:
        return [intervals(self.settings)]
