"""What `classify` shows: for models of two classes, or for one model of many."""

from collections.abc import Mapping
from typing import cast

from detecteval.analysis.schema import (
    BinaryRecord,
    Calibration,
    Change,
    ClassifyClassesDocument,
    ClassifyDocument,
    ClassifyScoresDocument,
    Message,
    Numbers,
)
from detecteval.data.problems import counted
from detecteval.report.blocks import Block, Table, difference_cells, figure, figures, p_text, percent
from detecteval.report.records import FlatRow, binary_row, calibration_row, change_row, keyed_by_model
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES, one_vs_rest_blocks, record_blocks, with_interval
from detecteval.report.views.error_tables import matrix_table
from detecteval.report.views.facts import Card, ClassMatrix, Estimate, OverlaidModel, Overlay, PrFacts
from detecteval.report.views.methods import of_scores
from detecteval.report.views.page_parts import AUC_MEANING, about_binary, cards_of, table_of_classes
from detecteval.report.views.sentences import VERDICTS, calls_sentence, joined, listed, part_of
from detecteval.report.views.weakest import cut_line, shown_names

_MOST_NAMED = 3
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
        return [*blocks, *self.overview(), self.verdict()] if self._has_several else blocks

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
        test = "by resampling groups" if self.settings["nested"] else "by DeLong's paired test"
        tables = [
            self._side_by_side(level),
            _change_table(f"AUC against {self._baseline}, {test}", self._auc_changes(), level),
            _change_table(f"Average precision against {self._baseline}, paired", self._precision_changes(), level),
        ]
        return [table for table in tables if table.rows]

    def _side_by_side(self, level: str) -> Table:
        rows = []
        for name, record in self._models.items():
            rows.append([name, with_interval(record, "auc"), *figures(record, ["average_precision", "prevalence"])])
        header = ["model", f"AUC ({level})", "average precision", "its chance level"]
        return Table("ROC and PR side by side", header, rows)

    def _auc_changes(self) -> dict[str, Change]:
        return {name: record["versus_baseline"] for name, record in self._models.items() if name != self._baseline}

    def _precision_changes(self) -> dict[str, Change]:
        """A released result has none."""
        changes = {name: self._models[name]["versus_baseline"].get("average_precision") for name in self._auc_changes()}
        return {name: change for name, change in changes.items() if change}

    def scope(self) -> str:
        record = self._models[self._baseline]
        units = counted(record["positives"] + record["negatives"], self.unit or "row")
        return (
            f"{counted(len(self._models), 'model')} on {units}, "
            f"{record['positives']:,} of them with the positive label, {self.settings['positive']}."
        )

    def verdict(self) -> str:
        if self._has_several:
            changes = {"AUC": self._auc_changes(), "average precision": self._precision_changes()}
            sentences = [self._changes_sentence(statistic, own) for statistic, own in changes.items()]
            return joined(*sentences) or "Without positives, the models cannot be compared."
        record = self._models[self._baseline]
        areas = ""
        if record["auc"] is not None:
            areas = (
                f"Its AUC is {figure(record['auc'])}, and its average precision "
                f"{figure(record['average_precision'])} where chance gives {figure(record['prevalence'])}."
            )
        return joined(calls_sentence("model", record) or "The model has no threshold.", areas)

    def _changes_sentence(self, statistic: str, changes: Mapping[str, Change]) -> str:
        clauses = []
        for verdict, words in VERDICTS.items():
            names = [
                f"{name} ({figure(change['difference'], signed=True)})"
                for name, change in changes.items()
                if change["verdict"] == verdict and change["difference"] is not None
            ]
            if names:
                subject = listed(names) if len(names) <= _MOST_NAMED else counted(len(names), "model")
                clauses.append(f"{subject} {'is' if len(names) == 1 else 'are'} {words} {self._baseline}")
        return f"In {statistic}, {'; '.join(clauses)}." if clauses else ""


def _change_table(title: str, changes: Mapping[str, Change], level: str) -> Table:
    rows = [
        [name, *difference_cells(change), p_text(change["p"]), p_text(change["p_adjusted"]), change["verdict"]]
        for name, change in changes.items()
    ]
    return Table(title, ["model", "difference", f"{level} interval", "p", "Holm's p", "verdict"], rows)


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
        merits = self.merits()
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

    def scope(self) -> str:
        rows = sum(map(sum, self.document["confusion"]["counts"]))
        return f"One model on {counted(rows, 'row')}, with scores for {counted(len(self._records), 'class')}."

    def verdict(self) -> str:
        counts = self.document["confusion"]["counts"]
        right = sum(row[label] for label, row in enumerate(counts))
        accuracy = f"The top score names the true class in {part_of(right, sum(map(sum, counts)), 'row')}."
        macro_auc = self.document["summary"]["macro_auc"]
        return joined(accuracy, "" if macro_auc is None else f"The classes' mean AUC is {figure(macro_auc)}.")

    def overview(self) -> list[Block]:
        return self._matrix_blocks(details=False)
