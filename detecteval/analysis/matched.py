"""One model's matches, with what goes along from reading to the result."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from detecteval.analysis.plan import Plan
from detecteval.analysis.units import DetectionUnits
from detecteval.data.problems import Notice
from detecteval.detection.matches import Matches
from detecteval.detection.similarity import Overlaps


class Matched(NamedTuple):
    matches: Matches
    overlaps: Overlaps | None  # across classes; only where it was asked for
    notices: Sequence[Notice]
    settings: dict[str, Any]  # how the input was read

    def units(self, plan: Plan) -> DetectionUnits:
        return DetectionUnits(self.matches, plan.unit, plan.localized, self.overlaps)
