"""What `evaluate` shows. What only the page or an option needs is imported late, to keep a plain run short."""

from typing import TYPE_CHECKING

from detecteval.analysis.document import numbers_of
from detecteval.analysis.froc import CPM, FrocRules
from detecteval.analysis.schema import (
    BinaryRecord,
    Calibration,
    DetectionClass,
    EvaluateDocument,
    Froc,
    Message,
    Numbers,
)
from detecteval.data.problems import counted, examples
from detecteval.detection.closeness import Closeness
from detecteval.report.blocks import Block, Table, figure
from detecteval.report.records import (
    ALL_CLASSES,
    FlatRow,
    detection_row,
    error_row,
    logged_pooled,
    rows_of_slice,
    rows_of_strata,
)
from detecteval.report.views.base import View
from detecteval.report.views.binary_tables import FEW_CLASSES, MOST_IN_FULL, one_vs_rest_blocks
from detecteval.report.views.detection_tables import (
    box_table,
    detection_pr_facts,
    froc_table,
    occurring,
    scope_line,
    summary_paragraph,
    without_objects_line,
)
from detecteval.report.views.facts import Card, ClassMatrix, Estimate, LostAp, PrFacts
from detecteval.report.views.threshold_tables import alarms_table, boxes_table, strata_table
from detecteval.report.views.weakest import Merits, cut_line, shown_names

if TYPE_CHECKING:
    from detecteval.report.views.why import Why

_FEW_OBJECTS = 10
_IOU_OF_AP50 = 0.5


