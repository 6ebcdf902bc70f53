"""The distance between two noisy vectors: the root mean square, and the largest gap."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri, stdtrit

from cohort_audit.stats.arrays import Floats, divide
from cohort_audit.stats.intervals import Interval


@dataclass(frozen=True)
class Distance:
    """The root mean square of a true difference, from an estimate d with covariance V.

    Over m entries, E|d|^2 = |true|^2 + tr V, so the estimate is sqrt((|d|^2 - tr V) / m). Noise
    along the true difference moves |d| with some variance s^2, and the noise across it adds
    tr V - s^2 to |d|^2, so the ends are sqrt(((|d| -+ z s)^2 - tr V + s^2) / m). The lower end
    takes s^2 = d'Vd / d'd (the delta method). The upper end, on which a pass rests, takes V's
    largest eigenvalue, because noise that shortens d also turns it away from the truth.
    """

    length: Floats  # |d| / sqrt(m). It and the next have the leading axes of d.
    along: Floats  # d'Vd / d'd / m.
    worst: float  # The largest eigenvalue / m.
    noise: float  # tr V / m.

    def interval(self, tail: float) -> Interval:
        value = np.sqrt(np.maximum(self.length**2 - self.noise, 0))
        return Interval(float(value), float(self.end(tail)), float(self.end(1 - tail)))

    def end(self, probability: float) -> Floats:
        variance = self.worst if probability > 0.5 else self.along
        moved = np.maximum(self.length + ndtri(probability) * np.sqrt(variance), 0)
        return np.asarray(np.sqrt(np.maximum(moved**2 - self.noise + variance, 0)))


def distance_of(difference: Floats, root: Floats) -> Distance:
    """`root` gives the covariance of the difference as root' root."""
    m, squares = difference.shape[-1], (difference**2).sum(axis=-1)
    along = divide(((difference @ root.T) ** 2).sum(axis=-1), squares, 0)
    worst, trace = np.linalg.eigvalsh(root @ root.T)[-1], (root**2).sum()
    return Distance(np.sqrt(squares / m), along / m, float(worst / m), float(trace / m))


def largest_gap(difference: Floats, errors: Floats, df: float, tail: float) -> Interval:
    """The largest |difference|, which for cumulative shares is Kolmogorov's D.

    It is under a limit only if every difference is, so the upper end is the largest of their
    upper ends. It is over a limit if any is, so the lower end is Bonferroni's.
    """
    gaps = np.abs(difference)
    low = (gaps - stdtrit(df, 1 - tail / len(gaps)) * errors).max()
    return Interval(gaps.max(), max(low, 0), (gaps + stdtrit(df, 1 - tail) * errors).max())
