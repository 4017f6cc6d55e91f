"""What `evaluate` shows of predictions without scores: counts, and nothing that needs a ranking."""

from detecteval.analysis.schema import DetectionClass
from detecteval.report.blocks import Block, Table
from detecteval.report.views.evaluate import EvaluateView
from detecteval.report.views.facts import Card


class UnscoredView(EvaluateView):
    has_scored_units = False
    merit_name = "F1"

    def _means(self) -> list[Block]:
        return []

    def _froc_tables(self, names: list[str]) -> list[Block]:
        return []

    def _summary_tables(self) -> list[Block]:
        return []

    def pr_facts(self, name: str) -> None:
        return None

    def froc(self, name: str | None) -> None:
        return None

    def lost_ap(self, name: str | None) -> None:
        return None

    def cards(self) -> list[Card]:
        return self._box_cards()

    def _merit(self, record: DetectionClass) -> float | None:
        return record["at_threshold"]["f1"] if record["objects"] else None

    def class_table(self) -> Table:
        from detecteval.report.views.page_parts import table_of_classes

        return table_of_classes(self, ["objects", "precision", "recall", "box_f1", "sensitivity", "specificity", "ppv"])
