"""Choosing among the guesses at boxes and images: all are tried on a few probes, and the best is tested on all."""

import functools
from collections.abc import Iterator, Sequence

from detecteval.data import warning_codes
from detecteval.data.arrays import Floats
from detecteval.formats.checks.fitting.evidence import (
    Fitted,
    Guess,
    beats_chance,
    best_overlaps,
    distinct_probes,
    fit_of,
    is_clearly_better,
    overlaps_of_each,
)
from detecteval.formats.checks.fitting.frames import frame_guesses, truth_frame_guesses, usual_frame_guesses
from detecteval.formats.checks.fitting.images import shift_guesses, stem_guesses
from detecteval.formats.checks.fitting.sample import Sample
from detecteval.formats.checks.fitting.some_images import best_on_some_images

_FEW = 200  # probes, on which every guess is tried
_NEARLY_BEST = 0.9  # of the best guess's gain on the few; all such are tried on every probe
_COST_OF_ODDNESS = 0.005  # of the fit: a round number wins unless an odd one fits this much better
_NOISE = 0.02  # a gain of this share of the fit is not worth a test
_FITS_ALREADY = 0.8  # an IoU; a frame is fitted to the other probes
_HALF_A_FIT = 0.5
_POOR_FIT = 0.25


def best_reading(sample: Sample, overlaps: Floats) -> Fitted | None:
    """`overlaps` are those of the literal reading."""
    step = sample.probes.image.size // (4 * _FEW) + 1
    few = sample.on_probes(slice(0, _FEW * step, step))
    few_overlaps = overlaps[: _FEW * step : step]
    literal = float(fit_of(few_overlaps).mean())

    guesses: list[Guess] = []
    if literal < _HALF_A_FIT:  # these move every box far, so they cannot be behind boxes that fit so well
        guesses += _gross_guesses(few, sample)
    if not few.options.get("pred_frame"):
        guesses += frame_guesses(few.on_probes(few_overlaps < _FITS_ALREADY), few.predictions.layout)
    guesses += shift_guesses(few, 1)
    fitted = _best_of(guesses, few, sample, overlaps)

    # The wide search costs too much for boxes that show no sign of trouble.
    if fitted is not None or literal < _POOR_FIT:
        fitted = _best_of([*guesses, *_rare_guesses(few)], few, sample, overlaps) or fitted
    on_some = None if fitted and fit_of(fitted.overlaps).mean() >= _POOR_FIT else best_on_some_images(sample, overlaps)
    return on_some or fitted


def _gross_guesses(few: Sample, sample: Sample) -> Iterator[Guess]:
    from detecteval.formats.checks.fitting.distortions import exchange_guesses
    from detecteval.formats.checks.fitting.layouts import column_guesses, layout_guesses, truth_layout_guesses

    if _has_plain_boxes(few):
        yield from layout_guesses(few)
        yield from truth_layout_guesses(few)
        yield from column_guesses(few)
        yield from exchange_guesses()
    yield from stem_guesses(sample)


def _rare_guesses(few: Sample) -> Iterator[Guess]:
    """Among them, two mistakes at once, such as corners in a letterbox."""
    from detecteval.formats.checks.fitting.distortions import offset_guesses
    from detecteval.formats.checks.fitting.layouts import layout_guesses

    for distance in (2, 3):
        yield from shift_guesses(few, distance)
    if not _has_plain_boxes(few):
        return
    yield from offset_guesses(few)
    yield from usual_frame_guesses(few)
    yield from truth_frame_guesses(few)
    for layout in layout_guesses(few):
        for frame in frame_guesses(layout.apply(few), str(layout.options["box_format"])):
            yield _both(layout, frame)


def _has_plain_boxes(sample: Sample) -> bool:
    """Shapes are matched whatever their boxes say, and a frame that was given has been applied to one layout."""
    return not sample.has_shapes and not sample.options.get("pred_frame")


def _best_of(guesses: Sequence[Guess], few: Sample, sample: Sample, literal: Floats) -> Fitted | None:
    """Of equals, the earliest; and only if it passes the test."""
    as_read, *fits = fit_of(overlaps_of_each([few, *(guess.apply(few) for guess in guesses)], few)).sum(axis=1)
    best_gain = max(fits, default=0) - as_read
    if best_gain <= _NOISE * as_read:
        return None

    def merit(guess: Guess) -> float:
        fit = float(fit_of(best_overlaps(guess.apply(sample))).sum())
        return round(fit * (1 - _COST_OF_ODDNESS * guess.oddness), 6)

    finalists = [guess for guess, fit in zip(guesses, fits, strict=True) if fit - as_read >= _NEARLY_BEST * best_gain]
    return _tested(max(finalists, key=merit), sample, literal)


def _tested(guess: Guess, sample: Sample, literal: Floats) -> Fitted | None:
    mended = guess.apply(sample)
    overlaps = best_overlaps(mended)
    # A parked object has the same error in every image, which proves a wrong frame no more than it does once.
    is_frame = guess.code in (warning_codes.BOXES_RESIZED, warning_codes.BOXES_DISPLACED)
    witnesses = distinct_probes(sample) if is_frame else slice(None)
    if not is_clearly_better(fit_of(overlaps[witnesses]), fit_of(literal[witnesses]), is_slight=guess.is_slight):
        return None
    return Fitted(guess, mended, overlaps, literal) if beats_chance(mended, fit_of(overlaps)) else None


def _both(first: Guess, second: Guess) -> Guess:
    return second._replace(
        claim=f"{first.claim}, and {second.claim}",
        apply=functools.partial(_in_turn, first=first, second=second),
        options={**first.options, **second.options},
        remedy=f"{first.remedy} {second.remedy}",
        oddness=second.oddness + 4,
    )


def _in_turn(sample: Sample, first: Guess, second: Guess) -> Sample:
    return second.apply(first.apply(sample))
