"""The distance between two groups' item correlations, and its permutation null.

Groups are given as cross-products of (1, items), which add, so a permutation is a matrix product.
"""

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints, Mask, divide
from cohort_audit.stats.psychometrics.correlation import pearson


def distance(a: Floats, b: Floats) -> Floats:
    """How differently items correlate in two groups: D = sqrt(sum_jk (r_jk - s_jk)^2).

    This is the Frobenius norm of the difference between the whole Pearson matrices, so each pair
    of items counts twice (Keough 2026).
    """
    return np.asarray(np.sqrt(((pearson(a) - pearson(b)) ** 2).sum(axis=(-2, -1))))


def at_matched_severity(a: Floats, b: Floats) -> tuple[Floats, Floats]:
    """Both groups' cross-products, once each band (axis -3) has the smaller group's weight.

    These are the expectations of the paper's samples, which take min(n_a, n_b) draws of each band.
    """
    weight_a, weight_b = a[..., :1, :1], b[..., :1, :1]
    shared = np.minimum(weight_a, weight_b)
    return (
        (a * divide(shared, weight_a, 0)).sum(axis=-3),
        (b * divide(shared, weight_b, 0)).sum(axis=-3),
    )


def matched_distance(a: Floats, b: Floats) -> Floats:
    """The distance at matched severity, or NaN where the groups share no band."""
    matched_a, matched_b = at_matched_severity(a, b)
    return np.where(matched_a[..., 0, 0] > 0, distance(matched_a, matched_b), np.nan)


def permuted_distances(
    units: Floats, in_first: Mask, strata: Ints, count: int, rng: np.random.Generator
) -> Floats:
    """The null of a stratified permutation test: distances after the units' group labels are
    shuffled within each stratum, which keeps each group's share of it."""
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
    largest_kept = np.partition(keys, size - 1, axis=1)[:, [size - 1]]
    chosen = keys <= largest_kept
    return np.tensordot(chosen.astype(float), units, axes=1)


def p_value(observed: float, null: Floats) -> float:
    """(1 + b) / (1 + m), where b of m permutations reach the observed value (Phipson and Smyth
    2010, Stat Appl Genet Mol Biol 9:39)."""
    # Relabelling that changes nothing must count as a tie, whatever the order of summation.
    return float((1 + (null >= observed - 1e-9).sum()) / (1 + len(null)))
