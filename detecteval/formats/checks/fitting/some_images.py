"""Mistakes that concern only some images, such as the photographs that a camera stored sideways."""

from collections.abc import Sequence

import numpy as np

from detecteval.data.arrays import Floats, Integers
from detecteval.data.problems import examples
from detecteval.formats.checks.fitting.evidence import (
    Fitted,
    Guess,
    best_overlaps,
    distinct_probes,
    fit_of,
    overlaps_of_each,
    sign_z,
)
from detecteval.formats.checks.fitting.images import is_portrait, shift_guesses, turn_guesses
from detecteval.formats.checks.fitting.sample import Sample

_DECISIVE = 0.4  # a gain in one probe's fit
_MOST_PROBES = 300
_FEWEST_WINS = 4
_LEAST_SHARE = 0.08  # of the ill-fitting probes
_LEAST_Z = 3.5
_TIMES_RIVAL = 3


def best_on_some_images(sample: Sample, overlaps: Floats) -> Fitted | None:
    """Any guess mends a few probes by chance. So it is held against its rivals: the other turns, or the other shift."""
    ill_fitting = np.flatnonzero(fit_of(overlaps) < 1 - 2 * _DECISIVE)[:_MOST_PROBES]
    ill_fitting = ill_fitting[distinct_probes(sample.on_probes(ill_fitting))]
    if ill_fitting.size < _FEWEST_WINS:
        return None
    few = sample.on_probes(ill_fitting)
    for rivals in (list(turn_guesses(few)), list(shift_guesses(few, 1))):
        if guess := _clear_winner(rivals, few, overlaps[ill_fitting]):
            return _on_images_that_gain(guess, sample, overlaps)
    return None


def _clear_winner(rivals: Sequence[Guess], few: Sample, literal: Floats) -> Guess | None:
    if not rivals:
        return None
    gains = fit_of(overlaps_of_each([guess.apply(few) for guess in rivals], few)) - fit_of(literal)
    wins: Integers = (gains >= _DECISIVE).sum(axis=1)
    most = int(wins.max())
    usual = int(np.sort(wins)[(wins.size - 1) // 2])
    if most < max(_FEWEST_WINS, _TIMES_RIVAL * usual, _LEAST_SHARE * literal.size):
        return None
    mends_most = not usual and most > literal.size / 3
    return rivals[int(wins.argmax())] if mends_most or sign_z(most, usual) >= _LEAST_Z else None


def _on_images_that_gain(guess: Guess, sample: Sample, literal: Floats) -> Fitted:
    changed = guess.apply(sample)
    overlaps = best_overlaps(changed)
    image = sample.probes.image
    gains = np.bincount(image, fit_of(overlaps) - fit_of(literal)) >= _DECISIVE / 2 * np.bincount(image).clip(1)
    concerned = gains[image]
    mended = sample.with_probes(
        image=np.where(concerned, changed.probes.image, image),
        box=np.where(concerned[:, None], changed.probes.box, sample.probes.box),
    )
    names = [str(sample.truth.images[index]) for index in np.flatnonzero(gains).tolist()]
    kind = "portrait images" if is_portrait(sample)[concerned].all() else "images"
    claim = f"{guess.claim}, on {kind} such as {examples(names[:3])}"
    return Fitted(guess._replace(claim=claim), mended, overlaps[concerned], literal[concerned])
