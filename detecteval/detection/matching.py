"""The one matching engine."""

import numpy as np

from detecteval import kernels
from detecteval.data.arrays import Bytes, Floats
from detecteval.data.columns import Predictions, Truth
from detecteval.data.progress import announce
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import find_overlaps


def match(truth: Truth, predictions: Predictions, protocol: Protocol) -> Matches:
    announce(f"Matching {predictions.score.size:,} predictions")
    ranking = Ranking.of(
        predictions.image, predictions.label, predictions.score, images=len(truth.images), classes=len(truth.classes)
    )
    spare = None
    if protocol.cap is not None and ranking.rank.max(initial=0) >= protocol.cap:
        judged = ranking.rank < protocol.cap
        spare, ranking = ranking.keep(~judged), ranking.keep(judged)

    never_counts = truth.crowd | (truth.difficult & protocol.ignores_difficult)
    ignored = _outside(truth.area, protocol, truth.in_pixels) | never_counts * np.uint8(255)
    excused = _outside(predictions.box[:, 2] * predictions.box[:, 3], protocol, truth.in_pixels)[ranking.source]
    overlaps = find_overlaps(truth, predictions, ranking, protocol, least=protocol.thresholds[0])
    paired, outcome, partner = kernels.assign(
        *overlaps,
        excused,
        ignored,
        never_counts,
        np.array(protocol.thresholds),
        len(protocol.sizes),
        protocol.second_choice,
        False,
    )
    lost_to_cap = np.zeros(truth.label.size, bool)
    if spare is not None:
        missed = ignored & 1 == 0
        missed[partner[partner >= 0]] = False
        lost_to_cap[
            find_overlaps(truth, predictions, spare, protocol, least=protocol.thresholds[0], among=missed).object
        ] = True
    return Matches(
        protocol=protocol,
        images=truth.images,
        classes=truth.classes,
        in_pixels=truth.in_pixels,
        ranking=ranking,
        excused=excused,
        paired=paired,
        outcome=outcome,
        partner=partner,
        object_image=truth.image,
        object_label=truth.label,
        object_ignored=ignored,
        lost_to_cap=lost_to_cap,
        spare_image=ranking.image[:0] if spare is None else spare.image,
        spare_label=ranking.image[:0] if spare is None else spare.label,
    )


def _outside(area: Floats, protocol: Protocol, in_pixels: bool) -> Bytes:
    """Bit a is set where the area lies outside size range a. Without pixels, only the first range means anything."""
    bits = np.zeros(area.size, np.uint8)
    for index, size in enumerate(protocol.sizes):
        outside = (area < size.low) | (area > size.high) if in_pixels or index == 0 else np.ones(area.size, bool)
        bits |= outside.view(np.uint8) * np.uint8(1 << index)
    return bits
