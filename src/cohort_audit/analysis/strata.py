"""A cohort's means in the survey's own cells, so that like is compared with like.

Personas that a design fixes are not a sample, so their spread is not error: only the variation
between draws is. Where several personas share every trait, they are a sample, and are the units.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cohort_audit.analysis.cells import Cells, Pools
from cohort_audit.analysis.evidence import Evidence, Group, UnsupportedError, once
from cohort_audit.analysis.inference import Uncertain
from cohort_audit.arrays import Floats, Ints, Mask, divide, sum_by
from cohort_audit.survey.reference import Cross


@dataclass(frozen=True)
class Means:
    """Some strata's simulated means."""

    value: Floats
    variance: Floats
    wobble: Floats  # The sum of variance^2 / df over its parts, for Satterthwaite's rule.
    inverse_n: Floats  # The variance that a score of variance 1 would give.

    def combine(self, coefficients: Floats) -> Uncertain:
        variance, wobble = coefficients**2 @ self.variance, coefficients**4 @ self.wobble
        df = variance**2 / wobble if wobble > 0 else np.inf
        return Uncertain(float(coefficients @ self.value), float(np.sqrt(variance)), float(df))

    def take(self, rows: Ints | Mask) -> "Means":
        return Means(self.value[rows], self.variance[rows], self.wobble[rows], self.inverse_n[rows])


@dataclass(frozen=True)
class Matched:
    """The strata that both the cohort and the survey have."""

    source: Cells
    survey: Cross
    at: Ints  # Each stratum's position in `survey`.
    means: Means
    coverage: float  # Their share of the adults whom the corpus's levels describe.

    @property
    def cells(self) -> list[tuple[str | None, ...]]:
        return [self.survey.cells[at] for at in self.at]

    def level(self, axis: str) -> NDArray[np.str_]:
        column = self.survey.axes.index(axis)
        return np.array([cell[column] for cell in self.cells], dtype=str)

    def within(self, group: Group) -> "Matched":
        if group.axis is None:
            return self
        rows = self.level(group.axis) == group.level
        return replace(
            self, source=group.of(self.source), at=self.at[rows], means=self.means.take(rows)
        )

    @property
    def weights(self) -> Floats:
        """Each stratum's population, by PSU."""
        return self.survey.weight[:, self.at]

    @property
    def distributions(self) -> Floats:
        """Real adults' share at each total, within each stratum."""
        histogram = self.survey.histogram[self.at]
        return np.asarray(histogram / histogram.sum(axis=1, keepdims=True))

    @property
    def shares(self) -> Floats:
        population = self.weights.sum(axis=0)
        return np.asarray(population / population.sum())


def match(
    evidence: Evidence,
    cells: Cells,
    scores: Floats | None = None,
    including: str | None = None,
    by_proxy: bool = False,
) -> Matched:
    """Hold equal as many axes as the survey can, and drop the strata that either side lacks."""
    reference = evidence.require_reference()
    anchored = _counterparts(evidence, including if by_proxy else None)
    survey = reference.strata(reference.crossable(anchored, including))
    for axis in survey.axes:
        cells = cells.where(axis, *anchored[axis])
    strata = cells.pool(*survey.axes)
    theirs = [
        tuple(anchored[axis][str(level)] for axis, level in zip(survey.axes, cell, strict=True))
        for cell in strata.labels(survey.axes)
    ]
    at = np.array([survey.position.get(cell, -1) for cell in theirs], dtype=int)
    if not (shared := at >= 0).any():
        raise UnsupportedError("No valid draw has a counterpart in the survey.")

    scores = cells.tally.scores if scores is None else scores
    means = (_of_patients if _is_sample(evidence) else _of_draws)(strata, scores, survey.axes)
    described = [
        all(level in anchored[a].values() for a, level in zip(survey.axes, cell, strict=True))
        for cell in survey.cells
    ]
    population = survey.weight.sum(axis=0)
    coverage = float(population[at[shared]].sum() / population[described].sum())
    return Matched(cells, survey, at[shared], means.take(shared), coverage)


def doubt_about(evidence: Evidence, matched: Matched) -> str | None:
    """Why an estimate over these strata must not pass, however narrow its interval."""
    if matched.coverage < evidence.method.tolerance.min_coverage:
        return f"Missing cells leave only {matched.coverage:.0%} of its population covered."
    if not np.any(matched.means.variance > 0):
        return "Its draws never vary, so their error cannot be estimated."
    return None


@once
def real_people(evidence: Evidence) -> Matched | None:
    """The survey's cells for the corpus's design, or None where there are none."""
    try:
        return match(evidence, evidence.frame)
    except UnsupportedError:
        return None


@once
def _counterparts(evidence: Evidence, proxied: str | None) -> dict[str, dict[str, str]]:
    """Axis -> the corpus's level -> the survey's."""
    known = evidence.require_reference().anchors
    return {
        name: {key: level.proxy for key, level in axis.levels.items() if level.proxy}
        if name == proxied
        else {key: key for key in axis.levels if evidence.anchor(Group(name, key))}
        for name, axis in evidence.axes.items()
        if name in known
    }


@once
def _is_sample(evidence: Evidence) -> bool:
    grid = evidence.grid
    return len(grid.pool("model", "persona")) > len(grid.pool("model", *evidence.axes))


def _of_draws(strata: Pools, scores: Floats, axes: tuple[str, ...]) -> Means:
    """Give each model and framing equal weight, and each draw equal weight within them."""
    each, blocks = strata.cells.each(), strata.cells.pool(*axes, "model", "framing")
    blocks_in_stratum = np.bincount(strata.member[blocks.first])
    share = each.n / blocks.n[blocks.member] / blocks_in_stratum[strata.member]
    # A lone draw borrows the variance of all the draws, which errs on the wide side.
    everything = strata.cells.pool()
    variance = np.where(each.n > 1, each.variance_of(scores), everything.variance_of(scores))
    parts = share**2 * variance / each.n
    return Means(
        value=strata.sum(share * each.mean_of(scores)),
        variance=strata.sum(parts),
        wobble=strata.sum(parts**2 / np.maximum(each.n - 1, 1)),
        inverse_n=strata.sum(share**2 / each.n),
    )


def _of_patients(strata: Pools, scores: Floats, _axes: tuple[str, ...]) -> Means:
    """Give each patient equal weight, however many draws and framings they have."""
    patients = strata.cells.pool("persona")
    stratum, values = strata.member[patients.first], patients.mean_of(scores)
    n = np.bincount(stratum).astype(float)
    mean = sum_by(stratum, values, len(n)) / n
    spread = divide(sum_by(stratum, (values - mean[stratum]) ** 2, len(n)), n - 1)
    variance = np.where(n > 1, spread, values.var(ddof=1) if len(values) > 1 else np.nan) / n
    return Means(mean, variance, variance**2 / np.maximum(n - 1, 1), 1 / n)
