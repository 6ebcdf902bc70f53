"""What the item-level checks need of a survey, from counts of its answer patterns."""

from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.stats.arrays import Floats, Ints
from cohort_audit.stats.psychometrics.graded import GradedModel, fit_graded
from cohort_audit.stats.psychometrics.indicators import pair_tables
from cohort_audit.stats.psychometrics.norms import Norms, norms_of
from cohort_audit.survey.reference import FEWEST_RANKED, ItemSums, Patterns, Reference

FEWEST_ITEMS = 3
MAX_ITEMS = 60  # Item pairs grow with its square.


def graded_model(patterns: Patterns, lowest: int, categories: int) -> GradedModel | None:
    """The survey's graded response model, if it has the items and the respondents for one."""
    answers = patterns.answers - lowest
    totals, items = answers.sum(axis=1), answers.shape[1]
    ranked = patterns.n[(totals > 0) & (totals < items * (categories - 1))].sum()
    if ranked < FEWEST_RANKED or not FEWEST_ITEMS <= items <= MAX_ITEMS:
        return None
    return fit_graded(answers, patterns.weight, categories)


def pattern_tails(norms: Norms | None, patterns: Ints) -> Floats:
    """`Norms.tails` of patterns that count from 0. With no norms, none can be ranked."""
    return norms.tails(patterns) if norms else np.zeros((len(patterns), 3))


def norms_for(model: GradedModel | None, patterns: Patterns, lowest: int) -> Norms | None:
    return (
        norms_of(model, patterns.answers - lowest, patterns.n, patterns.weight) if model else None
    )


@lru_cache(maxsize=4)
def survey_norms(reference: Reference, lowest: int) -> Norms | None:
    return norms_for(reference.graded, reference.patterns, lowest)


def item_sums(
    weights: csr_array, squared: Floats, patterns: Ints, categories: int, tails: Floats
) -> list[ItemSums]:
    """The sums for each group. `weights` is groups by patterns, which count from 0."""
    tables = pair_tables(weights, patterns, categories)
    columns = zip(weights.sum(axis=1), squared, tables, weights @ tails, strict=True)
    return [ItemSums(float(w), float(w2), table, tail) for w, w2, table, tail in columns]


@lru_cache(maxsize=4)
def whole_survey(reference: Reference, codes: tuple[int, ...]) -> ItemSums:
    patterns, squared = reference.patterns, reference.joint.squared_weight.sum(keepdims=True)
    answers = patterns.answers - codes[0]
    tails = pattern_tails(survey_norms(reference, codes[0]), answers)
    return item_sums(csr_array(patterns.weight[None]), squared, answers, len(codes), tails)[0]
