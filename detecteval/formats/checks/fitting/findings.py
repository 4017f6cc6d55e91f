"""The search for mistakes, in order, and the wording of what it finds. The result stays the literal one."""

from collections.abc import Collection, Iterator, Mapping

import numpy as np

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning
from detecteval.data.spelling import spell, spell_all
from detecteval.data.warning_codes import Code
from detecteval.formats.checks.fitting import parts, spread
from detecteval.formats.checks.fitting.classes import Meetings, best_class_map, meetings_of
from detecteval.formats.checks.fitting.evidence import (
    LANDS,
    TIGHT,
    ClassMap,
    Fitted,
    best_overlaps,
    by_chance,
    fit_of,
)
from detecteval.formats.checks.fitting.sample import Sample, with_some_sizes
from detecteval.formats.checks.fitting.search import best_reading
from detecteval.options.frame import Frame

_LONGEST_ADVICE = 400  # characters; longer options stand only in the warning's `fix`
_FEWEST_FOR_CHANCE = 20
_HARDLY_ANY = 0.08  # shares of the probes that land
_NEARLY_ALL = 0.9
_NEAR_CHANCE = 1.5  # times as many as land on other images
_FITS_WELL = 0.35  # a mean fit at which a steady error costs little
_ALIKE = 0.4  # likenesses of errors; real detectors' own stay under the second
_SOMEWHAT_ALIKE = 0.18


def _names(*codes: Code) -> frozenset[str]:
    return frozenset(code.name for code in codes)


_WRONG_UNIT = _names(warning_codes.FRACTIONS_AS_PIXELS, warning_codes.PIXELS_AS_FRACTIONS)
_SYMPTOMS_OF_BOXES = _WRONG_UNIT | _names(warning_codes.BOXES_OUTSIDE_IMAGE, warning_codes.NEGATIVE_BOXES)


def with_findings(warnings: list[CodedWarning], sample: Sample) -> list[CodedWarning]:
    """A mistake that was fitted comes first, in place of the vaguer `warnings` that are its symptoms."""
    if not sample.probes.image.size or not sample.objects.image.size:
        return warnings
    sample = with_some_sizes(sample)
    causes = []
    overlaps = best_overlaps(sample)
    if fitted := best_reading(sample, overlaps):
        causes.append(_warning_of_reading(fitted, sample))
        warnings = [warning for warning in warnings if warning.code not in _SYMPTOMS_OF_BOXES]
        sample = fitted.sample
        overlaps = best_overlaps(sample)

    meetings = meetings_of(sample)
    if class_map := best_class_map(sample, meetings):
        causes.append(_warning_of_class_map(class_map, meetings, sample))
        warnings = [warning for warning in warnings if warning.code != warning_codes.CLASS_OFFSET.name]
        sample = sample._replace(label_of_code=class_map.label_of_code)

    known = {warning.code for warning in warnings}
    remaining = list(_what_remains(sample, overlaps, meetings, known))
    if not causes and not any(remaining) and _WRONG_UNIT.isdisjoint(known):
        remaining = [_no_better_than_chance(sample, overlaps) or _displaced(sample, overlaps)]
    return [*causes, *warnings, *filter(None, remaining)]


def _what_remains(
    sample: Sample, overlaps: Floats, meetings: Meetings, known: Collection[str]
) -> Iterator[CodedWarning | None]:
    """What no other reading mends. `known` holds the codes of the warnings so far."""
    lands = overlaps >= LANDS
    if _WRONG_UNIT.isdisjoint(known) and lands.mean() < _NEARLY_ALL:
        yield spread.one_corner(sample)
    if warning_codes.ROWS_REPEATED.name not in known:
        yield spread.echoes(sample)
    if sample.truth.checked is None:  # LVIS labels only some classes in each image
        yield parts.failing_part(sample, lands) or parts.misnamed_part(sample, meetings)
        yield parts.unlabelled_images(sample, lands)
    yield parts.unpredicted_classes(sample)


def _no_better_than_chance(sample: Sample, overlaps: Floats) -> CodedWarning | None:
    count = overlaps.size
    landed = int((overlaps >= LANDS).sum())
    if sample.has_shapes or count < 3 or landed > count / 3 or (landed and count < _FEWEST_FOR_CHANCE):
        return None
    by_luck = int((by_chance(sample) >= LANDS).sum())
    if landed > max(_HARDLY_ANY * count, _NEAR_CHANCE * by_luck):
        return None
    return warning_codes.NOTHING_OVERLAPS.saying(
        f"Of {count:,} confident boxes of {sample.predictions.origin}, {landed:,} land on an object, which is little "
        "or no better than chance. Check the image ids, and that both sides are in the same pixels."
        + _sizes_hint(sample)
    )


