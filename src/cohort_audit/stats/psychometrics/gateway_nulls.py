"""The chance of breaking a gateway rule at a given total, in closed form."""

import numpy as np
from scipy.special import comb

from cohort_audit.stats.arrays import Floats, Ints, Mask, divide


def independent_items(shares: Floats, gateway: Mask, cut: int) -> tuple[Floats, Floats]:
    """For independent items with these category shares (pools, items, categories), return the
    chance of each total, and the chance at that total that every gateway item is below `cut`."""
    below = shares.copy()
    below[:, gateway, cut:] = 0
    reached = _sum_distribution(shares)
    return reached, divide(_sum_distribution(below), reached, 0)


def shuffled_items(patterns: Ints, gateway: Mask, cut: int) -> Floats:
    """The chance that a pattern's own answers, in random order, break the rule."""
    low, needed = (patterns < cut).sum(axis=1), gateway.sum()
    return np.asarray(comb(low, needed) / comb(len(gateway), needed))


def _sum_distribution(shares: Floats) -> Floats:
    pools, items, categories = shares.shape
    distribution = np.ones((pools, 1))
    for item in range(items):
        wider = np.zeros((pools, distribution.shape[1] + categories - 1))
        for code in range(categories):
            wider[:, code : code + distribution.shape[1]] += distribution * shares[:, item, [code]]
        distribution = wider
    return distribution
