"""What `evaluate` shows. What only the page or an option needs is imported late, to keep a plain run short."""

from detecteval.analysis.schema import BinaryRecord, Calibration, EvaluateDocument, Froc, Message, Numbers
from detecteval.data.problems import counted, examples
from detecteval.report.blocks import Block, Table, figure, score_text
from detecteval.report.records import ALL_CLASSES, FlatRow, detection_row, error_row, rows_of_slice
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES, MOST_IN_FULL, one_vs_rest_blocks
from detecteval.report.views.detection_tables import (
    box_table,
    detection_pr_facts,
    froc_table,
    occurring,
    scope_line,
    summary_paragraph,
)
from detecteval.report.views.facts import Card, ClassMatrix, Estimate, LostAp, PrFacts

_FEW_OBJECTS = 10
_LEAST_LOSS_WORTH_NAMING = 0.005


class EvaluateView(View):
    title = "Detector evaluation"
    has_classes = True
    has_scored_units = True

    document: EvaluateDocument

    # Text

    def body(self, details: bool) -> list[Block]:
        document = self.document
        classes = occurring(document["classes"])
        records = {name: record["one_vs_rest"] for name, record in classes.items()}
        blocks: list[Block] = [self.scope(), box_table(document, classes)]
        blocks += one_vs_rest_blocks(records, document["one_vs_rest"], self.settings, details=details)
        if details or len(classes) <= MOST_IN_FULL:
            blocks.append(froc_table(document["froc"], classes))
        idle = [name for name in self.names() if name not in classes]
        if idle:
            blocks.append(f"Not shown, without objects or predictions: {examples(idle)}.")
        return [*blocks, *self._requested_blocks(), summary_paragraph(document)]

    def _requested_blocks(self) -> list[Block]:
        """Those of the error analysis and of the slices."""
        document = self.document
        if "errors" not in document and "slices" not in document:
            return []
        from detecteval.report.views.error_tables import error_blocks, slice_table

        blocks: list[Block] = []
        if "errors" in document:
            blocks += error_blocks(document["errors"], document["calibration"])
        for attribute, parts in document.get("slices", {}).items():
            blocks.append(slice_table(attribute, parts))
        return blocks

    def notes(self) -> list[Message]:
        return self.document["notes"]

    # Numbers

    def summary(self) -> FlatRow:
        return dict(self.document["summary"])

    def names(self) -> list[str]:
        return list(self.document["classes"])

    def class_rows(self) -> dict[str, FlatRow]:
        return {name: detection_row(record) for name, record in self.document["classes"].items()}

    def binary_records(self) -> dict[str, BinaryRecord]:
        return {name: record["one_vs_rest"] for name, record in self.document["classes"].items()}

    def macro_averages(self) -> Numbers:
        return self.document["one_vs_rest"]["macro"]

    def error_rows(self) -> dict[str, FlatRow]:
        if "errors" not in self.document:
            return {}
        rows = {name: error_row(record["errors"]) for name, record in self.document["classes"].items()}
        rows[ALL_CLASSES] = error_row(self.document["errors"])
        return rows

    def slice_rows(self) -> list[FlatRow]:
        rows = []
        for attribute, parts in self.document.get("slices", {}).items():
            for value, part in parts.items():
                for name, row in rows_of_slice(part).items():
                    rows.append({"attribute": attribute, "value": value, "class": name, **row})
        return rows

    def class_matrix(self) -> ClassMatrix | None:
        if "errors" not in self.document:
            return None
        confusion = self.document["errors"]["confusion"]
        return ClassMatrix(confusion["labels"], confusion["counts"], has_background=True)

    def calibration(self, name: str | None) -> Calibration | None:
        if name is None:
            return self.document.get("calibration")
        return self.document["classes"][name].get("calibration")

    # Figures

    def pr_facts(self, name: str) -> PrFacts:
        return detection_pr_facts(self.document["classes"][name], self.settings)

    def class_aps(self) -> dict[str, Estimate]:
        estimates = {}
        for name, record in self.document["classes"].items():
            intervals = record.get("ci", {})
            estimates[name] = Estimate(record["AP"], intervals.get("AP"))
        return estimates

    def froc(self, name: str | None) -> Froc:
        if name is None:
            return self.document["froc"]
        return self.document["classes"][name]["froc"]

    def lost_ap(self, name: str | None) -> LostAp | None:
        if "errors" not in self.document:
            return None
        overall = self.document["errors"]
        errors = overall if name is None else self.document["classes"][name]["errors"]
        return LostAp(overall["iou"], errors["ap_lost"])

    # The page

    def cards(self) -> list[Card]:
        from detecteval.report.views.page_parts import cards_of, single_overlap_card

        summary = self.document["summary"]
        intervals = self.document.get("ci", {})
        if len(self.settings["iou"]) == 1:
            return [single_overlap_card(Estimate(summary["AP"], intervals.get("AP")))]
        return cards_of(summary, intervals)

    def scope(self) -> str:
        return scope_line(self.document)

    def listed_names(self) -> list[str]:
        return list(occurring(self.document["classes"]))

    def merits(self) -> Numbers:
        return {name: record["AP"] for name, record in self.document["classes"].items()}

    def about(self, name: str) -> str:
        record = self.document["classes"][name]
        if not record["objects"]:
            return ""
        sentences = [f"has AP {figure(record['AP'])}.", self._at_threshold(name), self._costliest_error(name)]
        if record["objects"] < _FEW_OBJECTS:
            sentences.append("So few objects say little.")
        return " ".join(filter(None, sentences))

    def _at_threshold(self, name: str) -> str:
        record = self.document["classes"][name]
        boxes = record["at_threshold"]
        if boxes["fp"] is None:  # the class has no threshold
            return ""
        return (
            f"At confidence {score_text(boxes['threshold'])}, the detector finds {boxes['tp']:,} of its "
            f"{counted(record['objects'], 'object')} and raises {counted(boxes['fp'], 'false alarm')}."
        )

    def _costliest_error(self, name: str) -> str:
        from detecteval.report.views.error_tables import CAUSES

        lost = self.lost_ap(name)
        if lost is None:
            return ""
        losses = {kind: loss or 0 for kind, loss in lost.by_kind.items()}
        costliest = max(losses, key=lambda kind: losses[kind])
        if losses[costliest] <= _LEAST_LOSS_WORTH_NAMING:
            return ""
        return f"Its costliest error: {CAUSES[costliest]}."

    def class_table(self) -> Table:
        from detecteval.report.views.page_parts import table_of_classes

        columns = ["objects", "AP"]
        if "AP50" in self.document["summary"]:  # that depends on the protocol
            columns.append("AP50")
        columns += ["threshold", "precision", "recall", "sensitivity", "specificity", "ppv", "auc"]
        return table_of_classes(self, columns)

    def overview(self) -> list[Block]:
        summary = self.document["summary"]
        cells = [figure(value) for value in summary.values()]
        classes = occurring(self.document["classes"])
        with_own_froc = classes if len(classes) <= FEW_CLASSES else {}
        return [
            Table("Summary", list(summary), [cells], labels=0),
            *self._requested_blocks(),
            froc_table(self.document["froc"], with_own_froc),
        ]

    def methods(self) -> list[str]:
        from detecteval.report.views.methods import of_detection

        sentences = of_detection(self.settings)
        if "errors" in self.document:
            sentences.append(
                "Error kinds follow TIDE (Bolya et al., 2020): each loss is the AP regained by repairing that kind "
                "alone, so losses do not add up."
            )
        return sentences
