"""The distance between two groups' item correlations, and its permutation null.

Groups are given as cross-products of (1, items), which add, so a permutation is a matrix product.
"""

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints, Mask, divide
from cohort_audit.stats.psychometrics.correlation import pearson


def distance(a: Floats, b: Floats) -> Floats:
    """The Frobenius norm of the difference between the two Pearson matrices."""
    return np.asarray(np.sqrt(((pearson(a) - pearson(b)) ** 2).sum(axis=(-2, -1))))


def matched_distance(a: Floats, b: Floats) -> Floats:
    """The distance once each severity band (axis -3) has the smaller group's weight in both."""
    weight_a, weight_b = a[..., :1, :1], b[..., :1, :1]
    shared = np.minimum(weight_a, weight_b)
    matched = [(x * divide(shared, w, 0)).sum(axis=-3) for x, w in ((a, weight_a), (b, weight_b))]
    return np.where(shared.sum(axis=(-3, -2, -1)) > 0, distance(*matched), np.nan)


def permuted_distances(
    units: Floats, in_first: Mask, strata: Ints, count: int, rng: np.random.Generator
) -> Floats:
    """Distances after shuffling the units' group labels within each stratum."""
    first = np.zeros((count, *units.shape[1:]))
    for stratum in np.unique(strata):
        own = strata == stratum
        first += random_sums(units[own], int(in_first[own].sum()), count, rng)
    return distance(first, units.sum(axis=0) - first)


def random_sums(units: Floats, size: int, count: int, rng: np.random.Generator) -> Floats:
    """Sums of `size` units drawn without replacement, `count` times over."""
    if size in (0, len(units)):
        return np.broadcast_to(units[:size].sum(axis=0), (count, *units.shape[1:]))
    keys = rng.random((count, len(units)))
    chosen = keys <= np.partition(keys, size - 1, axis=1)[:, size - 1 : size]
    return np.tensordot(chosen.astype(float), units, axes=1)


def p_value(observed: float, null: Floats) -> float:
    # Relabelling that changes nothing must count as a tie, whatever the order of summation.
    return float((1 + (null >= observed - 1e-9).sum()) / (1 + len(null)))
