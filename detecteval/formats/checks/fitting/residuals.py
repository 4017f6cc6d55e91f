"""Whether boxes miss their objects alike. A detector's own errors scatter; those of a wrong frame do not."""

import numpy as np

from detecteval.data.arrays import Floats, first_of_each
from detecteval.formats.checks.fitting.evidence import distinct_probes, overlapping
from detecteval.formats.checks.fitting.sample import Sample

_NEAR = 0.1  # the IoU from which a box is taken to mean an object
_FEWEST_PAIRS = 15


def likeness_of_errors(sample: Sample) -> float:
    """The mean cosine between the errors of neighbouring boxes: about 0 where they scatter, and 1 at most."""
    errors = _errors(sample.on_probes(distinct_probes(sample)))
    if len(errors) <= _FEWEST_PAIRS:
        return 0
    directions = errors / np.linalg.norm(errors, axis=1, keepdims=True).clip(1e-9)
    return float((directions[1:] * directions[:-1]).sum(axis=1).mean())


def _errors(sample: Sample) -> Floats:
    """Of the nearest box to each object: the shift of its centre and the change of its sides, relative to its size.

    Boxes of one image follow one another, and so do images of one size.
    """
    probes = sample.probes
    objects = sample.objects
    probe, partner, iou = overlapping(probes.image, probes.box, objects.starts, objects.box, _NEAR)
    pairs = np.argsort(-iou, kind="stable")
    for side in (probe, partner):
        pairs = pairs[first_of_each(side[pairs])]
    image = probes.image[probe[pairs]]
    pairs = pairs[np.lexsort((image, *np.nan_to_num(sample.sizes[image]).T))]

    corner, sides = np.hsplit(probes.box[probe[pairs]], 2)
    true_corner, true_sides = np.hsplit(objects.box[partner[pairs]], 2)
    shift = (corner + sides / 2 - true_corner - true_sides / 2) / true_sides
    return np.hstack([shift, np.log(sides / true_sides)])
