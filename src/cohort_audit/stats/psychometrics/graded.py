"""Samejima's graded response model, and the person-fit statistic lz* under it."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from cohort_audit.stats.arrays import Floats, Ints
from cohort_audit.stats.psychometrics.indicators import item_indicators

_QUADRATURE = np.linspace(-5, 5, 41)
_PRIOR = np.exp(-(_QUADRATURE**2) / 2) / np.exp(-(_QUADRATURE**2) / 2).sum()
_TRAITS = np.linspace(-6, 8, 141)  # The grid on which a person's trait is solved for.
_CHUNK = 8192


@dataclass(frozen=True)
class GradedModel:
    """P(item >= category) = logistic(slope * trait + intercept), for a standard normal trait."""

    slopes: Floats  # One for each item.
    intercepts: Floats  # Items by categories above the lowest; falling.

    def curves(self, traits: Floats) -> tuple[Floats, Floats, Floats]:
        """Each category's probability and its first two derivatives: items, categories, traits."""
        slopes = self.slopes[:, None, None]
        above = expit(slopes * traits + self.intercepts[..., None])
        rise = slopes * above * (1 - above)
        probability = np.maximum(-np.diff(above, axis=1, prepend=1, append=0), 1e-300)
        return probability, _between(rise), _between(slopes * rise * (1 - 2 * above))


def fit_graded(patterns: Ints, weights: Floats, categories: int) -> GradedModel:
    """Fit by weighted marginal maximum likelihood. Patterns count categories from 0."""
    from scipy.optimize import minimize

    items, shares = patterns.shape[1], weights / weights.sum()
    chosen = item_indicators(patterns, categories)

    def model_of(free: Floats) -> GradedModel:
        # Intercepts fall by construction: a first one, then the logs of the steps down.
        slope, first, steps = np.split(free.reshape(items, categories), [1, 2], axis=1)
        return GradedModel(slope[:, 0], np.column_stack([first, -np.exp(steps)]).cumsum(axis=1))

    def deviance(free: Floats) -> tuple[float, Floats]:
        model = model_of(free)
        probability = model.curves(_QUADRATURE)[0]
        joint = np.exp(chosen @ np.log(probability).reshape(-1, len(_QUADRATURE))) * _PRIOR
        marginal = np.maximum(joint.sum(axis=1), 1e-300)
        expected = (chosen.T @ (joint * (shares / marginal)[:, None])).reshape(probability.shape)
        above = 1 - probability.cumsum(axis=1)[:, :-1]
        by_logit = np.diff(expected / probability, axis=1) * above * (1 - above)
        by_tail = by_logit.sum(axis=2)[:, ::-1].cumsum(axis=1)[:, ::-1]
        by_tail[:, 1:] *= np.diff(model.intercepts, axis=1)
        gradient = np.column_stack([by_logit.sum(axis=1) @ _QUADRATURE, by_tail])
        return -float(shares @ np.log(marginal)), -gradient.ravel()

    margins = (shares @ chosen).reshape(items, categories) + 1e-4
    cuts = 1.5 * logit(1 - (margins.cumsum(axis=1) / margins.sum(axis=1, keepdims=True))[:, :-1])
    start = np.column_stack([np.full(items, 1.5), cuts[:, 0], np.log(-np.diff(cuts, axis=1))])
    bounds = [(-8, 8), (-25, 25), *[(-8, 3)] * (categories - 2)] * items
    options = {"ftol": 1e-13, "gtol": 1e-7, "maxcor": 30}
    fit = minimize(deviance, start.ravel(), jac=True, bounds=bounds, options=options)
    return model_of(fit.x)


def person_fit(model: GradedModel, patterns: Ints) -> Floats:
    """lz* at Warm's trait estimate: low for an erratic pattern, high for a textbook one.

    Snijders 2001, Psychometrika 66:331, in the polytomous form of Sinharay 2016, ibid. 81:992.
    """
    chunks = range(0, len(patterns), _CHUNK)
    return np.concatenate([_person_fit(model, patterns[at : at + _CHUNK]) for at in chunks])


def _person_fit(model: GradedModel, patterns: Ints) -> Floats:
    traits = _warm_traits(model, patterns)
    probability, slope, _ = model.curves(traits)
    log, (score, warm) = np.log(probability), _score(model, traits)
    information = (slope * score).sum(axis=(0, 1))
    # The estimated trait absorbs the part of the log-likelihood that lies along the score.
    along = (slope * log).sum(axis=(0, 1)) / information
    adjusted = log - along * score
    variance = (probability * adjusted**2).sum(axis=1) - (probability * adjusted).sum(axis=1) ** 2
    observed = np.take_along_axis(log, patterns.T[:, None], axis=1).sum(axis=(0, 1))
    excess = observed - (probability * log).sum(axis=(0, 1)) + along * warm
    return np.asarray(excess / np.sqrt(variance.sum(axis=0)))


def _warm_traits(model: GradedModel, patterns: Ints) -> Floats:
    """Find where the weighted likelihood's score falls through zero at its highest mode."""
    score, warm = _score(model, _TRAITS)
    equation = item_indicators(patterns, score.shape[1]) @ score.reshape(-1, len(_TRAITS)) + warm
    last = np.minimum(equation.cumsum(axis=1).argmax(axis=1), len(_TRAITS) - 2)
    before, after = np.take_along_axis(equation, last[:, None] + [0, 1], axis=1).T
    step = _TRAITS[1] - _TRAITS[0]
    fall = np.maximum(before - after, 1e-12) / step
    traits = _TRAITS[last] + np.clip(before / fall, 0, step)
    # One Newton step removes the error of interpolating on the grid.
    score, warm = _score(model, traits)
    left = np.take_along_axis(score, patterns.T[:, None], axis=1).sum(axis=(0, 1)) + warm
    return np.asarray(np.clip(traits + left / fall, _TRAITS[last], _TRAITS[last + 1]))


def _score(model: GradedModel, traits: Floats) -> tuple[Floats, Floats]:
    """The log-likelihood's slope for each answer, and Warm's correction to their sum."""
    probability, slope, bend = model.curves(traits)
    score = slope / probability
    return score, (bend * score).sum(axis=(0, 1)) / (2 * (slope * score).sum(axis=(0, 1)))


def _between(above: Floats) -> Floats:
    return -np.diff(above, axis=1, prepend=0, append=0)
