"""A set of answers for a given total, made one item at a time.

No respondent's answers are drawn. Each item has a multinomial logit on the answers before it and
on the points that are left, so the items go together as they do in the survey.
"""

from dataclasses import dataclass

import numpy as np

from cohort_audit.population.logit import fit_logit, shares_of
from cohort_audit.population.scope import FEWEST
from cohort_audit.settings.instrument import Instrument
from cohort_audit.stats.arrays import Floats, Ints
from cohort_audit.survey.reference import Reference

_PRIOR_SD = 0.5
_KNOTS = np.array([0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1])  # Points left, over the most possible.


@dataclass(frozen=True)
class AnswerModel:
    """Categories and totals count from 0."""

    margins: Floats  # Items by categories.
    coefficients: list[Floats]  # For each item: predictors by categories.

    def draw(self, people: Ints, rng: np.random.Generator) -> tuple[Ints, Ints]:
        """Distinct sets of answers in order of their totals, and how many people give each.

        `people` is a count for each total. Those who agree so far are split together, so the work
        grows with the number of distinct answers and not with the number of people.
        """
        left = np.flatnonzero(people)
        count, earlier = people[left], np.empty((len(left), 0), dtype=np.int64)
        for coefficients in self.coefficients:
            predictors, offset = _terms(self.margins, earlier, left)
            split = rng.multinomial(count, shares_of(offset + predictors @ coefficients))
            parent, category = np.nonzero(split)
            count, left = split[parent, category], left[parent] - category
            earlier = np.column_stack([earlier[parent], category])
        return np.column_stack([earlier, left]), count


def answer_model(reference: Reference, instrument: Instrument) -> AnswerModel:
    """Fit each item but the last, which takes the points that are left."""
    patterns, chosen = reference.patterns, np.eye(len(instrument.codes))
    answers = patterns.answers - instrument.codes[0]
    size = patterns.weight * patterns.weight.sum() / reference.joint.squared_weight.sum()
    # One more person in each category keeps every total within reach.
    counts = np.array([size @ chosen[column] for column in answers.T]) + 1
    margins, coefficients = counts / counts.sum(axis=1, keepdims=True), []
    for item, column in enumerate(answers.T[:-1]):
        predictors, offset = _terms(margins, answers[:, :item], answers[:, item:].sum(axis=1))
        enough = patterns.n @ (predictors > 0) >= FEWEST
        prior = np.outer(enough, np.full(len(chosen), _PRIOR_SD))
        sums = predictors.T * size @ chosen[column]
        coefficients.append(fit_logit(predictors, chosen, offset, size, sums, prior))
    return AnswerModel(margins, coefficients)


def _terms(margins: Floats, earlier: Ints, left: Ints) -> tuple[Floats, Floats]:
    """The next item's predictors, and its log odds if the items were independent but for the sum.

    Those odds are its own share of a category, times the chance that the later items add up to
    the rest. They are zero for a category that would put the total out of reach.
    """
    item, categories = earlier.shape[1], margins.shape[1]
    later = np.zeros(1)
    for shares in np.log(margins[item + 1 :]):
        moved = [
            np.pad(later + share, (at, categories - 1 - at), constant_values=-np.inf)
            for at, share in enumerate(shares)
        ]
        later = np.logaddexp.reduce(moved)
    padded = np.pad(later, categories - 1, constant_values=-np.inf)
    offset = np.log(margins[item]) + padded[left[:, None] + np.arange(categories)[::-1]]

    fullness = left / ((len(margins) - item) * (categories - 1))
    spline = [np.interp(fullness, _KNOTS, peak) for peak in np.eye(len(_KNOTS))]
    reached = [earlier >= category for category in range(1, categories)]
    return np.column_stack([np.ones(len(left)), *spline, *reached]), offset
