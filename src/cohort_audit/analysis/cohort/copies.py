"""Telling rows that were copied from people who happen to answer alike."""

from dataclasses import dataclass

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

    certain: float = 1.0
    likely: float = 1.0


def repeats_among(
    rows: Rows, by_items: bool, reference: Reference | None, survey_size: Floats
) -> Repeats:
    """Copying is certain when every set of identical rows is a multiple of one number."""
    if not len(rows):
        return Repeats()
    answer = rows.pattern if by_items else rows.total
    _, record = distinct(rows.framing, rows.cell, rows.details, answer)
    counts = np.bincount(record)
    divisor = float(np.gcd.reduce(counts))
    # By chance, each set is such a multiple about once in `divisor` times.
    if (
        np.count_nonzero(np.bincount(answer)) < _FEWEST_ANSWERS
        or divisor ** -len(counts) > _BEYOND_CHANCE
    ):
        return Repeats(likely=_copy_factor(rows, by_items, reference, survey_size))
    originals = np.argsort(record, kind="stable")[:: int(divisor)]
    rest = _copy_factor(rows[originals], by_items, reference, survey_size[originals])
    return Repeats(divisor, divisor * rest)


def _copy_factor(
    rows: Rows, by_items: bool, reference: Reference | None, survey_size: Floats
) -> float:
    """How many times over the typical row stands, or 1 if its repeats could be chance.

    Take a row, and the P others that agree with it on all but the answers. If d - 1 of those are
    its copies, and each of the rest gives its answers by chance with probability q, then
    O = d - 1 + (P - d + 1) q are identical to it, so d = 1 + (O - P q) / (1 - q). Copies multiply
    a mean's variance by d (Kish 1965, section 5.4, for clusters whose members are identical).

    q is the survey's rate or, if higher, the cohort's own between unlike patients, so a model
    with few answers is not taken for a copier. Rows that are drawn from the survey itself also
    meet the same respondent again; `survey_size` is the effective size of each row's survey cell.
    """
    factors = [1.0]
    for lowest in (0, int(np.quantile(rows.total, _HIGH))):
        kept = rows.total >= lowest
        answer, count = (rows.pattern if by_items else rows.total)[kept], kept.sum()
        _, profile = distinct(rows.framing[kept], rows.cell[kept], rows.details[kept])
        identical, alike = _pairs(distinct(profile, answer)[1]), _pairs(profile)
        between = (_pairs(answer) - identical) / max(count * (count - 1) - alike, 1)
        chance = max(between, _survey_rate(reference, lowest, by_items))
        same_respondent = divide(np.bincount(rows.cell)[rows.cell] - 1.0, survey_size, 0)[
            kept
        ].sum()
        expected = alike * chance + same_respondent
        if identical >= max(_TIMES_CHANCE * expected, _FEWEST_REPEATS) and chance < 1:
            factors.append(1 + (identical - expected) / (1 - chance) / count)
    return max(factors) if max(factors) >= _FEWEST_COPIES else 1.0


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
