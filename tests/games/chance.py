"""Checks on counts that should follow a law of chance. The samples are seeded, so none is flaky."""

import math

from scipy.special import chdtrc


def assert_proportional(counts, weights):
    """A chi-squared test, which also refuses a fit too good to be chance."""
    assert set(counts) == set(weights)
    scale = sum(counts.values()) / sum(weights.values())
    statistic = sum((counts[key] - weight * scale) ** 2 / (weight * scale) for key, weight in weights.items())
    assert 1e-4 < chdtrc(len(weights) - 1, statistic) < 1 - 1e-4


def assert_rate(hits, trials, rate):
    allowed = 4 * math.sqrt(rate * (1 - rate) / trials)
    assert allowed < rate / 5, "too few trials to tell"
    assert abs(hits / trials - rate) < allowed
