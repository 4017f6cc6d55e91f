"""What reading and matching one set of predictions needs."""

from collections.abc import Callable
from typing import NamedTuple

from detecteval.analysis.matched import Matched
from detecteval.detection.protocols import Protocol
from detecteval.formats.join.link import Joined
from detecteval.formats.loader import Loader


class Job(NamedTuple):
    loader: Loader
    protocol: Protocol
    wants_overlaps: bool  # across classes; they must be computed before the boxes are dropped
    threads: int | None
    watch: Callable[[Joined], None] | None = None  # sees all that is matched here: the whole, or each part of it
    keeps_boxes: bool = False  # even those of shards, and those matched on workers

    def match(self, joined: Joined) -> Matched:
        if self.watch:
            self.watch(joined)
        matched = Matched.of(joined.truth, joined.predictions, self.protocol)
        return matched._replace(warnings=joined.warnings, settings=joined.settings)

    def to_return(self, matched: Matched) -> Matched:
        """What is kept of a shard, or sent back by a worker."""
        return matched if self.keeps_boxes else matched.without_boxes(keep_overlaps=self.wants_overlaps)

    def portable(self) -> "Job":
        return self._replace(loader=self.loader.portable())