def _displaced(sample: Sample, overlaps: Floats) -> CodedWarning | None:
    if sample.has_shapes or not _are_displaced(sample, overlaps):
        return None
    return warning_codes.BOXES_DISPLACED.saying(
        f"The boxes of {sample.predictions.origin} miss their objects alike within each image, and only "
        f"{(overlaps >= TIGHT).mean():.0%} of the confident ones fit tightly. Check that both sides are in the same "
        f"pixels, without resizing, padding or cropping.{_sizes_hint(sample)}"
    )


def _are_displaced(sample: Sample, overlaps: Floats) -> bool:
    return fit_of(overlaps).mean() < _FITS_WELL and _likeness_of_errors(sample) >= _ALIKE


def _likeness_of_errors(sample: Sample) -> float:
    from detecteval.formats.checks.fitting.residuals import likeness_of_errors

    return likeness_of_errors(sample)


def _lacks_sizes(sample: Sample) -> bool:
    return sample.truth.files is None and bool(np.isnan(sample.sizes[sample.probes.image]).any())


def _sizes_hint(sample: Sample) -> str:
    if not _lacks_sizes(sample):
        return ""
    source = spell("images") if "images" in sample.options else "orig_size"
    return f" Finding and undoing a letterbox or the like needs the size of every image, as from {source}."


def _warning_of_reading(fitted: Fitted, sample: Sample) -> CodedWarning:
    guess = fitted.guess
    subject = (
        f"The true boxes of {sample.truth.origin}"
        if guess.is_about_truth
        else f"The boxes of {sample.predictions.origin}"
    )
    finding = f"{subject} {guess.claim}. Read so, {_gain(fitted)}."
    if (fitted.overlaps >= LANDS).mean() < 2 * _HARDLY_ANY or _are_displaced(fitted.sample, fitted.overlaps):
        return guess.code.saying(
            f"{finding} That is the closest reading, but it does not make them fit, so the cause may be another. "
            f"Check that both sides are in the same pixels, without resizing, padding or cropping.{_sizes_hint(sample)}"
        )
    frame = guess.options.get("pred_frame")
    if frame and _likeness_of_errors(fitted.sample) >= _SOMEWHAT_ALIKE:
        finding += " They would still miss somewhat alike, so the true frame may differ a little: check it."
    needs_sizes = guess.code is warning_codes.BOXES_DISPLACED or (frame and Frame.parse(str(frame)).needs_sizes)
    if needs_sizes and _lacks_sizes(sample):  # an offset may be the padding of the images of one size
        return guess.code.saying(f"{finding} {guess.remedy}{_sizes_hint(sample)}")
    options = {} if sample.has_shapes else guess.options  # no option moves masks or keypoints
    return _advising(guess.code, finding, options, guess.remedy, sample)


def _gain(fitted: Fitted) -> str:
    """Where the mistake is slight, boxes land either way, and the gain is in how tightly."""

    def counts(least: float) -> tuple[int, int]:
        return int((fitted.overlaps >= least).sum()), int((fitted.literal >= least).sum())

    least = max((LANDS, TIGHT, 0.9), key=lambda level: np.subtract(*counts(level)))
    then, now = counts(least)
    return (
        f"{then:,} of {fitted.overlaps.size:,} confident predictions would meet an object at IoU {least:g}, "
        f"against {now:,} now"
    )


def _warning_of_class_map(class_map: ClassMap, meetings: Meetings, sample: Sample) -> CodedWarning:
    finding = (
        f"The classes of {sample.predictions.origin} {class_map.claim}. Read so, "
        f"{meetings.agree(class_map.label_of_code):,} of {meetings.code.size:,} confident boxes on an object would "
        f"have its class, against {meetings.agree(sample.label_of_code):,} now."
    )
    return _advising(class_map.code, finding, class_map.options, class_map.remedy, sample)


def _advising(code: Code, finding: str, options: Mapping[str, object], remedy: str, sample: Sample) -> CodedWarning:
    """With the options as its fix, if the caller has them all."""
    if not options or not options.keys() <= sample.options.keys():
        return code.saying(f"{finding} {remedy}")
    advice = f"Give {spell_all(options)}."
    if len(advice) > _LONGEST_ADVICE:
        advice = f"{remedy} In the JSON, this warning's fix holds the arguments that do it."
    return code.saying(f"{finding} {advice}", options)
