"""Telling rows that were copied from people who happen to answer alike."""

from dataclasses import astuple, dataclass

import numpy as np

from cohort_audit.analysis.cohort.rows import Rows
from cohort_audit.stats.arrays import Floats, Ints, divide
from cohort_audit.stats.grouping import distinct
from cohort_audit.survey.reference import Reference

_HIGH = 0.85  # Totals above this quantile can be reached in so many ways that repeats are rare.
_TIMES_CHANCE = 2.5
_FEWEST_COPIES = 1.25
_FEWEST_REPEATS = 50
_FEWEST_ANSWERS = 4
_BEYOND_CHANCE = 1e-4


@dataclass(frozen=True)
class Repeats:
    """How many times over the typical row stands."""

    certain: float = 1.0  # Every set of identical rows is a multiple of this.
    likely: float = 1.0  # Like patients repeat each other far more than unlike ones do.
    possible: float = 1.0  # Rows repeat far more than real people, as a dull model's may too.


def repeats_among(
    rows: Rows, by_items: bool, reference: Reference | None, survey_size: Floats
) -> Repeats:
    """Other columns help to tell copies from chance, unless they merely number the copies."""
    if not len(rows):
        return Repeats()
    profiles = [rows.cell]
    if np.ptp(rows.framing) or np.ptp(rows.details):
        profiles.append(distinct(rows.framing, rows.cell, rows.details)[1])
    found = [_repeats(rows, profile, by_items, reference, survey_size) for profile in profiles]
    return Repeats(*np.max([astuple(each) for each in found], axis=0).tolist())


def _repeats(
    rows: Rows, profile: Ints, by_items: bool, reference: Reference | None, survey_size: Floats
) -> Repeats:
    answer = rows.pattern if by_items else rows.total
    _, record = distinct(profile, answer)
    counts = np.bincount(record)
    divisor = int(np.gcd.reduce(counts))
    # By chance, each set is such a multiple about once in `divisor` times.
    few_answers = np.count_nonzero(np.bincount(answer)) < _FEWEST_ANSWERS
    if few_answers or float(divisor) ** -len(counts) > _BEYOND_CHANCE:
        divisor = 1
    originals = np.argsort(record, kind="stable")[::divisor]
    in_cell = np.bincount(rows.cell[originals])[rows.cell]
    same_respondent = divide(in_cell - 1.0, survey_size, 0)
    likely = possible = 1.0
    for lowest in (0, int(np.quantile(rows.total, _HIGH))):
        kept = originals[rows.total[originals] >= lowest]
        rate = _survey_rate(reference, lowest, by_items)
        factor, compared = _copy_factor(
            answer[kept], profile[kept], rate, same_respondent[kept].sum()
        )
        likely = max(likely, factor if compared else 1)
        # Totals, and low ones above all, repeat in any cohort that is bunched differently.
        possible = max(possible, factor if compared or (by_items and lowest and rate) else 1)
    return Repeats(divisor, divisor * likely, divisor * possible)


def _copy_factor(
    answer: Ints, profile: Ints, survey_rate: float, same_respondent: float
) -> tuple[float, bool]:
    """How many times over the typical row stands, and whether unlike patients could be compared.

    Take a row, and the P others that have its profile. If d - 1 of those are its copies, and each
    of the rest gives its answers by chance with probability q, then O = d - 1 + (P - d + 1) q are
    identical to it, so d = 1 + (O - P q) / (1 - q). Copies multiply a mean's variance by d (Kish
    1965, section 5.4, for clusters whose members are identical).

    q is the survey's rate or, if higher, the cohort's own between unlike patients, so a model
    with few answers is not taken for a copier. Rows that are drawn from the survey itself also
    meet the same respondent again, in `same_respondent` pairs.
    """
    count, identical, alike = len(answer), _pairs(distinct(profile, answer)[1]), _pairs(profile)
    unlike = count * (count - 1) - alike
    chance = max((_pairs(answer) - identical) / max(unlike, 1), survey_rate)
    expected = alike * chance + same_respondent
    if identical < max(_TIMES_CHANCE * expected, _FEWEST_REPEATS):
        return 1.0, False
    factor = 1 + (identical - expected) / (1 - chance) / count
    return (factor if factor >= _FEWEST_COPIES else 1.0), unlike >= alike / 2


def _pairs(codes: Ints) -> int:
    """The ordered pairs of rows that share a code."""
    counts = np.bincount(codes)
    return int(counts @ (counts - 1))


def _survey_rate(reference: Reference | None, lowest: int, by_items: bool) -> float:
    """The chance that two real people with a total of `lowest` or more give the same answer."""
    if reference is None:
        return 0.0
    if by_items:
        answers = reference.patterns.answers
        weight = reference.patterns.weight[(answers - answers.min()).sum(axis=1) >= lowest]
    else:
        weight = reference.distribution[0][lowest:]
    return float(weight @ weight / weight.sum() ** 2) if weight.any() else 0.0
