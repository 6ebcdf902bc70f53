"""The Wasserstein distance between a cohort's totals and a survey's, and between two such."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from cohort_audit.stats.arrays import Floats, divide
from cohort_audit.stats.intervals import Estimate, Interval

_PLAUSIBLE = 2  # Standard errors by which a gap may really be smaller than it looks.


@dataclass(frozen=True)
class Wasserstein:
    """W = sum over totals t of |F(t) - G(t)|, for the cumulative shares F and G.

    It is the least mean number of points by which scores must move to turn one distribution into
    the other (Vallender 1974, Theory Probab Appl 18:784). For given signs of the gaps, it is a
    difference in the mean of a function that moves by at most 1 a point. So its error is at most
    that of the difference in mean totals, and is that error when the scores are simply shifted.
    """

    gaps: Floats  # F - G.
    own_errors: Floats  # The standard errors of F.
    survey: Floats  # G.
    survey_errors: Floats
    own_mean: Estimate
    survey_mean: Estimate

    @property
    def value(self) -> float:
        return float(np.abs(self.gaps).sum())

    @property
    def bias(self) -> float:
        """The most that noise plausibly adds, since it counts in either direction.

        A true gap g with normal error s adds 2 s (phi(z) - z Phi(-z)) at z = |g| / s, by the mean
        of the folded normal.
        """
        errors = np.hypot(self.own_errors, self.survey_errors)
        z = np.maximum(divide(np.abs(self.gaps), errors, 0) - _PLAUSIBLE, 0)
        return float(2 * errors @ (np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi) - z * ndtr(-z)))

    def interval(self, tail: float) -> Interval:
        error = self.own_mean - self.survey_mean
        margin = error.critical(tail) * error.se
        return Interval(self.value, max(self.value - self.bias - margin, 0), self.value + margin)

    def minus(self, other: "Wasserstein", tail: float) -> Interval:
        """How much further this is from its survey figures than the other is from its own.

        With the same figures, the survey's error cancels at every total where the two cohorts lie
        on one side of it, and counts twice where they lie on opposite sides.
        """
        survey_se = self.survey_mean.se + other.survey_mean.se
        if np.allclose(self.survey, other.survey):
            opposite = np.abs(np.sign(self.gaps) - np.sign(other.gaps))
            survey_se = min(survey_se, float(opposite @ self.survey_errors))
        error = self.own_mean - other.own_mean - Estimate(0, survey_se, self.survey_mean.df)
        value, margin = self.value - other.value, error.critical(tail) * error.se
        return Interval(value, value - self.bias - margin, value + other.bias + margin)
