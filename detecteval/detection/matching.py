"""The one matching engine."""

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.data.progress import announce
from detecteval.detection import federated
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps, find_overlaps
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.registry import geometry_named
from detecteval.kernels import loops
from detecteval.kernels.pieces import in_pieces, look_up

_EVERY_SIZE = np.uint8(255)  # one bit per size range


def match(truth: Truth, predictions: Predictions, protocol: Protocol) -> Matches:
    announce(f"Matching {predictions.score.size:,} predictions")
    everything = Ranking.of(
        predictions.image, predictions.label, predictions.score, images=len(truth.images), classes=len(truth.classes)
    )
    present, reusable, ignored = _object_roles(truth, protocol)
    within_cap, judged = _rows_to_judge(truth, predictions, everything, protocol, present)
    ranking = everything if judged.all() else everything.keep(judged)
    spare = everything.keep(~judged)
    excused = _excused(truth, predictions, ranking, protocol)

    least = protocol.thresholds[0]
    overlaps = find_overlaps(truth, predictions, ranking, protocol, least=least, among=present)
    paired, outcome, partner = _assigned(overlaps, excused, ignored, reusable, protocol)

    lost_to_cap = np.zeros(truth.label.size, bool)
    if not within_cap.all():
        beyond_cap = everything.keep(~within_cap) if protocol.federated else spare
        missed = _missed(ignored, partner)
        too_late = find_overlaps(truth, predictions, beyond_cap, protocol, least=least, among=missed)
        lost_to_cap[too_late.object] = True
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
        object_strata=truth.strata,
        object_ids=truth.ids,
        spare_image=spare.image,
        spare_label=spare.label,
    )


def _assigned(
    overlaps: Overlaps, excused: Bytes, ignored: Bytes, reusable: Flags, protocol: Protocol
) -> tuple[Indices, Bytes, Indices]:
    if protocol.unscored:
        from detecteval.detection.unscored import largest_matching

        return largest_matching(overlaps, excused, ignored, reusable)
    thresholds = np.array(protocol.thresholds)
    return loops.assign(*overlaps, excused, ignored, reusable, thresholds, len(protocol.sizes), protocol.second_choice)


def _object_roles(truth: Truth, protocol: Protocol) -> tuple[Flags, Flags, Bytes]:
    """Which objects can be matched at all, which more than once, and in which size ranges they do not count."""
    present = ~(truth.crowd & (protocol.crowds == "absent"))
    if protocol.federated:
        present &= truth.area > 0
    difficult = truth.difficult & protocol.ignores_difficult
    crowd = truth.crowd & (protocol.crowds != "ordinary")
    reusable = crowd if protocol.second_choice else crowd | difficult
    never_counts = crowd | difficult | ~present | geometry_named(protocol.geometry).never_counts(truth)
    ignored = _outside_sizes(truth.area, protocol, truth.in_pixels)
    ignored[never_counts] = _EVERY_SIZE
    return present, reusable, ignored


def _rows_to_judge(
    truth: Truth, predictions: Predictions, everything: Ranking, protocol: Protocol, present: Flags
) -> tuple[Flags, Flags]:
    """The rows within the cap, and those of them that are judged."""
    cap = protocol.cap or len(everything)
    if not protocol.federated:
        within_cap = everything.rank < cap
        return within_cap, within_cap
    within_cap = federated.within_image_cap(truth, predictions, cap)[everything.source]
    has_area = _areas(predictions, slice(None)) > 0
    checked = federated.checked_rows(truth, everything, present)
    return within_cap, within_cap & checked & has_area[everything.source]


def _excused(truth: Truth, predictions: Predictions, ranking: Ranking, protocol: Protocol) -> Bytes:
    """Per row, the size ranges in which it is ignored, and not false, if it matches nothing."""

    def outside(rows: slice) -> Bytes:
        return _outside_sizes(_areas(predictions, rows), protocol, truth.in_pixels)

    in_file_order = np.concatenate(in_pieces(outside, predictions.score.size))
    excused = look_up(in_file_order, ranking.source)
    if protocol.federated:
        excused[federated.partly_labelled_rows(truth, ranking)] = _EVERY_SIZE
    return excused


def _missed(ignored: Bytes, partner: Indices) -> Flags:
    """The objects that count, and that no prediction took."""
    missed: Flags = (ignored & 1) == 0
    missed[partner[partner >= 0]] = False
    return missed


def _areas(predictions: Predictions, rows: slice) -> Floats:
    return box_areas(predictions.box[rows]) if predictions.area is None else predictions.area[rows]


def _outside_sizes(area: Floats, protocol: Protocol, in_pixels: bool) -> Bytes:
    """Bit a is set where the area lies outside size range a. Without pixels, only the first range means anything."""
    bits = np.zeros(area.size, np.uint8)
    for index, size in enumerate(protocol.sizes):
        bit = np.uint8(1 << index)
        if in_pixels or index == 0:
            outside = (area < size.low) | (area > size.high)
            bits |= outside.view(np.uint8) * bit  # much faster than assigning through the flags
        else:
            bits |= bit
    return bits
