"""Choosing among the guesses at boxes and images: all are tried on a few probes, and the best is tested on all."""

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from detecteval.data.arrays import Floats
from detecteval.formats.checks.fitting.evidence import Guess, beats_chance, best_overlaps, fit_of, is_clearly_better
from detecteval.formats.checks.fitting.frames import frame_guesses
from detecteval.formats.checks.fitting.images import shift_guesses, stem_guesses, turn_guesses
from detecteval.formats.checks.fitting.sample import Probes, Sample

_FEW = 200  # probes, on which every guess is tried
_NEARLY_BEST = 0.9  # of the best guess's gain on the few; all such are tried on every probe
_COST_OF_ODDNESS = 0.005  # of the fit: a round number wins unless an odd one fits this much better
_NOISE = 0.02  # a gain of this share of the fit is not worth a test
_FITS_ALREADY = 0.8  # an IoU; a frame is fitted to the other probes
_HALF_A_FIT = 0.5
_HARDLY_A_FIT = 0.1


class Fitted(NamedTuple):
    """A guess that holds, and the evidence for it."""

    guess: Guess
    sample: Sample  # read as the guess says
    overlaps: Floats  # of the probes that it concerns
    literal: Floats  # likewise, as they were read


def best_reading(sample: Sample, overlaps: Floats) -> Fitted | None:
    """`overlaps` are those of the literal reading."""
    step = sample.probes.image.size // (4 * _FEW) + 1
    few = sample.on_probes(slice(0, _FEW * step, step))
    few_overlaps = overlaps[: _FEW * step : step]
    literal = float(fit_of(few_overlaps).sum())
    guesses = list(_slight_guesses(few.on_probes(few_overlaps < _FITS_ALREADY), few))
    # The rest move every box far, so they cannot be behind boxes that fit this well.
    if literal < _HALF_A_FIT * few.probes.image.size:
        guesses = [*_gross_guesses(few, sample), *guesses]
    best = _best_of(guesses, few, sample, literal)
    fitted = None if best is None else _tested(best, sample, overlaps)
    if fitted is None and literal >= _HARDLY_A_FIT * few.probes.image.size:
        return None
    return _or_with_frame(fitted, few, sample, overlaps)


def _slight_guesses(ill_fitting: Sample, few: Sample) -> Iterator[Guess]:
    if not few.options.get("pred_frame"):
        yield from frame_guesses(ill_fitting, few.predictions.layout)
    yield from turn_guesses(few)
    yield from shift_guesses(few)


def _gross_guesses(few: Sample, sample: Sample) -> Iterator[Guess]:
    from detecteval.formats.checks.fitting.layouts import column_guesses, layout_guesses, truth_layout_guesses

    if _has_plain_boxes(few):
        yield from layout_guesses(few)
        yield from truth_layout_guesses(few)
        yield from column_guesses(few)
    yield from stem_guesses(sample)


def _has_plain_boxes(sample: Sample) -> bool:
    """Shapes are matched whatever their boxes say, and a frame that was given has been applied to one layout."""
    return not sample.has_shapes and not sample.options.get("pred_frame")


def _total_fit(sample: Sample) -> float:
    return float(fit_of(best_overlaps(sample)).sum())


def _total_fits(readings: Sequence[Sample], few: Sample) -> list[float]:
    """Those that leave the objects of `few` alone are measured in one pass over them."""
    if not readings:
        return []
    probes = Probes.joined([reading.probes for reading in readings])
    together = fit_of(best_overlaps(few._replace(probes=probes))).reshape(len(readings), -1).sum(axis=1)
    return [
        float(fit) if reading.objects is few.objects else _total_fit(reading)
        for reading, fit in zip(readings, together, strict=True)
    ]


def _best_of(guesses: Sequence[Guess], few: Sample, sample: Sample, to_beat: float) -> Guess | None:
    """Of equals, the earliest."""
    gains = [fit - to_beat for fit in _total_fits([guess.apply(few) for guess in guesses], few)]
    best = max(gains, default=0)
    if best <= _NOISE * to_beat:
        return None

    def merit(guess: Guess) -> float:
        return round(_total_fit(guess.apply(sample)) * (1 - _COST_OF_ODDNESS * guess.oddness), 6)

    return max((guess for guess, gain in zip(guesses, gains, strict=True) if gain >= _NEARLY_BEST * best), key=merit)


def _tested(guess: Guess, sample: Sample, literal: Floats) -> Fitted | None:
    mended = guess.apply(sample)
    concerned = slice(None) if guess.concerns is None else guess.concerns(sample)
    overlaps = best_overlaps(mended)[concerned]
    literal = literal[concerned]
    if not is_clearly_better(fit_of(overlaps), fit_of(literal), is_slight=guess.is_slight):
        return None
    if not beats_chance(mended.on_probes(concerned), fit_of(overlaps)):
        return None
    return Fitted(guess, mended, overlaps, literal)


def _or_with_frame(fitted: Fitted | None, few: Sample, sample: Sample, literal: Floats) -> Fitted | None:
    """Two mistakes at once, such as corners in a letterbox, if that is clearly better than one alone."""
    from detecteval.formats.checks.fitting.layouts import layout_guesses

    if not _has_plain_boxes(few):
        return fitted
    guesses = []
    for layout in layout_guesses(few):
        for frame in frame_guesses(layout.apply(few), str(layout.options["box_format"])):
            guesses.append(_both(layout, frame))
    to_beat = _total_fit(few if fitted is None else fitted.guess.apply(few))
    so_far = sample if fitted is None else fitted.sample
    best = _best_of(guesses, few, sample, to_beat)
    if best is None or _tested(best, sample, best_overlaps(so_far)) is None:
        return fitted
    return _tested(best, sample, literal)


def _both(first: Guess, second: Guess) -> Guess:
    return second._replace(
        claim=f"{first.claim}, and {second.claim}",
        apply=functools.partial(_in_turn, first=first, second=second),
        options={**first.options, **second.options},
        remedy=f"{first.remedy} {second.remedy}",
    )


def _in_turn(sample: Sample, first: Guess, second: Guess) -> Sample:
    return second.apply(first.apply(sample))
