"""The suspected labels that the page offers for review."""

from typing import NamedTuple

from detecteval.analysis.curves import Curves
from detecteval.analysis.evidence import Evidence
from detecteval.data.arrays import Array
from detecteval.report.page.scene import Part, Scene


class Review(NamedTuple):
    images: Array
    rows: Array

    def columns(self, scene: Scene) -> Part:
        return {}


def review_of(curves: Curves, evidence: Evidence) -> Review | None:
    return None
