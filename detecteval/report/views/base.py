"""`View`: all that the terminal, the page, the figures and `Result` may ask of a result.

Each command's view overrides what its result has. The defaults here say "none of that".
"""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

from detecteval.analysis.requirements import Requirement
from detecteval.analysis.schema import (
    BaseDocument,
    BinaryRecord,
    Calibration,
    Froc,
    Message,
    Numbers,
    RequirementOutcome,
)
from detecteval.data.problems import examples
from detecteval.data.spelling import flag_of
from detecteval.report.blocks import Block, Table
from detecteval.report.records import FlatRow, logged_numbers
from detecteval.report.views.facts import Card, ClassMatrix, Estimate, Lead, LostAp, Overlay, PrFacts, Standings
from detecteval.report.views.weakest import Merits, weakest_first

_MOST_WEAKEST = 3
_MOST_FAILING = 12


class View(ABC):
    """A *name* is what the result has one row and one set of curves for: a class, or a column of scores."""

    title: ClassVar[str]
    has_classes: ClassVar[bool] = False  # the names are the classes of one model
    names_are_models: ClassVar[bool] = False
    has_scored_units: ClassVar[bool] = False  # each name has positives and negatives with scores, and a threshold
    has_figures: ClassVar[bool] = True

    document: BaseDocument

    def __init__(self, document: BaseDocument) -> None:
        self.document = document
        self.command = document["command"]  # to name it in a message, never to decide
        self.settings = document["settings"]

    @property
    def unit(self) -> str | None:
        """What the one-vs-rest statistics count."""
        return self.settings.get("unit")

    @property
    def target(self) -> str | None:
        return self.settings.get("target")

    # Text, for the terminal, Markdown and notebooks

    def blocks(self, *, details: bool = False, gates_first: bool = False) -> list[Block]:
        """A terminal shows the end of the output, and a page its start: the gates go where they are seen."""
        blocks = self.body(details)
        blocks += [f"Note: {note['message']}" for note in self.notes()]
        gates = self._gates()
        return gates + blocks if gates_first else blocks + gates

    @abstractmethod
    def body(self, details: bool) -> list[Block]:
        """The command's own paragraphs and tables."""

    def notes(self) -> Sequence[Message]:
        return []

    def requirements(self) -> list[RequirementOutcome]:
        return self.document.get("requirements", [])

    def target_line(self) -> str:
        if not self.target:
            return ""
        from detecteval.report.views.target import target_verdict

        return target_verdict(self.target, self.held_to_target())

    def held_to_target(self) -> dict[str, BinaryRecord]:
        records = self.binary_records()
        return {name: record for name, record in records.items() if record["positives"] or not self.has_classes}

    def _gates(self) -> list[Block]:
        lines = [self.target_line()] if self.target else []
        for outcome in self.requirements():
            verdict = "met" if outcome["met"] else "NOT MET"
            lines.append(f"{verdict}: {outcome['expression']} ({finding(outcome)})")
        return ["\n".join(lines)] if lines else []

    # Numbers, for `Result` and for files

    def summary(self) -> FlatRow:
        return {}

    def names(self) -> list[str]:
        return []

    def class_rows(self) -> dict[str, FlatRow]:
        """One row for each name."""
        return {}

    def binary_records(self) -> dict[str, BinaryRecord]:
        """Each name against the rest."""
        return {}

    def macro_averages(self) -> Numbers:
        return {}

    def error_rows(self) -> dict[str, FlatRow]:
        return {}

    def slice_rows(self) -> list[FlatRow]:
        return []

    def stratum_rows(self) -> list[FlatRow]:
        return []

    def strata_attributes(self) -> list[str]:
        return list(dict.fromkeys(row["attribute"] for row in self.stratum_rows()))

    def pooled_numbers(self) -> FlatRow:
        """Of all boxes at the threshold, for a logger."""
        return {}

    def class_matrix(self) -> ClassMatrix | None:
        return None

    def calibration(self, name: str | None) -> Calibration | None:
        """Without a name, of all classes together."""
        return None

    def thresholds(self) -> dict[str, float | None]:
        if not self.has_scored_units:
            return {}
        return {name: record["threshold"] for name, record in self.binary_records().items()}

    def logged_numbers(self) -> dict[str, float]:
        classes = self.class_rows() if self.has_classes else {}
        return logged_numbers(self.summary() | self.pooled_numbers(), self.macro_averages(), classes)

    def exported_rows(self) -> dict[str, list[FlatRow]]:
        """The tables that the report writes with every digit, by the stem of each file."""
        return {
            "classes": _with_class_column(self.class_rows()),
            "slices": self.slice_rows(),
            "strata": self.stratum_rows(),
            "calibration": self._calibration_rows(),
            "errors": _with_class_column(self.error_rows()),
        }

    def _calibration_rows(self) -> list[FlatRow]:
        rows: list[FlatRow] = []
        for name in self.names():
            calibration = self.calibration(name)
            if calibration:
                rows += [{"class": name, **part} for part in calibration["bins"]]
        return rows

    # Figures

    def pr_facts(self, name: str) -> PrFacts | None:
        return None

    def class_aps(self) -> dict[str, Estimate]:
        return {}

    def froc(self, name: str | None) -> Froc | None:
        """Without a name, of all classes together."""
        return None

    def froc_of_models(self, name: str | None) -> dict[str, Froc]:
        """Where several share the figure: the baseline first, then the best."""
        return {}

    def box_threshold(self, name: str | None) -> float | None:
        """Without a name, the one that all classes share."""
        return None

    def lost_ap(self, name: str | None) -> LostAp | None:
        """Without a name, over all classes."""
        return None

    def overall_overlay(self) -> Overlay | None:
        """Where the names are several models, which share one figure."""
        return None

    def class_overlay(self, name: str) -> Overlay | None:
        """Where a class has one curve for each model."""
        return None

    def standings(self) -> Standings | None:
        return None

    # The page

    def cards(self) -> list[Card]:
        return []

    def scope(self) -> str:
        """A sentence on what was evaluated."""
        return ""

    def verdict(self) -> str:
        """One or two sentences on what came out."""
        return ""

    def listed_names(self) -> list[str]:
        """The names that have anything to show."""
        return self.names()

    def merits(self) -> Merits:
        """For each name, a number that is lower the more it needs attention, and the cases behind it."""
        return {name: (record["auc"], record["positives"]) for name, record in self.binary_records().items()}

    def weakest_first(self) -> list[str]:
        """The listed names. Those of few cases do not lead, and those of undefined merit come last."""
        merits = self.merits()
        return weakest_first({name: merits[name] for name in self.listed_names()})

    def about(self, name: str) -> str:
        """A few sentences, of which the first starts with the name, left out here."""
        return ""

    def why(self, name: str | None) -> list[Block]:
        """The tables of where a class's AP goes and why its objects are missed. Without a name, of all classes."""
        return []

    def lead(self) -> Lead:
        names = self.weakest_first() if self.has_classes else []
        described = ((name, about) for name in names if (about := self.about(name)))
        first = list(itertools.islice(described, 2 * _MOST_WEAKEST))
        return Lead(self.scope(), "Weakest classes", first[: len(first) // 2])  # never more than the weaker half

    def models_by_interest(self) -> list[str]:
        """Those that are held against a baseline."""
        return []

    def class_table(self) -> Table | None:
        """One row for each listed name."""
        return None

    def overview(self) -> list[Block]:
        """The tables that span the classes."""
        return self.blocks()

    def class_blocks(self, name: str) -> list[Block]:
        """What a class's section shows beside its statistics."""
        return []

    def methods(self) -> list[str]:
        """Sentences on how the numbers were computed."""
        return []


def finding(outcome: RequirementOutcome) -> str:
    """The value that a requirement met or missed, and where it failed."""
    if "untested" in outcome:
        return _finding_of_gate(outcome)
    value = outcome["value"]
    text = "found undefined" if value is None else f"found {value:.6g}"
    if failing := outcome.get("failing"):
        names = list(map(Requirement.parse(outcome["expression"]).starred, failing))
        text += f", failing at {examples(names, most=_MOST_FAILING)}"
    return text


def _finding_of_gate(outcome: RequirementOutcome) -> str:
    if outcome["expression"] == flag_of("margin"):
        when_met, when_not = "all are shown to be within it", "not shown to be within it"
    else:
        when_met, when_not = "none is shown to be worse", "shown to be worse"
    text = when_met if outcome["met"] else f"{when_not}: {examples(outcome['failing'], most=_MOST_FAILING)}"
    if untested := outcome["untested"]:
        text += f"; {len(untested):,} could not be judged: {examples(untested, most=_MOST_FAILING)}"
    return text


def _with_class_column(rows: dict[str, FlatRow]) -> list[FlatRow]:
    return [{"class": name, **row} for name, row in rows.items()]
