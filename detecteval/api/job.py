"""What reading and matching one set of predictions needs."""

from typing import NamedTuple

from detecteval.analysis.matched import Matched
from detecteval.detection.matching import match
from detecteval.detection.protocols import Protocol
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader


class Job(NamedTuple):
    loader: Loader
    protocol: Protocol
    wants_overlaps: bool  # across classes; they must be computed before the boxes are dropped
    threads: int | None

    def match(self, joined: Joined) -> Matched:
        scene = joined.truth, joined.predictions
        return Matched(match(*scene, self.protocol), joined.warnings, joined.settings, scene)

    def portable(self) -> "Job":
        return self._replace(loader=self.loader.portable())
