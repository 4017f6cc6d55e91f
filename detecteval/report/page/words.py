"""What the page calls predictions, their closeness to objects and their errors: `words` in `script/types.d.ts`."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from detecteval.analysis.errors import KINDS, MISSED
from detecteval.data.problems import plural_of
from detecteval.detection.closeness import Closeness
from detecteval.geometry.base import Geometry
from detecteval.report.views.error_tables import CAUSES

_CAUSES_BY_DISTANCE = {
    "localization": "right class, too far",
    "both": "wrong class and too far",
    "duplicate": "second {noun} on one object",
    "background": "{noun} on nothing",
}


class Words(NamedTuple):
    noun: str = Geometry.noun
    closeness: str = ""
    is_distance: bool = False
    in_radii: bool = False

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Words":
        if not settings.get("iou_type"):
            return cls()
        closeness = Closeness.of(settings)
        return cls(closeness.geometry.noun, closeness.name, closeness.is_distance, bool(closeness.unit))

    @property
    def plural(self) -> str:
        return plural_of(self.noun)

    def causes(self) -> list[tuple[str, str]]:
        """Of false alarms."""
        causes = CAUSES | _CAUSES_BY_DISTANCE if self.is_distance else CAUSES
        return [(kind, causes[kind].format(noun=self.noun)) for kind in KINDS[:MISSED]]

    def packed(self) -> dict[str, str | bool]:
        return {
            "singular": self.noun,
            "plural": self.plural,
            "closeness": self.closeness,
            "inRadii": self.in_radii,
            "tooLoose": "marked too far off" if self.is_distance else "boxed too loosely",
        }
