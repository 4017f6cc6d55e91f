"""What a view hands to the figures and the page. None of it says which command it came from."""

from typing import NamedTuple

from detecteval.analysis.schema import BinaryRecord, Change, Interval, Numbers


class Estimate(NamedTuple):
    value: float | None
    interval: Interval | None = None


class Card(NamedTuple):
    """One of the numbers that open the page."""

    name: str
    estimate: Estimate
    meaning: str


class Lead(NamedTuple):
    """A sentence on what was evaluated, and the classes to look at first, each with what follows its name."""

    scope: str
    heading: str
    weakest: list[tuple[str, str]]


class ClassMatrix(NamedTuple):
    """Rows are the truth. The background, where there is one, is the last row and column."""

    labels: list[str]
    counts: list[list[int]]
    has_background: bool


class LostAp(NamedTuple):
    criterion: str  # such as "IoU 0.5"
    by_kind: Numbers


class PrFacts(NamedTuple):
    """What a precision/recall figure says beside its curve."""

    subject: str
    positives: int
    ap: float | None
    ap_name: str = "AP"
    chance: float | None = None  # known only where negatives are counted; such a curve has no envelope
    is_interpolated: bool = True  # whether AP is the area under the envelope, and not under precision itself


class OverlaidModel(NamedTuple):
    pr: PrFacts
    binary: BinaryRecord
    merit: float | None  # of too many models, those with the most are drawn


class Overlay(NamedTuple):
    """Several models on the same axes: their curves for the class `name`, or their only curves."""

    name: str | None
    baseline: str
    models: dict[str, OverlaidModel]

    def leading(self, most: int) -> list[str]:
        """In their own order. Of too many, the baseline and the best."""
        others = [model for model in self.models if model != self.baseline]
        best_first = sorted(others, key=lambda model: -(self.models[model].merit or 0))
        kept = [self.baseline, *best_first][:most]
        return [model for model in self.models if model in kept]


class ClassChange(NamedTuple):
    """How one class of one model differs from the baseline's."""

    model: str
    name: str
    difference: float
    change: Change


class Standings(NamedTuple):
    """The outcome of a comparison. `changes` has the largest first."""

    metric: str
    baseline: str
    best: str
    models: dict[str, Estimate]
    changes: list[ClassChange]
