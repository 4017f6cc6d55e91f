"""The search for mistakes, in order, and the wording of what it finds. The result stays the literal one."""

from collections.abc import Collection, Iterator, Mapping

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.data.problems import CodedWarning
from detecteval.data.spelling import spell_all
from detecteval.data.warning_codes import Code
from detecteval.formats.checks.fitting import parts, spread
from detecteval.formats.checks.fitting.classes import Meetings, best_class_map, meetings_of
from detecteval.formats.checks.fitting.evidence import LANDS, TIGHT, ClassMap, best_overlaps, by_chance
from detecteval.formats.checks.fitting.sample import Sample, with_some_sizes
from detecteval.formats.checks.fitting.search import Fitted, best_reading

_LONGEST_ADVICE = 400  # characters; longer options stand only in the warning's `fix`
_FEWEST_FOR_CHANCE = 30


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
    return [*causes, *warnings, *filter(None, _what_remains(sample, overlaps, known))]


def _what_remains(sample: Sample, overlaps: Floats, known: Collection[str]) -> Iterator[CodedWarning | None]:
    """What no other reading mends. `known` holds the codes of the warnings so far."""
    lands = overlaps >= LANDS
    if _WRONG_UNIT.isdisjoint(known) and lands.mean() < 0.5:
        yield spread.one_corner(sample) or _no_better_than_chance(sample, int(lands.sum()))
    if warning_codes.ROWS_REPEATED.name not in known:
        yield spread.echoes(sample)
    if sample.truth.checked is None:  # LVIS labels only some classes in each image
        yield parts.failing_part(sample, lands)
        yield parts.unlabelled_images(sample, lands)
    yield parts.unpredicted_classes(sample)


def _no_better_than_chance(sample: Sample, landed: int) -> CodedWarning | None:
    count = sample.probes.image.size
    if sample.has_shapes or count < 3 or landed > count / 4:
        return None
    if landed and (count < _FEWEST_FOR_CHANCE or landed > 1.5 * (by_chance(sample) >= LANDS).sum()):
        return None
    return warning_codes.NOTHING_OVERLAPS.saying(
        f"Of {count:,} confident boxes of {sample.predictions.origin}, {landed:,} land on an object, which is "
        "no better than chance. Check the image ids, and that the boxes are in the truth's coordinates."
    )


def _warning_of_reading(fitted: Fitted, sample: Sample) -> CodedWarning:
    guess = fitted.guess
    subject = f"The boxes of {sample.predictions.origin}"
    if guess.is_about_truth:
        subject = f"The true boxes of {sample.truth.origin}"
    # Where the mistake is slight, boxes land either way, and the gain is in how tightly.
    is_slight = 2 * (fitted.literal >= LANDS).sum() > (fitted.overlaps >= LANDS).sum()
    least = TIGHT if is_slight else LANDS
    gain = (
        f"{(fitted.overlaps >= least).sum():,} of {fitted.overlaps.size:,} confident predictions would meet an object "
        f"at IoU {least:g}, against {(fitted.literal >= least).sum():,} now"
    )
    options = {} if sample.has_shapes else guess.options  # no option moves masks or keypoints
    return _advising(guess.code, f"{subject} {guess.claim}. Read so, {gain}.", options, guess.remedy, sample)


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
