"""The chance of breaking a gateway rule at a given total, in closed form."""

import numpy as np
from scipy.special import comb

from cohort_audit.stats.arrays import Floats, Ints, Mask, divide


def independent_items(shares: Floats, gateway: Mask, cut: int) -> tuple[Floats, Floats]:
    """P(total = t) and P(violation | total = t), when the items are independent.

    `shares` runs over item distributions, items and categories. P(total = t) is the convolution of
    the items' shares. P(violation and total = t) is the same convolution without the gateway items'
    categories from `cut` up. This is the exact form of the null that Keough (2026) simulates.
    """
    below = shares.copy()
    below[:, gateway, cut:] = 0
    of_total = _sum_distribution(shares)
    return of_total, divide(_sum_distribution(below), of_total, 0)


def shuffled_items(patterns: Ints, gateway: Mask, cut: int) -> Floats:
    """The chance that a pattern's own answers, in random order, break the rule.

    It is hypergeometric: C(c, g) / C(m, g), for c answers below `cut` among m items, g of them
    gateways.
    """
    low, needed = (patterns < cut).sum(axis=1), gateway.sum()
    return np.asarray(comb(low, needed) / comb(len(gateway), needed))


def _sum_distribution(shares: Floats) -> Floats:
    distributions, items, categories = shares.shape
    distribution = np.ones((distributions, 1))
    for item in range(items):
        wider = np.zeros((distributions, distribution.shape[1] + categories - 1))
        for code in range(categories):
            wider[:, code : code + distribution.shape[1]] += distribution * shares[:, item, [code]]
        distribution = wider
    return distribution
