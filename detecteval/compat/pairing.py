"""Assignment from given IoUs, and whether an id of 0 would make pycocotools assign otherwise."""

import dataclasses
import sys
import warnings
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Bytes, Flags, Floats, Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.data.problems import InputWarning
from detecteval.detection.assignment import Assignment
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps, find_overlaps
from detecteval.kernels import loops


class Pairing(NamedTuple):
    """Within one size range."""

    overlaps: Overlaps
    excused: Flags  # per row: unmatched, it is ignored
    ignored: Flags  # per object
    crowd: Flags

    def assigned(self, thresholds: Floats) -> Assignment:
        """`thresholds` rise."""
        excused: Bytes = self.excused.view(np.uint8)
        ignored: Bytes = self.ignored.view(np.uint8)
        return Assignment(*loops.assign(*self.overlaps, excused, ignored, self.crowd, thresholds, 1, True))

    def depends_on_id_zero(self, zero_objects: Flags, zero_rows: Flags, thresholds: Floats) -> bool:
        """pycocotools notes a match by the partner's id, so with id 0 it overlooks the match."""
        overlaps = self.overlaps
        if zero_objects[overlaps.object].any() and self._finds(zero_objects & ~self.ignored, thresholds):
            return True
        if not zero_rows[overlaps.row].any():
            return False
        # There, such a result leaves its object free for the next one.
        actual = self.assigned(thresholds)
        without = self._replace(overlaps=overlaps.where(~zero_rows[overlaps.row])).assigned(thresholds)
        return not np.array_equal(actual.outcome[:, ~zero_rows[actual.paired]], without.outcome)

    def _finds(self, wanted: Flags, thresholds: Floats) -> bool:
        partners = (self.assigned(np.array([threshold])).partner for threshold in thresholds)
        return any(wanted[_taken(partner)].any() for partner in partners)


def _taken(partner: Indices) -> Indices:
    return partner[partner >= 0]


def outside(area: Floats, low: float, high: float) -> Flags:
    return (area < low) | (area > high)


def scene_depends_on_id_zero(truth: Truth, predictions: Predictions, zero_results: Flags, protocol: Protocol) -> bool:
    """Only the images with such an id are matched for this."""
    zero_objects = np.zeros(truth.label.size, bool) if truth.ids is None else truth.ids == 0
    if not zero_objects.any() and not zero_results.any():
        return False
    is_concerned = np.zeros(len(truth.images), bool)
    is_concerned[truth.image[zero_objects]] = True
    is_concerned[predictions.image[zero_results]] = True
    given = np.flatnonzero(is_concerned[predictions.image])
    columns = predictions.image[given], predictions.label[given], predictions.score[given]
    ranking = Ranking.of(*columns, images=len(truth.images), classes=len(truth.classes))
    ranking = dataclasses.replace(ranking, source=given[ranking.source].astype(np.int32))
    ranking = ranking.keep(ranking.rank < max(protocol.max_dets))
    thresholds = np.array(protocol.thresholds)
    overlaps = find_overlaps(truth, predictions, ranking, protocol, least=thresholds[0])
    assert predictions.area is not None
    for size in protocol.sizes:
        excused = outside(predictions.area[ranking.source], size.low, size.high)
        ignored = truth.crowd | truth.difficult | outside(truth.area, size.low, size.high)
        pairing = Pairing(overlaps, excused, ignored, truth.crowd)
        if pairing.depends_on_id_zero(zero_objects, zero_results[ranking.source], thresholds):
            return True
    return False


def warn_of_id_zero() -> None:
    warning = warning_codes.ANNOTATION_ID_ZERO.saying(
        'A matched annotation has id 0, which pycocotools takes for "unmatched", so its numbers differ from these. '
        "Number the annotations from 1, and both agree."
    )
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(f"{warning.code}: {warning.message}", InputWarning, stacklevel=level)
