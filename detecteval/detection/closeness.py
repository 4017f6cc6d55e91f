"""How results speak of the closeness of a prediction to an object: as an overlap, or as a distance."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from detecteval.detection.protocols import PROTOCOLS
from detecteval.geometry.base import Geometry
from detecteval.geometry.registry import geometry_named


class Closeness(NamedTuple):
    geometry: Geometry
    name: str
    thresholds: tuple[float, ...]  # rising; none for a distance
    within: float | str | None

    @classmethod
    def of(cls, settings: Mapping[str, Any]) -> "Closeness":
        """From the settings of a protocol, or of a result."""
        geometry = geometry_named(settings["iou_type"])
        name = geometry.similarity_name
        if PROTOCOLS[settings["protocol"]].compares_gaussians(geometry):
            name = f"probabilistic {name}"
        return cls(geometry, name, tuple(settings["iou"] or ()), settings.get("within"))

    @property
    def is_distance(self) -> bool:
        return self.within is not None

    @property
    def lowest(self) -> float | None:
        return self.thresholds[0] if self.thresholds else None

    @property
    def unit(self) -> str:
        """To follow a number from `shown`."""
        return " radii" if isinstance(self.within, str) else ""

    @property
    def criterion(self) -> str:
        """What a hit needs at the least, to follow "at"."""
        if self.within is None:
            return f"{self.name} {self.thresholds[0]:g}"
        if isinstance(self.within, str):
            return f"a {self.name} under the object's radius"
        return f"{self.name} {self.within:g} or less"

    @property
    def grid(self) -> str:
        """Likewise, with all thresholds."""
        return f"{self.criterion} to {self.thresholds[-1]:g}" if len(self.thresholds) > 1 else self.criterion

    def worded(self, text: str) -> str:
        """Our own words about boxes, as they suit points. `text` must hold no name of the user's."""
        if not self.is_distance:
            return text
        text = text.replace("boxed too loosely", "marked too far off").replace("loose", "misplaced")
        for word, own in (("boxes", self.geometry.plural), ("box", self.geometry.noun)):
            text = text.replace(word, own).replace(word.capitalize(), own.capitalize())
        return text

    def shown(self, similarity: Any) -> Any:
        """A number or an array as people read it. A distance is in radii where each object has its own."""
        if self.within is None:
            return similarity
        reach = 1.0 if isinstance(self.within, str) else self.within
        return self.geometry.in_reaches(similarity) * reach
