"""Ranking cohorts by their distance from the population."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from cohort_audit.analysis.cohort.cohort import Cohort, cohorts
from cohort_audit.analysis.cohort.standardisation import questions
from cohort_audit.analysis.cohort.units import block_means
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.runs.statistics import weighted_mean
from cohort_audit.corpus.corpus import ALL
from cohort_audit.stats.intervals import Interval
from cohort_audit.stats.wasserstein import Wasserstein


@dataclass(frozen=True)
class Placing:
    """One cohort's place among several."""

    rank: int
    distance: Interval
    behind: Interval | None  # Its distance minus the first's, unless it is the first.
    tied_with: list[int]  # The ranks that it cannot be told apart from.


def distances(evidence: Evidence) -> dict[str, Wasserstein | str]:
    """Each model's distance, or why it has none."""
    found: dict[str, Wasserstein | str] = {}
    for (model, framing), cohort in cohorts(evidence).items():
        if framing == ALL:
            try:
                found[model] = distance_from_population(cohort)
            except UnsupportedError as error:
                found[model] = str(error)
    return found


def distance_from_population(cohort: Cohort) -> Wasserstein:
    """A design is weighted to the population, and a sample is taken as its rows stand."""
    cohort.evidence.require_reference()
    totals, sums = np.array(cohort.evidence.instrument.totals)[:, None], questions(cohort)[-1].sums
    *cumulative, mean = sums.pairs(1.0 * np.hstack([totals <= totals[:-1].T, totals]))[0]
    # A pair's error leans on real people's, which is too little for a cohort that varies more.
    own = weighted_mean(
        block_means(cohort.totals, 1.0 * totals), sums.coefficients[0], cohort.balanced
    )
    assert own
    simulated, own_errors, survey, survey_errors = np.array(
        [(p.simulated.value, p.simulated.se, p.survey.value, p.survey.se) for p in cumulative]
    ).T
    own_mean = replace(mean.simulated, se=float(np.fmax(mean.simulated.se, np.sqrt(own.variance))))
    return Wasserstein(simulated - survey, own_errors, survey, survey_errors, own_mean, mean.survey)


def placings(found: Sequence[Wasserstein], alpha: float) -> list[Placing]:
    """In the order given. Two are told apart when the interval of their difference excludes 0.

    Those intervals hold together (Bonferroni over all pairs), since which pairs matter is only
    known from the results.
    """
    order = sorted(range(len(found)), key=lambda at: found[at].value)
    ranked, pairs = [found[at] for at in order], list(combinations(range(len(found)), 2))
    behind = {(a, b): ranked[b].minus(ranked[a], alpha / 2 / len(pairs)) for a, b in pairs}
    tied: list[list[int]] = [[] for _ in ranked]
    for (a, b), difference in behind.items():
        if not difference.low > 0:
            tied[a].append(b + 1)
            tied[b].append(a + 1)
    return [
        Placing(place + 1, ranked[place].interval(alpha / 2), behind.get((0, place)), tied[place])
        for place in map(order.index, range(len(found)))
    ]