class EvaluateView(View):
    title = "Detector evaluation"
    has_classes = True
    has_scored_units = True
    merit_name = "AP"

    document: EvaluateDocument

    # Text

    def body(self, details: bool) -> list[Block]:
        """The answer comes first, and then the classes."""
        document = self.document
        classes = document["classes"]
        listed = self.listed_names() if details else [name for name in classes if classes[name]["objects"]]
        merits = self.merits()
        names = shown_names({name: merits[name] for name in listed}, details=details)
        unlisted = classes.keys() - set(listed)
        return [
            self.scope(),
            *self._means(),
            *self._pooled_tables(),
            *cut_line(len(names), len(listed), self.merit_name),
            *self._class_tables(names, details),
            *without_objects_line({name: record for name, record in classes.items() if name in unlisted}),
            *self._requested_blocks(details, with_findings=True),
        ]

    def _worded(self, text: str) -> str:
        return Closeness.of(self.settings).worded(text)

    def _means(self) -> list[Block]:
        return [summary_paragraph(self.document)]

    def _pooled_tables(self) -> list[Block]:
        """The record of a class that stands alone says the same, and more."""
        record = self.document.get("at_threshold")
        names = self.listed_names()
        if len(names) == 1:
            record = self.document["classes"][names[0]]["at_threshold"]
        if record is None or record["tp"] is None:
            return []
        return [boxes_table(self._worded("All boxes"), record, self.settings), *self._unjudged_line()]

    def _unjudged_line(self) -> list[str]:
        names = [name for name in self.listed_names() if self.document["classes"][name]["at_threshold"]["tp"] is None]
        if not names:
            return []
        return [
            f"In those numbers, {counted(len(names), 'class')} without a threshold ({examples(names)}) can raise no "
            "false alarm and find no object."
        ]

    def _class_tables(self, names: list[str], details: bool) -> list[Block]:
        document = self.document
        classes = {name: document["classes"][name] for name in names}
        if not classes:
            return []
        blocks: list[Block] = [box_table(document, classes)]
        is_in_full = details or len(classes) <= MOST_IN_FULL
        if is_in_full and len(self.listed_names()) > 1:
            blocks += [table for name in names for table in self.class_blocks(name)]
        elif not is_in_full and "groups" in document["data"]:
            blocks.append(alarms_table(classes, self.settings))
        records = {name: record["one_vs_rest"] for name, record in classes.items()}
        blocks += one_vs_rest_blocks(records, document["one_vs_rest"], self.settings, details=details)
        if is_in_full or FrocRules.of(self.settings).settings():
            blocks += self._froc_tables(names)
        return blocks

    def _froc_tables(self, names: list[str]) -> list[Block]:
        curves = {name: self.document["classes"][name]["froc"] for name in names}
        if len(self.listed_names()) != 1 or not names:
            curves["(all pooled)"] = self.document["froc"]
        return [froc_table(curves, "class", self.settings)]

    def _requested_blocks(self, details: bool, *, with_findings: bool) -> list[Block]:
        """Those of the strata, the error analysis and the slices. The findings are the why, and the slices' gaps."""
        document = self.document
        blocks: list[Block] = []
        for attribute, strata in document.get("strata", {}).items():
            blocks.append(strata_table(attribute, strata, self.settings, details=details))
        if "errors" in document:
            from detecteval.report.views.error_tables import error_blocks

            blocks += [*self.why(None), *self._weakest_lines()] if with_findings else []
            blocks += error_blocks(document["errors"], document["calibration"], Closeness.of(self.settings))
        for attribute, parts in document.get("slices", {}).items():
            from detecteval.report.views.slice_tables import slice_tables

            blocks += slice_tables(attribute, parts, self.settings)
            blocks += self._gap_blocks(attribute) if with_findings else []
        return blocks

    def _weakest_lines(self) -> list[str]:
        return [f"{name} {sentences}" for name, sentences in self.lead().weakest]

    def _gap_blocks(self, attribute: str) -> list[Block]:
        from detecteval.report.views.slice_tables import gap_blocks

        return gap_blocks(attribute, self.document["slices"][attribute], self.settings)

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

    def stratum_rows(self) -> list[FlatRow]:
        return rows_of_strata(self.document.get("strata", {}))

    def pooled_numbers(self) -> FlatRow:
        return logged_pooled(self.document)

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

    def pr_facts(self, name: str) -> PrFacts | None:
        return detection_pr_facts(self.document["classes"][name], self.settings)

    def class_aps(self) -> dict[str, Estimate]:
        estimates = {}
        for name, record in self.document["classes"].items():
            intervals = record.get("ci", {})
            estimates[name] = Estimate(record["AP"], intervals.get("AP"))
        return estimates

    def froc(self, name: str | None) -> Froc | None:
        if name is None:
            return self.document["froc"]
        return self.document["classes"][name]["froc"]

    def box_threshold(self, name: str | None) -> float | None:
        part = self.document if name is None else self.document["classes"][name]
        return part["at_threshold"]["threshold"] if "at_threshold" in part else None

    def lost_ap(self, name: str | None) -> LostAp | None:
        if "errors" not in self.document:
            return None
        overall = self.document["errors"]
        errors = overall if name is None else self.document["classes"][name]["errors"]
        return LostAp(Closeness.of(self.settings).criterion, errors["ap_lost"])

    # The page

    def cards(self) -> list[Card]:
        from detecteval.report.views.page_parts import cards_of, single_overlap_card

        summary = self.document["summary"]
        intervals = self.document.get("ci", {})
        if len(Closeness.of(self.settings).thresholds) <= 1:
            mean_ap = single_overlap_card(Estimate(summary["AP"], intervals.get("AP")))
            return [*cards_of({CPM: summary.get(CPM)}, intervals), mean_ap, *self._box_cards()]
        return [*cards_of(summary, intervals), *self._box_cards()]

    def _box_cards(self) -> list[Card]:
        from detecteval.report.views.page_parts import box_cards

        return box_cards(self.document["at_threshold"], self._worded) if "at_threshold" in self.document else []

    def scope(self) -> str:
        return scope_line(self.document)

    def listed_names(self) -> list[str]:
        return list(occurring(self.document["classes"]))

    def verdict(self) -> str:
        from detecteval.report.views.sentences import boxes_sentence, joined

        record = self.document.get("at_threshold")
        at_threshold = self._worded(boxes_sentence(record, is_scored=self.has_scored_units)) if record else ""
        mean_ap = self.document["summary"]["AP"]
        if mean_ap is None:
            return at_threshold or "Nothing could be scored."
        losses = self._why(None).main_losses()
        return joined(at_threshold, f"The mAP is {figure(mean_ap)}" + (f", and {losses}." if losses else "."))

    def merits(self) -> Merits:
        return {name: (self._merit(record), record["objects"]) for name, record in self.document["classes"].items()}

    def _merit(self, record: DetectionClass) -> float | None:
        return record["AP"]

    def about(self, name: str) -> str:
        from detecteval.report.views.sentences import boxes_sentence, joined

        record = self.document["classes"][name]
        objects = record["objects"]
        if not objects:
            return ""
        why = self._why(name)
        standing = f"has {self.merit_name} {figure(self._merit(record))}"
        if objects < _FEW_OBJECTS:
            standing += f", on only {counted(objects, 'object')}"
        if losses := why.main_losses():
            standing += f", and {losses}"
        at_threshold = self._worded(boxes_sentence(record["at_threshold"], is_scored=self.has_scored_units))
        return joined(f"{standing}.", at_threshold, why.misses_sentence())

    def why(self, name: str | None) -> list[Block]:
        return list(self._why(name).tables(name))

    def _why(self, name: str | None) -> "Why":
        from detecteval.report.views.why import Why

        part = self.document if name is None else self.document["classes"][name]
        numbers = self.document["summary"] if name is None else numbers_of(part)
        ap50 = numbers.get("AP50") if Closeness.of(self.settings).lowest == _IOU_OF_AP50 else None
        return Why(numbers["AP"], ap50, part.get("errors"), part.get("at_threshold"), self.settings)

    def class_table(self) -> Table:
        from detecteval.report.views.page_parts import table_of_classes

        columns = ["objects", "AP"]
        if "AP50" in self.document["summary"]:  # that depends on the protocol
            columns.append("AP50")
        columns += ["threshold", "precision", "recall", "sensitivity", "specificity", "ppv", "auc"]
        return table_of_classes(self, columns)

    def overview(self) -> list[Block]:
        names = self.listed_names()
        few = {name: self.document["classes"][name] for name in names if len(names) <= FEW_CLASSES}
        blocks = [*self._summary_tables(), *self._requested_blocks(details=False, with_findings=False)]
        blocks += [*self._froc_tables(list(few)), *self._pooled_tables()]
        blocks += [alarms_table(few, self.settings)] if len(few) > 1 else []
        # The tables' files are numbered in this order, and keep their names.
        blocks += self.why(None)
        return blocks + [
            block for attribute in self.document.get("slices", ()) for block in self._gap_blocks(attribute)
        ]

    def _summary_tables(self) -> list[Block]:
        summary = self.document["summary"]
        return [Table("Summary", list(summary), [list(map(figure, summary.values()))], labels=0)]

    def class_blocks(self, name: str) -> list[Block]:
        record = self.document["classes"][name]["at_threshold"]
        return (
            [] if record["tp"] is None else [boxes_table(f"{self._worded('Boxes')} of {name}", record, self.settings)]
        )

    def methods(self) -> list[str]:
        from detecteval.report.views.methods import of_detection

        sentences = of_detection(self.settings)
        if self.lost_ap(None):
            stricter = "" if Closeness.of(self.settings).is_distance else "the loss at stricter IoUs, "
            sentences.append(
                "Error kinds follow TIDE (Bolya et al., 2020): each loss is the AP regained by repairing that kind "
                "alone, so those losses do not add up. The tables of where the AP goes split all that it lacks into "
                f"{stricter}the recall never reached, and the precision lost to false {self._worded('boxes')}."
            )
        return sentences
