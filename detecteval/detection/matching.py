"""The one matching engine."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats
from detecteval.data.columns import Predictions, Truth
from detecteval.data.progress import announce
from detecteval.detection import federated
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import find_overlaps
from detecteval.kernels import loops
from detecteval.kernels.pieces import in_pieces, look_up

_EVERY_SIZE = np.uint8(255)


def match(truth: Truth, predictions: Predictions, protocol: Protocol) -> Matches:
    announce(f"Matching {predictions.score.size:,} predictions")
    everything = Ranking.of(
        predictions.image, predictions.label, predictions.score, images=len(truth.images), classes=len(truth.classes)
    )
    present, reusable, ignored = _object_roles(truth, protocol)

    def area(rows: slice) -> Floats:
        return (
            predictions.box[rows, 2] * predictions.box[rows, 3] if predictions.area is None else predictions.area[rows]
        )

    within_cap = judged = everything.rank < (protocol.cap or len(everything))
    if protocol.federated:
        within_cap = federated.within_image_cap(truth, predictions, protocol.cap or len(everything))[everything.source]
        judged = (
            within_cap & federated.checked_rows(truth, everything, present) & (area(slice(None)) > 0)[everything.source]
        )
    ranking = everything if judged.all() else everything.keep(judged)
    outside = in_pieces(lambda rows: _outside(area(rows), protocol, truth.in_pixels), len(everything))
    excused = look_up(np.concatenate(outside), ranking.source)
    if protocol.federated:
        excused[federated.partly_labelled_rows(truth, ranking)] = _EVERY_SIZE

    least, sizes = protocol.thresholds[0], len(protocol.sizes)
    overlaps = find_overlaps(truth, predictions, ranking, protocol, least=least, among=present)
    paired, outcome, partner = loops.assign(
        *overlaps,
        excused,
        ignored,
        reusable,
        np.array(protocol.thresholds),
        sizes,
        protocol.second_choice,
    )
    lost_to_cap, spare = np.zeros(truth.label.size, bool), everything.keep(~judged)
    if not within_cap.all():
        missed = ignored & 1 == 0
        missed[partner[partner >= 0]] = False
        beyond = everything.keep(~within_cap) if protocol.federated else spare
        lost_to_cap[find_overlaps(truth, predictions, beyond, protocol, least=least, among=missed).object] = True
    return Matches(
        protocol=protocol,
        images=truth.images,
        classes=truth.classes,
        frequencies=truth.frequencies,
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
        spare_image=spare.image,
        spare_label=spare.label,
    )


def _object_roles(truth: Truth, protocol: Protocol) -> tuple[Flags, Flags, Bytes]:
    """Which objects can be matched at all, which more than once, and in which size ranges they do not count."""
    present = ~(truth.crowd & (protocol.crowds == "absent"))
    if protocol.federated:
        present &= truth.area > 0
    difficult = truth.difficult & protocol.ignores_difficult
    crowd = truth.crowd & (protocol.crowds != "ordinary")
    never_counts = crowd | difficult | ~present
    if protocol.geometry == "keypoints" and isinstance(truth.shapes, np.ndarray):
        never_counts |= ~(truth.shapes[..., 2] > 0).any(axis=1)
    reusable = crowd | (difficult & (not protocol.second_choice))
    return present, reusable, _outside(truth.area, protocol, truth.in_pixels) | never_counts * _EVERY_SIZE


def _outside(area: Floats, protocol: Protocol, in_pixels: bool) -> Bytes:
    """Bit a is set where the area lies outside size range a. Without pixels, only the first range means anything."""
    bits = np.zeros(area.size, np.uint8)
    for index, size in enumerate(protocol.sizes):
        outside = (area < size.low) | (area > size.high) if in_pixels or index == 0 else np.ones(area.size, bool)
        bits |= outside.view(np.uint8) * np.uint8(1 << index)
    return bits
