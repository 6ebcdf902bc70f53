"""The NCHS presentation standard for proportions (Parker et al. 2017, Vital Health Stat 2(175))."""

from dataclasses import dataclass
from typing import Literal

from scipy.special import stdtrit

from cohort_audit.stats.intervals import clopper_pearson


@dataclass(frozen=True)
class Reliability:
    """A Korn-Graubard 95% interval, and whether NCHS would print the estimate."""

    n_eff: float
    low: float | None
    high: float | None
    verdict: Literal["present", "review", "suppress"]


def reliability(share: float, se: float, n: int, df: int) -> Reliability:
    interior = 0 < share < 1
    n_eff = min(n, share * (1 - share) / se**2) if interior and se else n
    if interior and df < 1:
        return Reliability(n_eff, None, None, "suppress")
    size = min(n, n_eff * (stdtrit(n - 1, 0.975) / stdtrit(df, 0.975)) ** 2) if interior else n
    low, high = clopper_pearson(share, size, 0.025)
    width = high - low
    if n_eff < 30 or width >= 0.30 or width > max(0.05, 1.3 * share):
        return Reliability(n_eff, low, high, "suppress")
    doubtful = df < 8 or not interior or width > max(0.05, 1.3 * (1 - share))
    return Reliability(n_eff, low, high, "review" if doubtful else "present")
