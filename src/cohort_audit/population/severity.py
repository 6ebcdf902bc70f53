"""The distribution of totals in every cell, from a few summaries of each level."""

import numpy as np

from cohort_audit.population.logit import fit_logit, shares_of
from cohort_audit.population.scope import FEWEST, Scope, everyone_and_each_level
from cohort_audit.settings.instrument import Instrument
from cohort_audit.stats.arrays import Floats, Ints, Mask, divide, sum_by
from cohort_audit.stats.grouping import runs_of_at_least
from cohort_audit.survey.reference import Reference

# Prior SDs of coefficients on standardised scores. A small level is drawn towards everyone.
_LEVEL_PRIOR, _EVERYONE_PRIOR = 0.3, 5.0


def respondents_by_total(reference: Reference, instrument: Instrument) -> Floats:
    totals = reference.patterns.answers.sum(axis=1) - instrument.totals[0]
    return sum_by(totals, reference.patterns.n, len(instrument.totals))


def total_shares(
    reference: Reference,
    instrument: Instrument,
    possible: Mask,
    scope: Scope,
    cells: tuple[Ints, Floats],
) -> Floats:
    """P(total | cell), cells by totals: everyone's distribution, tilted by each of a cell's levels.

    The tilts give each level its mean, its SD, and its shares at the lowest total and at the
    threshold. Everyone's distribution is flat within each run of totals that are rare.
    """
    real, (grid, shares) = everyone_and_each_level(reference, scope), cells
    histograms = real.histogram[:, possible] * real.effective_n[0] / real.weight[0]
    totals = np.array(instrument.totals)[possible]
    run = runs_of_at_least(respondents_by_total(reference, instrument)[possible], FEWEST)
    smooth = (np.bincount(run, reference.distribution[0][possible]) / np.bincount(run))[run]

    summaries = [totals, (totals - smooth @ totals) ** 2, totals == totals[0]]
    summaries += [totals >= instrument.threshold] if instrument.threshold is not None else []
    centred = (columns := np.column_stack(summaries)) - smooth @ columns
    scores = divide(centred, np.sqrt(smooth @ centred**2).round(6), 0)
    indicators = [np.eye(len(own))[at] for own, at in zip(scope.values(), grid.T, strict=True)]
    predictors = np.column_stack([np.ones(len(grid)), *indicators])

    prior = np.full((predictors.shape[1], len(summaries)), _LEVEL_PRIOR)
    prior[0] = _EVERYONE_PRIOR
    offset, size = np.tile(np.log(smooth), (len(grid), 1)), shares * histograms[0].sum()
    tilts = fit_logit(predictors, scores, offset, size, histograms @ scores, prior)
    found = np.zeros((len(grid), len(possible)))
    found[:, possible] = shares_of(offset + predictors @ tilts @ scores.T)
    return found
