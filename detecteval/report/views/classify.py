"""What `classify` shows: for models of two classes, or for one model of many."""

from typing import cast

from detecteval.analysis.schema import (
    BinaryRecord,
    Calibration,
    ClassifyClassesDocument,
    ClassifyDocument,
    ClassifyScoresDocument,
    Message,
    Numbers,
)
from detecteval.report.blocks import Block, Table, difference_cells, figures, p_text, percent
from detecteval.report.records import FlatRow, binary_row, calibration_row, change_row, keyed_by_model
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES, one_vs_rest_blocks, record_blocks, with_interval
from detecteval.report.views.error_tables import matrix_table
from detecteval.report.views.facts import Card, ClassMatrix, Estimate, OverlaidModel, Overlay, PrFacts
from detecteval.report.views.methods import of_scores
from detecteval.report.views.page_parts import AUC_MEANING, about_binary, cards_of, table_of_classes
from detecteval.report.views.weakest import cut_line, shown_names

_TABLE_COLUMNS = ("positives", "threshold", "sensitivity", "specificity", "ppv", "auc", "average_precision")


def classify_view(document: ClassifyDocument) -> View:
    """The two kinds share their command, so this is the one place where a key tells which a document is."""
    if "scores" in document:
        return ScoresView(cast(ClassifyScoresDocument, document))
    return ClassesView(document)


class _ClassifyView(View):
    title = "Classifier evaluation"
    has_scored_units = True

    document: ClassifyDocument

    def notes(self) -> list[Message]:
        return self.document["notes"]

    def names(self) -> list[str]:
        return list(self.binary_records())

    def pr_facts(self, name: str) -> PrFacts:
        return _pr_facts(self.binary_records()[name], "PR curve")

    def about(self, name: str) -> str:
        return about_binary(self.binary_records()[name])

    def class_table(self) -> Table:
        return table_of_classes(self, _TABLE_COLUMNS)

    def methods(self) -> list[str]:
        return of_scores(self.settings)


def _pr_facts(record: BinaryRecord, subject: str) -> PrFacts:
    ap = record["average_precision"]
    return PrFacts(subject, record["positives"], ap, chance=record["prevalence"], is_interpolated=False)


class ScoresView(_ClassifyView):
    """Two classes. The names are the columns of scores, and the first is the baseline."""

    names_are_models = True

    document: ClassifyScoresDocument

    def __init__(self, document: ClassifyScoresDocument) -> None:
        super().__init__(document)
        self._models = document["scores"]
        self._baseline = next(iter(self._models))
        self._has_several = len(self._models) > 1

    def body(self, details: bool) -> list[Block]:
        blocks: list[Block] = [f"Positive label: {self.settings['positive']}"]
        for name, record in self._models.items():
            blocks += record_blocks(record, name, self.settings)
        return blocks + self.overview()

    def summary(self) -> FlatRow:
        if self._has_several:
            return keyed_by_model(self._models)
        return dict(self.document["summary"])

    def class_rows(self) -> dict[str, FlatRow]:
        rows = {}
        for name, record in self._models.items():
            change = change_row(record.get("versus_baseline"))
            rows[name] = binary_row(record) | calibration_row(self.calibration(name)) | change
        return rows

    def binary_records(self) -> dict[str, BinaryRecord]:
        return self._models

    def calibration(self, name: str | None) -> Calibration | None:
        return None if name is None else self._models[name].get("calibration")

    def overall_overlay(self) -> Overlay | None:
        if not self._has_several:
            return None
        models = {}
        for name, record in self._models.items():
            models[name] = OverlaidModel(_pr_facts(record, "PR curves"), record, merit=record["auc"])
        return Overlay(None, self._baseline, models)

    def cards(self) -> list[Card]:
        if not self._has_several:
            record = self._models[self._baseline]
            return cards_of(record, record["ci"])
        cards = []
        for name, record in self._models.items():
            auc = Estimate(record["auc"], record["ci"]["auc"])
            cards.append(Card(f"AUC: {name}", auc, AUC_MEANING))
        return cards

    def overview(self) -> list[Block]:
        if not self._has_several:
            return []
        level = percent(self.settings["ci_level"])
        return [self._side_by_side(level), self._against_baseline(level)]

    def _side_by_side(self, level: str) -> Table:
        rows = []
        for name, record in self._models.items():
            rows.append([name, with_interval(record, "auc"), *figures(record, ["average_precision", "prevalence"])])
        header = ["model", f"AUC ({level})", "average precision", "its chance level"]
        return Table("ROC and PR side by side", header, rows)

    def _against_baseline(self, level: str) -> Table:
        rows = []
        for name, record in self._models.items():
            if name != self._baseline:
                change = record["versus_baseline"]
                p_values = [p_text(change["p"]), p_text(change["p_adjusted"])]
                rows.append([name, *difference_cells(change), *p_values, change["verdict"]])
        test = "by resampling groups" if self.settings["nested"] else "by DeLong's paired test"
        header = ["model", "difference", f"{level} interval", "p", "Holm's p", "verdict"]
        return Table(f"AUC against {self._baseline}, {test}", header, rows)


class ClassesView(_ClassifyView):
    """One model, with a score for each class."""

    has_classes = True

    document: ClassifyClassesDocument

    def __init__(self, document: ClassifyClassesDocument) -> None:
        super().__init__(document)
        self._records = {name: record["one_vs_rest"] for name, record in document["classes"].items()}

    def body(self, details: bool) -> list[Block]:
        document = self.document
        summary = document["summary"]
        accuracy, macro_auc = (
            with_interval({**summary, "ci": document["ci"]}, key) for key in ("accuracy", "macro_auc")
        )
        merits = {name: (record["auc"], record["positives"]) for name, record in self._records.items()}
        shown = {name: self._records[name] for name in shown_names(merits, details=details)}
        return [
            f"Accuracy {accuracy}. Macro AUC {macro_auc}.",
            *self._matrix_blocks(details),
            *cut_line(len(shown), len(merits), "AUC"),
            *one_vs_rest_blocks(shown, document["one_vs_rest"], self.settings, details=details),
        ]

    def _matrix_blocks(self, details: bool) -> list[Block]:
        if len(self._records) > FEW_CLASSES and not details:
            return []
        return [matrix_table(self.document["confusion"], "Rows by true class (down) and top score (across)")]

    def summary(self) -> FlatRow:
        return dict(self.document["summary"])

    def class_rows(self) -> dict[str, FlatRow]:
        rows = {}
        for name, record in self._records.items():
            rows[name] = binary_row(record) | calibration_row(self.calibration(name))
        return rows

    def binary_records(self) -> dict[str, BinaryRecord]:
        return self._records

    def macro_averages(self) -> Numbers:
        return self.document["one_vs_rest"]["macro"]

    def class_matrix(self) -> ClassMatrix:
        confusion = self.document["confusion"]
        return ClassMatrix(confusion["labels"], confusion["counts"], has_background=False)

    def calibration(self, name: str | None) -> Calibration | None:
        return None if name is None else self.document["classes"][name].get("calibration")

    def class_aps(self) -> dict[str, Estimate]:
        return {name: Estimate(record["average_precision"]) for name, record in self._records.items()}

    def cards(self) -> list[Card]:
        return cards_of(self.document["summary"], self.document["ci"])

    def overview(self) -> list[Block]:
        return self._matrix_blocks(details=False)
