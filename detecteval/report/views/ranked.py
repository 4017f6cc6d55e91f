"""What `ranked` shows."""

from detecteval.analysis.document import numbers_of
from detecteval.analysis.schema import Numbers, RankedClass, RankedDocument
from detecteval.data.problems import counted
from detecteval.data.spelling import names_flags
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.records import FlatRow
from detecteval.report.views.base import View
from detecteval.report.views.facts import Card, Estimate, PrFacts
from detecteval.report.views.methods import interpolation
from detecteval.report.views.page_parts import single_overlap_card, table_of_classes

_HEADER = ("rank", "confidence", "result", "cum. TP", "cum. FP", "precision", "recall")
_MOST_STEPS = 60
_LAST_STEPS = 5  # of those shown, so many are from the end


class RankedView(View):
    title = "Ranked predictions"
    has_classes = True

    document: RankedDocument

    def body(self, details: bool) -> list[Block]:
        classes = self.document["classes"]
        closing = f"Interpolation: {self.settings['interpolation']}."
        if len(classes) > 1:
            closing = f"Mean AP {figure(self.document['summary']['AP'])}. {closing}"
        tables = [_steps_table(name, record, details) for name, record in classes.items()]
        return [*tables, closing]

    def summary(self) -> FlatRow:
        return dict(self.document["summary"])

    def names(self) -> list[str]:
        return list(self.document["classes"])

    def class_rows(self) -> dict[str, FlatRow]:
        return {name: numbers_of(record) for name, record in self.document["classes"].items()}

    def pr_facts(self, name: str) -> PrFacts:
        record = self.document["classes"][name]
        is_interpolated = self.settings["interpolation"] != "none"
        return PrFacts("PR curve", record["objects"], record["AP"], is_interpolated=is_interpolated)

    def class_aps(self) -> dict[str, Estimate]:
        return {name: Estimate(ap) for name, ap in self.merits().items()}

    def cards(self) -> list[Card]:
        return [single_overlap_card(Estimate(self.document["summary"]["AP"]))]

    def listed_names(self) -> list[str]:
        return [name for name, record in self.document["classes"].items() if record["objects"] or record["predictions"]]

    def merits(self) -> Numbers:
        return {name: record["AP"] for name, record in self.document["classes"].items()}

    def about(self, name: str) -> str:
        record = self.document["classes"][name]
        return f"has AP {figure(record['AP'])}." if record["objects"] else ""

    def class_table(self) -> Table:
        return table_of_classes(self, ["objects", "AP"])

    def methods(self) -> list[str]:
        return [interpolation(self.settings)]


def _steps_table(name: str, record: RankedClass, details: bool) -> Table:
    rows = [_step_row(record, step) for step in range(record["predictions"])]
    caption = f"AP {figure(record['AP'])}"
    if len(rows) > _MOST_STEPS and not details:
        more = "--details prints" if names_flags() else "`pr_curve()` has"
        caption += f". {len(rows) - _MOST_STEPS:,} rows are not shown; {more} them all."
        gap = ["..."] * len(_HEADER)
        rows = [*rows[: _MOST_STEPS - _LAST_STEPS], gap, *rows[-_LAST_STEPS:]]
    return Table(f"{name}: {counted(record['objects'], 'true object')}", _HEADER, rows, caption, labels=0)


def _step_row(record: RankedClass, step: int) -> list[str]:
    return [
        str(step + 1),
        score_text(record["confidence"][step]),
        "TP" if record["correct"][step] else "FP",
        figure(record["tp"][step]),
        figure(record["fp"][step]),
        figure(record["precision"][step]),
        figure(record["recall"][step]),
    ]
