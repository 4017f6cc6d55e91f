"""What `check` shows."""

from detecteval.analysis.schema import CheckDocument, CheckedPredictions, CheckedTruth, Message
from detecteval.data.problems import counted
from detecteval.report.blocks import Block, Table, figures
from detecteval.report.records import FlatRow
from detecteval.report.views.base import View

_COLUMNS = ("objects", "images", "crowd", "difficult", "predictions")


class CheckView(View):
    title = "Input check"
    has_classes = True
    has_figures = False

    document: CheckDocument

    def body(self, details: bool) -> list[Block]:
        return ["\n".join(self._side_lines()), self._counts_table(), self.verdict()]

    def _side_lines(self) -> list[str]:
        lines = [_truth_line(self.document["truth"])]
        if "predictions" in self.document:
            lines.append(_predictions_line(self.document["predictions"]))
        return lines

    def scope(self) -> str:
        return " ".join(self._side_lines())

    def verdict(self) -> str:
        warnings = len(self.document["warnings"])
        if warnings:
            return f"{counted(warnings, 'warning')}."
        return "No warnings." if self.notes() else "Nothing looks wrong."

    def overview(self) -> list[Block]:
        return [self._counts_table()]

    def notes(self) -> list[Message]:
        return self.document.get("notes", [])

    def _counts_table(self) -> Table:
        """Without the columns that hold only zeros."""
        counts = self.class_rows()
        columns = [column for column in _COLUMNS if any(row.get(column) for row in counts.values())]
        rows = [[name, *figures(row, columns)] for name, row in counts.items()]
        return Table("Per class", ["class", *columns], rows)

    def summary(self) -> FlatRow:
        return dict(self.document["summary"])

    def names(self) -> list[str]:
        return list(self.document["classes"])

    def class_rows(self) -> dict[str, FlatRow]:
        return {name: dict(record) for name, record in self.document["classes"].items()}

    def listed_names(self) -> list[str]:
        return []

    def methods(self) -> list[str]:
        return ["The files were read and checked. Nothing was scored."]


def _truth_line(truth: CheckedTruth) -> str:
    return (
        f"Truth ({truth['format']}): {counted(truth['objects'], 'object')} of {counted(truth['classes'], 'class')} "
        f"in {counted(truth['images'], 'image')}; {truth['empty_images']:,} empty, "
        f"{truth['images_with_size']:,} of known size."
    )


def _predictions_line(side: CheckedPredictions) -> str:
    line = f"Predictions ({side['format']}): {side['predictions']:,} in {counted(side['images'], 'image')}"
    if side["score_range"]:
        lowest, highest = side["score_range"]
        line += f", with scores from {lowest:g} to {highest:g}"
    return line + "."
