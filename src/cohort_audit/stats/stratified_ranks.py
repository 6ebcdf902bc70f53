"""Van Elteren's stratified rank test, at every way of cutting a sequence in two."""

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints

# As with a chi-square test's expected counts: below this, a few values decide the statistic and it
# is far from normal. It is in units of the largest squared score.
_LEAST_VARIANCE = 5


def z_at_each_cut(values: Floats | Ints, strata: Ints) -> Floats:
    """Element k tests whether the first k + 1 values rank above the rest of their strata.

    In a stratum of N values, each gets the score a = rank / (N + 1) - 1/2, with midranks for ties.
    If order does not matter, the sum T of the scores before the cut has mean 0 and variance

        V = sum over strata of  n (N - n) / (N (N - 1)) * sum(a^2),

    where n of the stratum's values lie before the cut (van Elteren 1960; Lehmann 1975, Nonpara-
    metrics, chapter 3). The result is T / sqrt(V), or NaN where V is too small to trust it.
    """
    strata = np.unique(strata, return_inverse=True)[1]
    size = np.bincount(strata)[strata]
    scores = _midranks(values, strata) / (size + 1) - 0.5
    squares = np.bincount(strata, scores**2)[strata]
    # A stratum's nth value takes n (N - n) up by N - 2n + 1.
    nth = _midranks(np.arange(len(values)), strata)
    variance = np.cumsum((size - 2 * nth + 1) * squares / np.maximum(size * (size - 1), 1))
    trusted = variance > max(_LEAST_VARIANCE * np.max(scores**2), 1e-9)
    return np.asarray(np.cumsum(scores) / np.sqrt(np.where(trusted, variance, np.nan)))


def _midranks(values: Floats | Ints, strata: Ints) -> Floats:
    """Each value's rank within its stratum, from 1."""
    levels, codes = np.unique(values, return_inverse=True)
    keys = strata * len(levels) + codes
    ordered = np.sort(keys)
    in_earlier_strata = np.searchsorted(ordered, strata * len(levels))
    below, up_to = np.searchsorted(ordered, keys), np.searchsorted(ordered, keys, side="right")
    return np.asarray((below + 1 + up_to) / 2 - in_earlier_strata)
