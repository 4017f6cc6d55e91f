"""What `ranked` shows."""

from collections.abc import Callable, Sequence
from typing import Literal

from detecteval.analysis.document import numbers_of
from detecteval.analysis.schema import RankedClass, RankedDocument
from detecteval.data.problems import counted
from detecteval.data.spelling import names_flags
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.records import FlatRow
from detecteval.report.views.base import View
from detecteval.report.views.envelope import steps_of, sum_table
from detecteval.report.views.facts import Card, Estimate, PrFacts
from detecteval.report.views.methods import interpolation
from detecteval.report.views.page_parts import single_overlap_card, table_of_classes
from detecteval.report.views.sentences import part_of
from detecteval.report.views.weakest import Merits

_HEADER = ("rank", "confidence", "result", "cum. TP", "cum. FP", "precision", "recall")
_MOST_STEPS = 60
_LAST_STEPS = 5  # of those shown, so many are from the end


class RankedView(View):
    title = "Ranked predictions"
    has_classes = True

    document: RankedDocument

    def body(self, details: bool) -> list[Block]:
        tables = [table for name in self.names() for table in self._tables(name, details)]
        return [*tables, self._closing()]

    def _tables(self, name: str, details: bool) -> list[Table]:
        """The steps and, for a class with objects, their sum."""
        record = self.document["classes"][name]
        rule = self.settings["interpolation"]
        steps = _steps_table(name, record, details, has_envelope=rule != "none")
        if not record["objects"]:
            return [steps]
        total = sum_table(name, record, rule)
        return [steps, total if details else _shortened(total, len(total.rows), total.rows.__getitem__)]

    def _closing(self) -> str:
        closing = f"Interpolation: {self.settings['interpolation']}."
        return f"Mean AP {figure(self.document['summary']['AP'])}. {closing}" if len(self.names()) > 1 else closing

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
        return {name: Estimate(ap) for name, (ap, _) in self.merits().items()}

    def cards(self) -> list[Card]:
        return [single_overlap_card(Estimate(self.document["summary"]["AP"]))]

    def listed_names(self) -> list[str]:
        return [name for name, record in self.document["classes"].items() if record["objects"] or record["predictions"]]

    def scope(self) -> str:
        predictions, objects = self._total("predictions"), self._total("objects")
        classes = f" of {counted(len(self.names()), 'class')}" if len(self.names()) > 1 else ""
        return f"{counted(predictions, 'prediction')}, already judged, for {counted(objects, 'true object')}{classes}."

    def verdict(self) -> str:
        hits = sum(sum(record["correct"]) for record in self.document["classes"].values())
        false = self._total("predictions") - hits
        finds = (
            f"The predictions find {part_of(hits, self._total('objects'), 'object')}, "
            f"and {false:,} of them {'is' if false == 1 else 'are'} false."
        )
        ap = self.document["summary"]["AP"]
        return finds if ap is None else f"{finds} The {'mean ' if len(self.names()) > 1 else ''}AP is {figure(ap)}."

    def _total(self, key: Literal["objects", "predictions"]) -> int:
        return sum(record[key] for record in self.document["classes"].values())

    def merits(self) -> Merits:
        return {name: (record["AP"], record["objects"]) for name, record in self.document["classes"].items()}

    def about(self, name: str) -> str:
        record = self.document["classes"][name]
        return f"has AP {figure(record['AP'])}." if record["objects"] else ""

    def class_table(self) -> Table:
        return table_of_classes(self, ["objects", "AP"])

    def overview(self) -> list[Block]:
        """All steps come before all sums, since the tables' files are numbered in this order and keep their names."""
        of_classes = [self._tables(name, details=False) for name in self.names()]
        sums = [table for tables in of_classes for table in tables[1:]]
        return [*(tables[0] for tables in of_classes), *sums, self._closing()]

    def class_blocks(self, name: str) -> list[Block]:
        return list(self._tables(name, details=False))

    def methods(self) -> list[str]:
        return [interpolation(self.settings)]


def _steps_table(name: str, record: RankedClass, details: bool, *, has_envelope: bool) -> Table:
    envelope = steps_of(record)["envelope"]

    def row(step: int) -> list[str]:
        return [*_step_row(record, step), figure(envelope[step])] if has_envelope else _step_row(record, step)

    header = [*_HEADER, "envelope"] if has_envelope else _HEADER
    title = f"{name}: {counted(record['objects'], 'true object')}"
    table = Table(title, header, [], f"AP {figure(record['AP'])}", labels=0)
    if details:
        return table._replace(rows=[row(step) for step in range(record["predictions"])])
    return _shortened(table, record["predictions"], row)


def _shortened(table: Table, count: int, row: Callable[[int], Sequence[str]]) -> Table:
    """With the first and the last of `count` rows, where they are too many."""
    if count <= _MOST_STEPS:
        return table._replace(rows=list(map(row, range(count))))
    first, last = range(_MOST_STEPS - _LAST_STEPS), range(count - _LAST_STEPS, count)
    more = "--details prints" if names_flags() else "`pr_curve()` has"
    caption = f"{table.caption.removesuffix('.')}. {count - _MOST_STEPS:,} rows are not shown; {more} them all."
    return table._replace(rows=[*map(row, first), ["..."] * len(table.header), *map(row, last)], caption=caption)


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
