"""Is the mean score right, and the share at the threshold?"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from cohort_audit.analysis.checks.check import JUDGED, Comparison, Place, check, reach_of
from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.cohort.standardisation import Basis, Pair, Question, matching, questions
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats
from cohort_audit.stats.ratios import share_ratio

_POPULATION = Measure(
    "Population covered",
    "This is the share of the population's survey weight that the group is compared with.",
    "%",
    "both",
)


@check(
    "Is severity right?",
    claim="The mean score",
    subject="group",
    on_totals=True,
    residual=Measure(
        "Residual",
        "This is the group's simulated mean total minus its real one, either cell by cell (like "
        "for like) or as the rows stand. The interval adds the cohort's error to the survey's.",
        uses="both",
    ),
    se=Measure(
        "SE",
        "This is the residual's standard error, from the cohort's and the survey's together.",
        uses="both",
    ),
    simulated=Measure(
        "Simulated",
        "This is the group's simulated mean total: averaged over the cells that the survey has "
        "(like for like), or over its rows as they stand.",
        uses="both",
    ),
    survey=Measure(
        "Real people",
        "This is the group's mean total in the survey: averaged over the same cells with the same "
        "shares (like for like), or over all its respondents by weight.",
        uses="survey",
    ),
    population=_POPULATION,
    judged=JUDGED,
)
def level(cohort: Cohort) -> Iterator[Comparison]:
    limits = cohort.evidence.method.tolerance
    sd = cohort.evidence.require_reference().everyone.total.sd
    for question in questions(cohort):
        pairs = question.pairs(np.array(cohort.evidence.instrument.totals, dtype=float))
        for (group, pair), population in zip(pairs, _population(cohort, question), strict=True):
            most = sd * (max(limits.level, limits.level_in_group) if group.axis else limits.level)
            yield Place(cohort, group, question.basis).comparison(
                None,
                "the simulated mean minus the real one",
                pair.difference.interval,
                (-most, most),
                reach_of(cohort, pair, most),
                " points",
                se=pair.difference.se,
                simulated=pair.simulated.value,
                survey=pair.survey.value,
                population=population,
            )


def _screens(evidence: Evidence) -> Floats:
    elevated = evidence.require_threshold()
    if not np.ptp(elevated[evidence.require_reference().distribution[0] > 0]):
        raise UnsupportedError("Everyone in this population is on one side of the threshold.")
    return elevated


@check(
    "Is the share at the threshold right?",
    claim="The share who screen positive",
    subject="group",
    applies=_screens,
    on_totals=True,
    ratio=Measure(
        "Ratio",
        "This is the group's simulated share at or above the screening threshold over its real "
        "one. The interval joins an exact binomial one, at the effective number of rows, with the "
        "survey's error.",
        "ratio",
        "both",
    ),
    simulated=Measure(
        "Simulated",
        "This is the group's simulated share at or above the screening threshold: averaged over "
        "the cells that the survey has (like for like), or over its rows as they stand.",
        "%",
        "both",
    ),
    survey=Measure(
        "Real people",
        "This is the group's share at or above the screening threshold in the survey: averaged "
        "over the same cells (like for like), or over all its respondents by weight.",
        "%",
        "survey",
    ),
    population=_POPULATION,
    judged=JUDGED,
)
def screening(cohort: Cohort) -> Iterator[Comparison]:
    factor = cohort.evidence.method.tolerance.screening
    for question in questions(cohort):
        pairs = question.pairs(_screens(cohort.evidence))
        for (group, pair), population in zip(pairs, _population(cohort, question), strict=True):
            place, what = Place(cohort, group, question.basis), "the share who screen positive"
            yield compare_shares(place, None, what, pair, factor, population=population)


def compare_shares(
    place: Place, criterion: str | None, what: str, pair: Pair, factor: float, **details: float
) -> Comparison:
    """Hold a share to within a factor of the survey's."""
    return place.comparison(
        criterion,
        what,
        partial(share_ratio, pair.simulated, pair.size, pair.survey),
        (1 / factor, factor),
        # To first order, the log of the ratio is the difference over the survey's share.
        reach_of(place.cohort, pair, np.log(factor) * pair.survey.value),
        " times the real one",
        None,
        simulated=100 * pair.simulated.value,
        survey=100 * pair.survey.value,
        **details,
    )


def _population(cohort: Cohort, question: Question) -> Floats:
    sums, everyone = question.sums, cohort.evidence.require_reference().everyone.total.weight
    as_is = question.basis == Basis.AS_IS
    weight = sums.domains.weight if as_is else (sums.coefficients > 0) @ matching(cohort).population
    return np.asarray(np.minimum(100 * weight / everyone, 100))
