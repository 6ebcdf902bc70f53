"""Bounded weights that meet a set of totals, and a sample that needs none."""

import numpy as np
from scipy.special import expit

from cohort_audit.population.people import systematic_counts
from cohort_audit.stats.arrays import Floats, Ints

_MOST_STEPS = 60
_MOST_HALVINGS = 40
_MET = 1e-8
_CANDIDATE_SAMPLES = 100


def calibrate(
    x: Floats, start: Floats, means: Floats, bounds: tuple[float, float]
) -> Floats | None:
    """The ratios g within the bounds, nearest 1, for which sum(start g x) / sum(start) = means.

    It is None if there are none. This is the logit method of Deville and Särndal 1992, JASA 87:376:
    g = L + (U - L) expit(A x'b + log((1 - L) / (U - 1))), where A = (U - L) / ((1 - L) (U - 1)).
    Newton's method finds the b that minimises the convex dual, sum(d G(x'b)) - b'means, where d is
    a row's share of the starting weight and G' = g.
    """
    (low, high), share = bounds, start / start.sum()
    slope, shift = (high - low) / ((1 - low) * (high - 1)), np.log((1 - low) / (high - 1))

    def dual(b: Floats) -> float:
        u = x @ b
        integral = low * u + (high - low) / slope * np.logaddexp(0, slope * u + shift)
        return float(share @ integral - b @ means)

    b = np.zeros(x.shape[1])
    for _ in range(_MOST_STEPS):
        risen = expit(slope * (x @ b) + shift)
        ratios = low + (high - low) * risen
        gradient = (share * ratios) @ x - means
        if np.abs(gradient).max() < _MET:
            return np.asarray(ratios)
        rooted = x * np.sqrt(share * (high - low) * slope * risen * (1 - risen))[:, None]
        # The ridge copes with totals that repeat each other, as the levels of two axes do.
        step = np.linalg.solve(rooted.T @ rooted + 1e-12 * np.eye(len(b)), gradient)
        now = dual(b)
        tried = (b - step / 2**halvings for halvings in range(_MOST_HALVINGS))
        # Near the answer, rounding hides the last of the descent.
        if (better := next((each for each in tried if dual(each) <= now + 1e-12), None)) is None:
            break
        b = better
    return None


def balanced_sample(x: Floats, kind: Ints, chance: Floats, rng: np.random.Generator) -> Ints:
    """Rows picked once at most. A row's `kind` gives its x, and its `chance` of being picked.

    Of several systematic samples it keeps the one whose totals of x are nearest their expectation,
    in Mahalanobis distance. This is close to rejective sampling (Fuller 2009, Biometrika 96:933).
    """
    rows = np.bincount(kind, minlength=len(x))
    expected = rows * chance
    counts = np.array([systematic_counts(expected, rng) for _ in range(_CANDIDATE_SAMPLES)])
    errors = (counts - expected) @ x
    distance = (errors @ np.linalg.pinv(x.T * expected @ x, 1e-10, hermitian=True) * errors).sum(1)
    order = np.lexsort((rng.random(len(kind)), kind))
    rank = np.arange(len(kind)) - (rows.cumsum() - rows)[kind[order]]
    return np.sort(order[rank < counts[distance.argmin()][kind[order]]])
