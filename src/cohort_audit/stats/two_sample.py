"""The difference between one statistic's values in two independent samples."""

from dataclasses import dataclass, replace

import numpy as np

from cohort_audit.stats.intervals import Estimate


@dataclass(frozen=True)
class Statistic:
    """A value, with the variance that its own sample shows and the units that it rests on."""

    value: float
    variance: float
    size: float

    def as_percent(self) -> "Statistic":
        """A share of 0 or 1 is not certain. It takes the variance that it would have with one more
        row of each kind (Agresti and Caffo 2000, Am Stat 54:280)."""
        least = (self.size + 1) / (self.size + 2) ** 3
        return Statistic(100 * self.value, 100**2 * max(self.variance, least), self.size)

    def shifted(self, by: float) -> "Statistic":
        return replace(self, value=self.value + by)


def difference_of(new: Statistic, old: Statistic) -> Estimate:
    """new - old, with Welch's degrees of freedom (Welch 1947, Biometrika 34:28).

    A small sample of skewed scores or rare events often shows too little variance, just when its
    value is off. So each side takes its own variance v or, if larger, the one that it would have
    with no change: the pooled variance of a unit, sum(n^2 v) / sum(n), over its size n.
    """
    pooled = sum(side.size**2 * side.variance for side in (new, old)) / (new.size + old.size)
    first, second = (
        Estimate(side.value, np.sqrt(max(side.variance, pooled / side.size, 0)), side.size - 1)
        for side in (new, old)
    )
    return first - second
