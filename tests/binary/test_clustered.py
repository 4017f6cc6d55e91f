"""Intervals for counts that come in clusters."""

import numpy as np
import pytest
from scipy import stats

from detecteval.binary.clustered import effective_share, rate_interval, signed_rate_interval


@pytest.mark.parametrize("events", [0, 1, 7])
def test_lone_events_in_many_images_get_the_exact_poisson_interval(events):
    images = 100_000
    interval = rate_interval(np.arange(images) < events, np.ones(images), 0.95)
    low = stats.chi2.ppf(0.025, 2 * events) / 2 if events else 0
    assert np.array(interval) * images == pytest.approx([low, stats.chi2.ppf(0.975, 2 * events + 2) / 2], rel=1e-3)


@pytest.mark.parametrize(("mean", "shape"), [(0.05, 50), (2, 50), (0.5, 0.3), (5, 0.5)])
def test_rates_are_held_however_the_events_cluster(mean, shape):
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.gamma(shape, mean / shape, (400, 2, 60)))
    rates = np.array([rate_interval(events, np.ones(60), 0.95) for events, _ in counts])
    signed = np.array([signed_rate_interval(first - second, np.ones(60), 0.95) for first, second in counts])
    assert ((rates[:, 0] <= mean) & (mean <= rates[:, 1])).mean() >= 0.93
    assert ((signed[:, 0] <= 0) & (signed[:, 1] >= 0)).mean() >= 0.93


def test_copies_of_a_trial_add_nothing():
    successes = np.arange(400) % 4 > 0
    alone, copied = (effective_share(copies * successes, np.full(400, copies), 0.95) for copies in (1, 5))
    assert (alone, copied) == pytest.approx((1, 1 / 5), rel=0.01)
