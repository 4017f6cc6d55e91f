"""Which images, models and predictions fit into the page."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from detecteval.analysis.errors import MISSED
from detecteval.analysis.evidence import Evidence, Predicted
from detecteval.data.arrays import Array, Flags, Integers
from detecteval.kernels.loops import FALSE, HIT

MOST_OBJECTS = 100_000
MOST_PREDICTIONS = 120_000
_SHARE_BY_SCORE = 0.25  # of those, at least; hits and confusions are kept whatever their score
_MOST_PREDICTIONS_COMPARED = 200_000
_MOST_IMAGES = 100_000


class Sample(NamedTuple):
    images: Integers  # the worst first
    rows: dict[str, Integers]  # by model
    floor: float | None  # the highest score that was left out of these images
    covered: dict[str, Flags]  # by model of a comparison: the images that its rows are from

    def flags(self, images: int) -> Flags:
        kept = np.zeros(images, bool)
        kept[self.images] = True
        return kept


def sample_of_model(evidence: Evidence, suspect_images: Array, suspect_rows: Array) -> Sample:
    """Every image and prediction, if they fit. Those that a suspected label points to come first."""
    ((name, predicted),) = evidence.models.items()
    missed = evidence.objects.counted & ~evidence.found_by(name)
    errors = _per_image(evidence, evidence.objects.image[missed])
    errors += _per_image(evidence, predicted.image[predicted.called & (predicted.verdict == FALSE)])
    images = _fitting(evidence, _in_turn(np.argsort(-errors, kind="stable"), suspect_images))
    sample = Sample(images, {}, None, {})

    needed = predicted.verdict == HIT
    # NO_OBJECT, being -1, picks the last
    kind_of_target = np.append(evidence.objects.kind, np.int64(MISSED))[predicted.target]
    needed |= (predicted.kind == kind_of_target) & (predicted.verdict == FALSE)  # why an object is never found
    needed[suspect_rows] = True
    if evidence.confusable is not None:
        needed[evidence.confusable.row] = True
    rows, floor = _most_confident(predicted, sample.flags(len(evidence.images))[predicted.image], needed)
    return Sample(images, {name: rows}, floor, {})


def sample_of_changes(evidence: Evidence, models: Sequence[str]) -> Sample:
    """The images in which one of the models differs from the baseline. Of too many models, the first."""
    baseline = next(iter(evidence.models))
    found_before = evidence.found_by(baseline)
    changed: dict[str, Flags] = {}
    orders = []
    room = _MOST_PREDICTIONS_COMPARED - evidence.models[baseline].score.size
    for model in models:
        found = evidence.found_by(model)
        lost = _per_image(evidence, evidence.objects.image[found_before & ~found])
        gained = _per_image(evidence, evidence.objects.image[found & ~found_before])
        has_changed = lost + gained > 0
        room -= int(np.count_nonzero(has_changed[evidence.models[model].image]))
        if changed and room < 0:
            break
        changed[model] = has_changed
        orders.append(np.lexsort((-gained, -lost))[: np.count_nonzero(has_changed)])

    sample = Sample(_fitting(evidence, _in_turn(*orders)), {}, None, changed)
    kept = sample.flags(len(evidence.images))
    for model, has_changed in {baseline: kept, **changed}.items():
        predicted = evidence.models[model]
        wanted = (has_changed & kept)[predicted.image]
        sample.rows[model], _ = _most_confident(predicted, wanted, needed=predicted.verdict == HIT)
    return sample


def _per_image(evidence: Evidence, images: Array) -> Integers:
    return np.bincount(images, minlength=len(evidence.images))


def _in_turn(*orders: Array) -> Integers:
    """The first of each order, then the second of each, and so on. Each image comes once."""
    places = np.concatenate([np.empty(0, int), *(np.arange(order.size) for order in orders)])
    images = np.concatenate([np.empty(0, int), *orders])[np.argsort(places, kind="stable")]
    _, first = np.unique(images, return_index=True)
    return np.asarray(images[np.sort(first)])


def _fitting(evidence: Evidence, images: Integers) -> Integers:
    objects_so_far = _per_image(evidence, evidence.objects.image)[images].cumsum()
    count = int(objects_so_far.searchsorted(MOST_OBJECTS, "right"))
    return images[: min(max(count, 1), _MOST_IMAGES)]


def _most_confident(predicted: Predicted, wanted: Flags, needed: Flags) -> tuple[Integers, float | None]:
    """The rows to keep, and the highest score of the wanted ones that are not among them."""
    optional = np.flatnonzero(wanted & ~needed)
    room = max(MOST_PREDICTIONS - int(np.count_nonzero(wanted & needed)), int(_SHARE_BY_SCORE * MOST_PREDICTIONS))
    surplus = optional.size - room
    if surplus <= 0:
        return np.flatnonzero(wanted), None
    lowest = optional[np.argpartition(predicted.score[optional], surplus - 1)[:surplus]]
    kept = wanted.copy()
    kept[lowest] = False
    return np.flatnonzero(kept), float(predicted.score[lowest[-1]])
