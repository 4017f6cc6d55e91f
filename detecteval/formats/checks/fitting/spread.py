"""Confident predictions that lie where no detector would put them: on one another, or all in one corner."""

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import stable_order, starts_of
from detecteval.data.problems import CodedWarning
from detecteval.formats.checks.fitting.evidence import overlapping
from detecteval.formats.checks.fitting.sample import Sample

_SAME_PLACE = 0.75  # the IoU; suppression usually lets none above 0.7 through
_NEARLY_AS_SURE = 0.8  # the weak echoes of a detector that needs no suppression cost little
_MOST_ECHOES = 0.25
_FEWEST_ECHOES = 8
_PROBES_COMPARED = 1000
_OUT_OF_REACH = 0.2  # the share of the objects
_FEWEST_BEYOND = 10
_FEWEST_PROBES = 20


def echoes(sample: Sample) -> CodedWarning | None:
    probes = sample.probes.take(slice(_PROBES_COMPARED))
    order = stable_order(probes.image)
    starts = starts_of(probes.image, len(sample.sizes))
    echo, other, _ = overlapping(probes.image, probes.box, starts, probes.box[order], _SAME_PLACE)
    leader = order[other]
    is_as_sure = probes.score[leader] - probes.score[echo] <= (1 - _NEARLY_AS_SURE) * np.abs(probes.score[leader])
    repeats = (leader < echo) & (probes.code[leader] == probes.code[echo]) & is_as_sure
    count = np.count_nonzero(np.bincount(echo[repeats]))
    if count < max(_FEWEST_ECHOES, _MOST_ECHOES * probes.image.size):
        return None
    return warning_codes.PREDICTIONS_REPEATED.saying(
        f"{count:,} of {probes.image.size:,} confident boxes of {sample.predictions.origin} repeat another with "
        "nearly the same box, class and score, and each duplicate is a false alarm. Run non-maximum suppression (NMS), "
        "also across tiles and augmentations."
    )


def one_corner(sample: Sample) -> CodedWarning | None:
    probes = sample.probes
    if probes.image.size < _FEWEST_PROBES:
        return None
    has_probe = np.bincount(probes.image, minlength=len(sample.sizes)) > 0
    answered = has_probe[sample.objects.image]
    true_corners = sample.objects.box[answered, :2]
    corners = probes.box[:, :2]
    # Tiles may be of one size, or one share of each image.
    in_pixels = true_corners > corners.max(axis=0)
    in_shares = true_corners / sample.sizes[sample.objects.image[answered]] > (corners / sample.probe_sizes).max(axis=0)
    beyond = max(in_pixels.any(axis=1), in_shares.any(axis=1), key=np.sum)
    # By chance, each of the four limits leaves about one object in as many as there are probes beyond it.
    if beyond.sum() < _FEWEST_BEYOND or beyond.mean() < max(_OUT_OF_REACH, _FEWEST_BEYOND / len(corners)):
        return None
    return warning_codes.BOXES_IN_ONE_CORNER.saying(
        f"The confident boxes of {sample.predictions.origin} keep to the left or the top of their images, and "
        f"{beyond.mean():.0%} of the objects lie beyond them all. If the detector saw "
        "tiles or crops, add each one's offset to its boxes."
    )
