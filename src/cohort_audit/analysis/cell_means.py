"""Simulated means in demographic strata, with the error that the draws leave in them.

Personas that a design fixes are not a sample, so their spread is not error: only the variation
between draws is. Where several personas share every trait, they are a sample, and are the units.
"""

from dataclasses import dataclass

import numpy as np

from cohort_audit.analysis.selection import Partition
from cohort_audit.stats.arrays import Floats, Ints, Mask, divide, sum_by
from cohort_audit.stats.intervals import Estimate


@dataclass(frozen=True)
class Means:
    """One entry for each stratum."""

    value: Floats
    variance: Floats
    wobble: Floats  # The sum of variance^2 / df over its parts, for Satterthwaite's rule.
    inverse_n: Floats  # The variance that a score of variance 1 would give.
    drift: Floats  # What its mix of other traits would add to real adults' mean.

    def combine(self, coefficients: Floats) -> Estimate:
        """A linear combination, less its drift. Half of that correction is counted as error."""
        drift = coefficients @ self.drift
        variance = coefficients**2 @ self.variance + (drift / 2) ** 2
        wobble = coefficients**4 @ self.wobble
        df = variance**2 / wobble if wobble > 0 else np.inf
        value = coefficients @ self.value - drift
        return Estimate(float(value), float(np.sqrt(variance)), float(df))

    def take(self, rows: Ints | Mask) -> "Means":
        return Means(*(column[rows] for column in vars(self).values()))


def of_draws(strata: Partition, axes: tuple[str, ...], scores: Floats, drift: Floats) -> Means:
    """Give each model and framing equal weight, and each draw equal weight within them."""
    entries, blocks = (
        strata.selection.entries(),
        strata.selection.group_by(*axes, "model", "framing"),
    )
    blocks_in_stratum = np.bincount(strata.member[blocks.first])
    share = entries.n / blocks.n[blocks.member] / blocks_in_stratum[strata.member]
    overall = strata.selection.group_by().variance_of(scores)[0]
    variance, df = _borrowing(entries.variance_of(scores), entries.n, overall)
    parts = share**2 * variance / entries.n
    return Means(
        value=strata.sum(share * entries.mean_of(scores)),
        variance=strata.sum(parts),
        wobble=strata.sum(parts**2 / df),
        inverse_n=strata.sum(share**2 / entries.n),
        drift=strata.sum(share * drift),
    )


def of_patients(strata: Partition, _axes: tuple[str, ...], scores: Floats, drift: Floats) -> Means:
    """Give each patient equal weight, however many draws and framings they have."""
    personas = strata.selection.group_by("persona")
    stratum, values = strata.member[personas.first], personas.mean_of(scores)
    # Each draw of a pooled persona is a patient of its own.
    count = np.where(strata.selection.distinct[personas.first], personas.n, 1)
    within = np.nan_to_num(personas.variance_of(scores)) * (count - 1)

    def total(by_persona: Floats) -> Floats:
        return sum_by(stratum, by_persona, len(strata))

    n = total(count)
    mean = total(count * values) / n
    spread = divide(total(within + count * (values - mean[stratum]) ** 2), n - 1)
    squares = within + count * (values - np.average(values, weights=count)) ** 2
    variance, df = _borrowing(spread, n, float(divide(squares.sum(), n.sum() - 1)))
    return Means(
        mean,
        variance / n,
        (variance / n) ** 2 / df,
        1 / n,
        total(count * drift[personas.first]) / n,
    )


def _borrowing(variances: Floats, n: Floats, overall: float) -> tuple[Floats, Floats]:
    """Lone observations share the overall variance, which errs wide, and its degrees of freedom."""
    lone = n == 1
    shared_df = max((n.sum() - 1) / max(lone.sum(), 1), 1)
    return np.where(lone, overall, variances), np.where(lone, shared_df, n - 1)
