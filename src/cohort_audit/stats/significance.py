"""Tests that come from SciPy and statsmodels, which are imported only when one is run."""

from collections.abc import Sequence

import numpy as np

from cohort_audit.stats.arrays import Floats


def false_discovery(p_values: Sequence[float]) -> Floats:
    """q values over the m tests that could be run: q_(i) = min over j >= i of m p_(j) / j.

    Benjamini and Hochberg 1995, J R Stat Soc B 57:289.
    """
    from statsmodels.stats.multitest import fdrcorrection

    q = np.array(p_values, dtype=float)
    if (run := ~np.isnan(q)).any():
        q[run] = fdrcorrection(q[run])[1]
    return q


def kruskal_wallis(groups: Sequence[Floats]) -> tuple[float, float]:
    """H and its chi-squared p value, or NaN where there is nothing to compare.

    H = 12 / (N (N + 1)) * sum(R^2 / n) - 3 (N + 1), over the groups' rank sums R, corrected for
    ties (Kruskal and Wallis 1952, J Am Stat Assoc 47:583).
    """
    from scipy.stats import kruskal

    # Rounding makes ties of equal values that were summed in a different order.
    groups = [group.round(10) for group in groups if len(group)]
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return np.nan, np.nan
    h, p = kruskal(*groups)
    return float(h), float(p)
