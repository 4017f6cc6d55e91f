"""The exact test for few images: if two models are alike, it does not matter which of them answered each image."""

import functools
from collections.abc import Sequence

import numpy as np

from detecteval.analysis.weighable import Weighable
from detecteval.data.arrays import Array, Bytes, Floats, mean_of_defined

_MOST_ENUMERATED = 12  # clusters; with more, exchanges are drawn at random
_ENOUGH_AS_LARGE = 50  # drawing stops here, since p is then known to about a seventh (Besag and Clifford)
_FIRST_DRAWS = 128
_MOST_DRAWS = 400_000
_MOST_WEIGHTS = 8_000_000  # at once
_ROUNDING_ERROR = 1e-12


def exchange_p(baseline: Sequence[Weighable], model: Sequence[Weighable], least_p: float, seed: int) -> float:
    """The two-sided p for the mean difference of these numbers. It is resolved to well under `least_p`."""
    used = np.unique(np.concatenate([number.clusters() for number in (*baseline, *model)]))

    def place(cluster: Array, side: int) -> Array:
        return (np.searchsorted(used, cluster) + side * used.size).astype(np.int32)

    pairs = [
        first.renumbered(functools.partial(place, side=0)).beside(second.renumbered(functools.partial(place, side=1)))
        for first, second in zip(baseline, model, strict=True)
    ]
    (observed,) = _differences(pairs, np.zeros((used.size, 1), np.uint8))

    def as_large(exchanged: Bytes) -> int:
        """An exchange that leaves the difference undefined counts, to be safe."""
        return int(np.count_nonzero(~(np.abs(_differences(pairs, exchanged)) < abs(observed) - _ROUNDING_ERROR)))

    if used.size <= _MOST_ENUMERATED:
        every = (np.arange(2**used.size) >> np.arange(used.size)[:, None]) & 1
        return as_large(every.astype(np.uint8)) / len(every.T)

    rng = np.random.default_rng(seed)
    most_draws = min(_MOST_DRAWS, _ENOUGH_AS_LARGE / least_p)
    count = drawn = 0
    while count < _ENOUGH_AS_LARGE and drawn < most_draws:
        draws = min(max(drawn, _FIRST_DRAWS), _MOST_WEIGHTS // used.size + 1)
        count += as_large(rng.integers(0, 2, (used.size, draws), np.uint8))
        drawn += draws
    return (count + 1) / (drawn + 1)


def _differences(pairs: Sequence[Weighable], exchanged: Bytes) -> Floats:
    """`exchanged` flags, by [cluster, draw], where the two models trade predictions."""
    kept = exchanged ^ np.uint8(1)
    as_baseline = np.vstack([kept, exchanged])
    as_model = np.vstack([exchanged, kept])
    differences = np.column_stack([pair.under(as_model) - pair.under(as_baseline) for pair in pairs])
    return np.asarray(mean_of_defined(differences))
