"""Where is it no better than chance? Parts of the data that fail although the rest is sound."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Flags, Floats, Indices
from detecteval.data.problems import CodedWarning, counted, examples
from detecteval.data.spelling import spell
from detecteval.formats.checks.fitting.classes import Meetings
from detecteval.formats.checks.fitting.images import is_portrait
from detecteval.formats.checks.fitting.sample import Sample

_SOUND = 0.4  # the share of probes that land, from which the rest counts as sound
_FAILING = 0.15  # a part fails if its share is under this much of the rest's
_ODDS = math.log(1e7)  # against a part failing so by accident; many parts are looked at
_MOST_PER_IMAGE = 3  # probes that count as evidence, since those of one image fail together
_FEWEST_UNLABELLED = 5
_FEWEST_UNPREDICTED = 10  # predictions that the classes without any should have had


class _Part(NamedTuple):
    name: str
    probes: Flags
    remedy: str


def failing_part(sample: Sample, lands: Flags) -> CodedWarning | None:
    """Among the images that have objects. `lands` flags the probes that land on one."""
    has_objects = np.diff(sample.objects.starts)[sample.probes.image] > 0
    sample = sample.on_probes(has_objects)
    lands = lands[has_objects]
    parts = itertools.chain(_parts_of_images(sample, lands), _classes(sample, lands))
    return _worst(parts, sample, lands, "land on an object")


def misnamed_part(sample: Sample, meetings: Meetings) -> CodedWarning | None:
    """A part whose boxes land, but on other classes than their own."""
    sample = sample.on_probes(meetings.probe)
    agrees = sample.labels == meetings.true
    remedy = "Check that its classes are numbered like the others'."
    parts = (part._replace(remedy=remedy) for part in _parts_of_images(sample, agrees))
    return _worst(parts, sample, agrees, "have the class of the object that they land on")


def _worst(parts: Iterator[_Part], sample: Sample, succeeds: Flags, success: str) -> CodedWarning | None:
    if succeeds.all() or not succeeds.any():
        return None
    scored = ((_odds_of_failing(sample.probes.image, succeeds, part.probes), part) for part in parts)
    odds, part = max(scored, key=lambda pair: pair[0])
    if odds < _ODDS:
        return None
    return warning_codes.PART_UNMATCHED.saying(
        f"Of {part.probes.sum():,} confident boxes of {sample.predictions.origin} {part.name}, "
        f"{succeeds[part.probes].sum():,} {success}, against {succeeds[~part.probes].mean():.0%} of the others. "
        f"{part.remedy}"
    )


def _odds_of_failing(image: Indices, lands: Flags, part: Flags) -> float:
    """The logarithm of the odds that the part fails, against its being like the rest."""
    if part.all() or not part.any():
        return 0
    rest = min(float(lands[~part].mean()), 0.9)
    if rest < _SOUND or lands[part].mean() > _FAILING * rest:
        return 0
    return float(_evidence_per_image(image[part], lands[part], rest).sum())


def _evidence_per_image(image: Indices, lands: Flags, sound_share: float) -> Floats:
    failing_share = _FAILING * sound_share / 2
    of_hit = math.log(failing_share / sound_share)
    of_miss = math.log((1 - failing_share) / (1 - sound_share))
    evidence = np.bincount(image, np.where(lands, of_hit, of_miss))
    return np.asarray(evidence / np.maximum(np.bincount(image) / _MOST_PER_IMAGE, 1))


def _parts_of_images(sample: Sample, lands: Flags) -> Iterator[_Part]:
    """Of parts that hold the same probes, the earlier names the likelier cause."""
    for shard in _rarely_landing(sample.probes.shard, lands):
        yield _Part(f"in {sample.shards[shard]}", sample.probes.shard == shard, "Check how that part was written.")
    portrait = is_portrait(sample)
    remedy = "Check their EXIF orientation, and that width and height are not exchanged."
    yield _Part("on portrait images", portrait, remedy)
    yield _Part("on landscape images", ~portrait, remedy)
    if sample.images_are_ordered:
        yield _worst_stretch(sample, lands)


def _classes(sample: Sample, lands: Flags) -> Iterator[_Part]:
    labels = sample.labels + 1  # those of unknown classes come first
    for place in _rarely_landing(labels, lands):
        if place and sample.is_chosen[place - 1] and sample.objects_of_class[place - 1] >= _FEWEST_UNLABELLED:
            name = f"in the class {str(sample.truth.classes[place - 1])!r}"
            yield _Part(name, labels == place, "Check that both sides mean the same by it, and box it alike.")


def _rarely_landing(codes: Indices, lands: Flags) -> list[int]:
    probes = np.bincount(codes)
    is_rare = (np.bincount(codes, lands) <= _FAILING * probes) & (probes >= _FEWEST_UNLABELLED) & (probes < codes.size)
    return list(np.flatnonzero(is_rare).tolist())


def _worst_stretch(sample: Sample, lands: Flags) -> _Part:
    image = sample.probes.image
    sound_share = min(max(float(lands.mean()), _SOUND), 0.9)
    first, last = _largest_run(_evidence_per_image(image, lands, sound_share))
    names = sample.truth.images
    return _Part(
        f"on the images from {str(names[first])!r} to {str(names[last])!r}",
        (image >= first) & (image <= last),
        "Check that those images have the same ids, size and labels on both sides.",
    )


def _largest_run(values: Floats) -> tuple[int, int]:
    """The first and the last place of the run with the largest sum."""
    before = np.concatenate([[0], values.cumsum()])
    last = int(np.argmax(before[1:] - np.minimum.accumulate(before[:-1])))
    first = last - int(np.argmin(before[last::-1]))
    return first, last


def unlabelled_images(sample: Sample, lands: Flags) -> CodedWarning | None:
    """Images without objects, on which the detector is as sure of finding some as on the others."""
    is_empty = np.diff(sample.objects.starts) == 0
    # The surer half, which false alarms seldom reach.
    image = sample.probes.image[: lands.size // 2]
    on_labelled = ~is_empty[image]
    if not on_labelled.any() or lands[: image.size][on_labelled].mean() < 2 * _SOUND:
        return None
    has_probe = np.bincount(image, minlength=is_empty.size) > 0
    usual_share = has_probe[sample.is_probed & ~is_empty].mean()
    for images in _sets_of_empty_images(sample, is_empty):
        probed = images & sample.is_probed
        suspects = np.flatnonzero(probed & has_probe).tolist()
        if len(suspects) >= _FEWEST_UNLABELLED and has_probe[probed].mean() >= 0.6 * usual_share:
            names = [str(sample.truth.images[index]) for index in suspects]
            return warning_codes.IMAGES_UNLABELLED.saying(
                f"{counted(int(images.sum()), 'image')} of {sample.truth.origin} have no object, but about as many "
                f"confident predictions as the others (see {examples(names[:3])}). If they were not labelled yet, "
                "they count as false alarms: label them, or leave them out."
            )
    return None


def _sets_of_empty_images(sample: Sample, is_empty: Flags) -> Iterator[Flags]:
    """All of them; and the longest stretch, where labelling may have stopped, among others that are truly empty."""
    yield is_empty
    if sample.images_are_ordered:
        first, last = _largest_run(np.where(is_empty, 1.0, -is_empty.size))
        places = np.arange(is_empty.size)
        yield is_empty & (places >= first) & (places <= last)


def unpredicted_classes(sample: Sample) -> CodedWarning | None:
    """Classes with so many objects that a detector which knew them would have predicted some."""
    objects = np.where(sample.is_chosen, sample.objects_of_class, 0)
    joins = sample.label_of_code >= 0
    predictions = np.bincount(sample.label_of_code[joins], sample.count_of_code[joins], objects.size)
    if sample.merged_label is not None:
        predictions = np.bincount(sample.merged_label, predictions)[sample.merged_label]
    is_silent = (objects > 0) & (predictions == 0)
    answered = (objects > 0) & ~is_silent
    if not answered.any():
        return None
    expected = objects[is_silent] * min(1, predictions[answered].sum() / objects[answered].sum())
    are_most = is_silent.sum() >= answered.sum() and expected.sum() >= _FEWEST_UNPREDICTED
    if not are_most and expected.max(initial=0) < 2 * _FEWEST_UNPREDICTED:
        return None
    names = [str(sample.truth.classes[label]) for label in np.flatnonzero(is_silent).tolist()]
    remedy = "If the detector does not know them, leave their objects out"
    if sample.ancestors.issuperset(names):
        remedy = "They are ancestors in the hierarchy. Repeat each prediction for the ancestors of its class"
    elif "only_classes" in sample.options:
        remedy = f"If the detector does not know them, name its own with {spell('only_classes')}"
    return warning_codes.CLASSES_UNPREDICTED.saying(
        f"In {sample.predictions.origin}, there is no box at all for {len(names):,} of {(objects > 0).sum():,} classes "
        f"with objects ({examples(names)}), which lowers mAP. {remedy}."
    )
