"""Tests that come from SciPy and statsmodels, which are imported only when one is run."""

from collections.abc import Sequence

import numpy as np

from cohort_audit.stats.arrays import Floats


def false_discovery(p_values: Sequence[float]) -> Floats:
    """Benjamini-Hochberg q values over the tests that could be run."""
    from statsmodels.stats.multitest import fdrcorrection

    q = np.array(p_values, dtype=float)
    if (run := ~np.isnan(q)).any():
        q[run] = fdrcorrection(q[run])[1]
    return q


def kruskal_wallis(groups: Sequence[Floats]) -> tuple[float, float]:
    """H and its p value, or NaN where there is nothing to compare."""
    from scipy.stats import kruskal

    # Rounding makes ties of equal values that were summed in a different order.
    groups = [group.round(10) for group in groups if len(group)]
    if len(groups) < 2 or np.ptp(np.concatenate(groups)) == 0:
        return np.nan, np.nan
    h, p = kruskal(*groups)
    return float(h), float(p)
