"""Do the items hang together as in people? A polychoric one-factor solution, bootstrapped."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.analysis.checks.check import Comparison, check, require_draws
from cohort_audit.analysis.evidence import Evidence, once
from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.units import resampling_units
from cohort_audit.provenance.table import Measure
from cohort_audit.settings.method import Tolerances
from cohort_audit.stats.arrays import Floats
from cohort_audit.stats.intervals import Interval
from cohort_audit.stats.psychometrics.correlation import as_matrix, polychoric
from cohort_audit.stats.psychometrics.factor import (
    congruence,
    eigenvalue_ratio,
    least_squares,
    root_mean_square,
)
from cohort_audit.stats.psychometrics.indicators import pair_tables
from cohort_audit.stats.resampling import expanded_tail, percentile_interval, resampling_weights

_CRITERIA = 4
_REPLICATES_AT_ONCE = 250


@dataclass(frozen=True)
class Solution:
    """Loadings and the ratio of the first two eigenvalues; replicates have a leading axis."""

    loadings: Floats
    dominance: Floats


def solve(tables: Floats, bound: float) -> Solution:
    correlations = as_matrix(polychoric(tables, bound))
    return Solution(least_squares(correlations), eigenvalue_ratio(correlations))


def bootstrap(units: Floats, weights: Floats, bound: float) -> Solution:
    """Refit for each row of weights on the units' two-way tables, starting from the full fit."""
    rho = polychoric(units.sum(axis=0), bound)
    tables = (
        np.tensordot(weights[at : at + _REPLICATES_AT_ONCE], units, axes=1)
        for at in range(0, len(weights), _REPLICATES_AT_ONCE)
    )
    correlations = as_matrix(np.concatenate([polychoric(t, bound, rho, 5e-3) for t in tables]))
    loadings = least_squares(correlations, start=least_squares(as_matrix(rho)), tolerance=1e-4)
    return Solution(loadings, eigenvalue_ratio(correlations))


@once
def survey_solution(evidence: Evidence) -> Solution | None:
    if evidence.reference is None:
        return None
    patterns, codes = evidence.reference.patterns, evidence.instrument.codes
    tables = pair_tables(csr_array(patterns.weight[None]), patterns.answers - codes[0], len(codes))
    return solve(tables[0], evidence.method.max_correlation)


@check(
    "Do the items hang together as in people?",
    use="studying how symptoms go together",
    subject="criterion",
    applies=lambda evidence: evidence.require_items(at_least=3),
    value=Measure(
        "Value",
        "From a one-factor least-squares fit to the polychoric correlations: the lowest loading, "
        "the first eigenvalue over the second, Tucker's congruence with the survey's loadings, or "
        "the root mean square difference from them. Intervals are from a persona bootstrap.",
        "ratio",
        "both",
    ),
    survey=Measure("Real adults", "The same in the weighted survey.", "ratio", "survey"),
)
def structure(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    require_draws(evidence, selection.draws)
    method, rng, real = evidence.method, evidence.rng(selection), survey_solution(evidence)
    categories = len(evidence.instrument.codes)
    units = pair_tables(resampling_units(selection, rng), selection.tally.in_range, categories)
    fit = solve(units.sum(axis=0), method.max_correlation)
    weights = resampling_weights(len(units), method.replicates, rng)
    replicates = bootstrap(units, weights, method.max_correlation)

    tail, guarded = (expanded_tail(a, len(units)) for a in (method.alpha, method.alpha / _CRITERIA))
    criteria = _general_factor(fit, replicates, real, method.tolerance, guarded)
    if real:
        criteria += _likeness(fit, replicates, real, method.tolerance, guarded)
    for criterion in criteria:
        least, most = criterion.tolerance
        estimate = percentile_interval(criterion.value, criterion.replicates, tail)
        # A floor that real people miss says nothing about a cohort.
        measurable = criterion.survey is None or criterion.survey >= least
        yield Comparison(
            criterion.name,
            criterion.what,
            selection,
            Interval(estimate.value, min(estimate), max(estimate)),
            criterion.tolerance,
            outside=measurable and not least <= criterion.best_case <= most,
            measurable=measurable,
            doubt=None if real else "There is no survey to compare its loadings with.",
            details={} if criterion.survey is None else {"survey": criterion.survey},
        )


@dataclass(frozen=True)
class _Criterion:
    name: str
    what: str
    value: float
    replicates: Floats
    best_case: float  # Noise makes every criterion look worse, so a fail is judged on this.
    tolerance: tuple[float, float]
    survey: float | None = None


def _general_factor(
    fit: Solution, replicates: Solution, real: Solution | None, limits: Tolerances, tail: float
) -> list[_Criterion]:
    """R1: every item loads on one factor, and that factor dominates."""
    low, high = np.quantile(replicates.dominance, [tail, 1 - tail])
    return [
        _Criterion(
            "lowest_loading",
            "the lowest loading on a general factor",
            float(fit.loadings.min()),
            replicates.loadings.min(axis=1),
            np.quantile(replicates.loadings, 1 - tail / len(fit.loadings), axis=0).min(),
            (limits.min_loading, np.inf),
            float(real.loadings.min()) if real else None,
        ),
        _Criterion(
            "eigenvalue_ratio",
            "the first eigenvalue over the second",
            float(fit.dominance),
            replicates.dominance,
            max(high, float(fit.dominance) ** 2 / low),
            (limits.min_eigenvalue_ratio, np.inf),
            float(real.dominance) if real else None,
        ),
    ]


def _likeness(
    fit: Solution, replicates: Solution, real: Solution, limits: Tolerances, tail: float
) -> list[_Criterion]:
    """R2: the loadings have the survey's pattern and size.

    By the triangle inequality, the truth is no nearer the survey than the estimate is, less the
    radius of the estimate's confidence region.
    """
    phi = float(congruence(fit.loadings, real.loadings))
    turn = np.quantile(np.arccos(congruence(replicates.loadings, fit.loadings)), 1 - tail)
    distance = float(root_mean_square(fit.loadings - real.loadings))
    return [
        _Criterion(
            "congruence",
            "the congruence of its loadings with the survey's",
            phi,
            congruence(replicates.loadings, real.loadings),
            np.cos(max(np.arccos(phi) - turn, 0)),
            (limits.min_congruence, np.inf),
        ),
        _Criterion(
            "loading_difference",
            "the typical difference of its loadings from the survey's",
            distance,
            root_mean_square(replicates.loadings - real.loadings),
            distance
            - float(np.quantile(root_mean_square(replicates.loadings - fit.loadings), 1 - tail)),
            (-np.inf, limits.max_loading_difference),
        ),
    ]
