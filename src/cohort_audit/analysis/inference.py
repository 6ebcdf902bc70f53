"""Small pieces of inference that several analyses share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr, stdtrit

from cohort_audit.arrays import Floats
from cohort_audit.provenance.table import Estimate

NORMAL_95 = 1.96  # The paper's multiplier, kept unrefined so that its intervals come out.


@dataclass(frozen=True)
class Uncertain:
    """An estimate with its standard error and degrees of freedom."""

    value: float
    se: float
    df: float

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        """The difference of independent estimates, with Satterthwaite's degrees of freedom."""
        variances = np.array([self.se, other.se]) ** 2
        df = satterthwaite(variances, np.array([self.df, other.df]))
        return Uncertain(self.value - other.value, float(np.sqrt(variances.sum())), df)

    def within(self, multiplier: float = NORMAL_95) -> Estimate:
        margin = multiplier * self.se
        return Estimate(self.value, self.value - margin, self.value + margin)

    def critical(self, tail: float) -> float:
        return float(stdtrit(self.df, 1 - tail))

    def interval(self, tail: float) -> Estimate:
        """The t interval that leaves `tail` on each side."""
        return self.within(self.critical(tail))

    def p_value(self, null: float = 0.0) -> float:
        """Two-sided."""
        return float(2 * stdtr(self.df, -abs(self.value - null) / self.se)) if self.se else np.nan


def mean_of(values: Floats) -> Uncertain:
    """The mean of independent values. With fewer than two, its error is NaN."""
    n = len(values)
    se = float(values.std(ddof=1) / np.sqrt(n)) if n > 1 else np.nan
    return Uncertain(float(values.mean()) if n else np.nan, se, n - 1)


def satterthwaite(variances: Floats, dfs: Floats) -> float:
    spread = float((variances**2 / np.maximum(dfs, 1)).sum())
    return float(variances.sum() ** 2 / spread) if spread else np.inf


def percentile_interval(value: float, replicates: Floats, tail: float = 0.025) -> Estimate:
    defined = replicates[np.isfinite(replicates)]
    ends = np.quantile(defined, [tail, 1 - tail]) if len(defined) else [np.nan, np.nan]
    return Estimate(value, *map(float, ends))


def expanded(tail: float, units: int) -> float:
    """The tail that makes a percentile interval on few units cover (Hesterberg 2015)."""
    return float(ndtr(np.sqrt(units / (units - 1)) * stdtrit(units - 1, tail)))


def resampling_weights(units: int, replicates: int, rng: np.random.Generator) -> Floats:
    """How often each bootstrap replicate picks each unit. A statistic is then a matrix product."""
    picks = rng.integers(units, size=(replicates, units)) + units * np.arange(replicates)[:, None]
    return np.bincount(picks.ravel(), minlength=replicates * units).reshape(-1, units) * 1.0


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


def ratio(numerator: float, denominator: float) -> float:
    return float(numerator / denominator) if denominator else np.nan
