"""Intervals for the ratio of two independent estimates."""

from dataclasses import dataclass

import numpy as np

from cohort_audit.stats.arrays import ratio
from cohort_audit.stats.intervals import Estimate, Interval, clopper_pearson


@dataclass(frozen=True)
class Fieller:
    """The ratios r with (x - r y)^2 <= t^2 (se_x^2 + r^2 se_y^2) (Fieller 1954, JRSS B 16:175)."""

    numerator: Estimate
    denominator: Estimate

    def interval(self, tail: float) -> Interval:
        """The ratios that are not rejected. It has no ends when the denominator may be zero."""
        value = ratio(self.numerator.value, self.denominator.value)
        a, b, c = self._quadratic(tail)
        if not a > 0:
            return Interval(value, np.nan, np.nan)
        root = float(np.sqrt(max(b**2 - a * c, 0)))
        return Interval(value, (b - root) / a, (b + root) / a)

    def rejects(self, band: tuple[float, float], tail: float) -> bool:
        """Whether every ratio in the band is rejected, be the interval bounded or not."""
        a, b, c = self._quadratic(tail)
        candidates = [*band, float(np.clip(b / a, *band))] if a > 0 else band
        return all(a * r**2 - 2 * b * r + c > 0 for r in candidates)

    def _quadratic(self, tail: float) -> tuple[float, float, float]:
        """The coefficients of a r^2 - 2 b r + c, which is positive where r is rejected."""
        x, y = self.numerator, self.denominator
        t = (x - y).critical(tail)
        return y.value**2 - (t * y.se) ** 2, x.value * y.value, x.value**2 - (t * x.se) ** 2


def share_ratio(share: Estimate, size: float, benchmark: Estimate, tail: float) -> Interval:
    """A share p over a benchmark share q, by MOVER (Zou and Donner 2008, Stat Med 27:1693).

    p has the exact binomial interval (l, u) at its effective size, p (1 - p) / se^2 or `size`,
    whichever is less (Korn and Graubard 1998), so a share of 0 has an upper limit. With
    m = t se_q / q, the ends are p / q times exp(-hypot(log(p / l), m)) and
    exp(hypot(log(u / p), m)).
    """
    p = float(np.clip(share.value, 0, 1))
    if 0 < p < 1 and share.se > 0:
        size = min(size, p * (1 - p) / share.se**2)
    low, high = clopper_pearson(p, size, tail)
    margin = benchmark.critical(tail) * ratio(benchmark.se, benchmark.value)

    def widening(own: float) -> float:
        # hypot(own, margin) - own, in a form that stays finite when the share is 0.
        return float(np.exp(margin**2 / (np.hypot(own, margin) + own))) if margin else 1.0

    down = np.log(p / low) if low else np.inf
    up = np.log(high / p) if p else np.inf
    ends = Interval(p, low / widening(down), high * widening(up))
    return ends.scaled(ratio(1, benchmark.value))
