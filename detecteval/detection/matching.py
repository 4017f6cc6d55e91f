"""The one matching engine."""

import dataclasses

import numpy as np

from detecteval.data.arrays import Bytes, Flags, Floats, Indices
from detecteval.data.columns import Predictions, Truth
from detecteval.data.progress import announce
from detecteval.detection import federated
from detecteval.detection.assignment import EVERY_SIZE, Roles, assigned
from detecteval.detection.matches import Matches
from detecteval.detection.protocols import Protocol
from detecteval.detection.ranking import Ranking
from detecteval.detection.similarity import Overlaps, find_overlaps
from detecteval.geometry.layouts import box_areas
from detecteval.geometry.registry import geometry_named
from detecteval.kernels.loops import look_up
from detecteval.kernels.pieces import in_pieces


def match(truth: Truth, predictions: Predictions, protocol: Protocol) -> Matches:
    announce(f"Matching {predictions.score.size:,} predictions")
    everything = Ranking.of(
        predictions.image, predictions.label, predictions.score, images=len(truth.images), classes=len(truth.classes)
    )
    roles = _object_roles(truth, protocol)
    within_cap, judged = _rows_to_judge(truth, predictions, everything, protocol, roles.present)
    ranking = everything if judged.all() else everything.keep(judged)
    spare = everything.keep(~judged)

    least = protocol.thresholds[0]
    ranking, overlaps = _candidates(truth, predictions, ranking, protocol, roles)
    excused = _excused(truth, predictions, ranking, protocol)
    on_regions = _overlaps_with_regions(truth, predictions, ranking, protocol)
    paired, outcome, partner = assigned(overlaps, on_regions, excused, roles, protocol)

    lost_to_cap = np.zeros(truth.label.size, bool)
    if not within_cap.all():
        beyond_cap = everything.keep(~within_cap) if protocol.federated else spare
        missed = _missed(roles.ignored, partner)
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
        object_ignored=roles.ignored,
        lost_to_cap=lost_to_cap,
        object_strata=truth.strata,
        object_ids=truth.ids,
        spare_image=spare.image,
        spare_label=spare.label,
    )


def _candidates(
    truth: Truth, predictions: Predictions, ranking: Ranking, protocol: Protocol, roles: Roles
) -> tuple[Ranking, Overlaps]:
    """The rows that choose, and the objects that each may take."""
    overlaps = find_overlaps(truth, predictions, ranking, protocol, least=protocol.thresholds[0], among=roles.present)
    if protocol.reach is not None and overlaps.row.size:
        predicted = ranking.source[overlaps.row]
        nearness = geometry_named(protocol.geometry).nearness(truth, predictions, overlaps.object, predicted)
        overlaps = overlaps._replace(iou=nearness)
    if protocol.shares_hits and not protocol.unscored:
        from detecteval.detection.shared_hits import one_row_per_find

        return one_row_per_find(ranking, overlaps, roles.ignored == 0)
    return ranking, overlaps


def _overlaps_with_regions(
    truth: Truth, predictions: Predictions, ranking: Ranking, protocol: Protocol
) -> Overlaps | None:
    """A region is compared as COCO compares a crowd, whatever the protocol, and serves every class."""
    if truth.regions is None:
        return None
    geometry = geometry_named(protocol.geometry).of_regions()
    rules = dataclasses.replace(
        protocol, geometry=geometry.name, crowds="regions", single_precision=False, probabilistic=False
    )
    return find_overlaps(truth.regions, predictions, ranking, rules, least=protocol.thresholds[0], across_classes=True)


def _object_roles(truth: Truth, protocol: Protocol) -> Roles:
    present = ~(truth.crowd & (protocol.crowds == "absent"))
    if protocol.federated and not protocol.hierarchical:
        present &= truth.area > 0
    difficult = truth.difficult & protocol.ignores_difficult
    crowd = truth.crowd & (protocol.crowds not in ("ordinary", "groups"))
    reusable = crowd if protocol.second_choice else crowd | difficult
    never_counts = crowd | difficult | ~present | geometry_named(protocol.geometry).never_counts(truth)
    ignored = _outside_sizes(truth.area, protocol, truth.in_pixels)
    ignored[never_counts] = EVERY_SIZE
    return Roles(present, reusable, ignored, truth.crowd if protocol.crowds == "groups" else None)


def _rows_to_judge(
    truth: Truth, predictions: Predictions, everything: Ranking, protocol: Protocol, present: Flags
) -> tuple[Flags, Flags]:
    """The rows within the cap, and those of them that are judged."""
    if protocol.cap and protocol.caps_images:
        within_cap = _within_image_cap(predictions, len(truth.images), protocol.cap, protocol.cap_drops_ties)
        within_cap = within_cap[everything.source]
    else:
        within_cap = everything.rank < (protocol.cap or len(everything))
    if not protocol.federated:
        return within_cap, within_cap
    has_area = _areas(predictions, slice(None)) > 0
    if protocol.hierarchical:  # two negative sides make no area either
        has_area &= predictions.box[:, 2] > 0
    checked = federated.checked_rows(truth, everything, present)
    return within_cap, within_cap & checked & has_area[everything.source]


def _within_image_cap(predictions: Predictions, images: int, cap: int, drops_ties: bool) -> Flags:
    """Per prediction, whether it is among the best of its image, of whatever class."""
    # With images in the role of classes, the rank is that within the image.
    one_image = np.zeros_like(predictions.image)
    by_image = Ranking.of(one_image, predictions.image, predictions.score, images=1, classes=images)
    if drops_ties:
        first_beyond = by_image.keep(by_image.rank == cap)
        cut_off = np.full(images, -np.inf)
        cut_off[first_beyond.label] = first_beyond.score
        return np.asarray(predictions.score > cut_off[predictions.image])
    within = np.empty(len(by_image), bool)
    within[by_image.source] = by_image.rank < cap
    return within


def _excused(truth: Truth, predictions: Predictions, ranking: Ranking, protocol: Protocol) -> Bytes:
    """Per row, the size ranges in which it is ignored, and not false, if it matches nothing."""

    def outside(rows: slice) -> Bytes:
        return _outside_sizes(_areas(predictions, rows), protocol, truth.in_pixels)

    in_file_order = np.concatenate(in_pieces(outside, predictions.score.size))
    excused = look_up(in_file_order, ranking.source)
    if protocol.federated:
        excused[federated.partly_labelled_rows(truth, ranking)] = EVERY_SIZE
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
