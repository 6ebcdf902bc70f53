"""The penalised multinomial logit that smooths a survey's totals and answers."""

import numpy as np
from scipy.optimize import minimize

from cohort_audit.stats.arrays import Floats


def shares_of(logits: Floats) -> Floats:
    """Softmax along each row. An impossible outcome has a logit of minus infinity."""
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(odds / odds.sum(axis=1, keepdims=True))


def fit_logit(
    predictors: Floats, scores: Floats, offset: Floats, size: Floats, sums: Floats, prior: Floats
) -> Floats:
    """The posterior mode of B, where P(outcome k | row r) is proportional to exp(o_rk + x_r B s_k).

    `predictors` holds each row's x, `scores` each outcome's s, and `size` each row's people. The
    data enter only through `sums`, their total of x s' (Agresti 2013, Categorical Data Analysis,
    section 8.1). Each coefficient has a normal prior with mean 0 and the SD in `prior`.
    """
    start = shares_of(offset)
    spread = np.maximum(start @ scores**2 - (start @ scores) ** 2, 0)
    # In units of their rough standard errors, the coefficients are found in few steps.
    unit = prior / np.sqrt(1 + prior**2 * ((predictors**2).T * size @ spread))
    precision = np.divide(1, prior**2, out=np.zeros_like(prior), where=prior > 0)

    def loss(free: Floats) -> tuple[float, Floats]:
        b = free.reshape(unit.shape) * unit
        # Outcomes by rows, since sums along a short last axis are slow.
        logits = offset.T + scores @ b.T @ predictors.T
        top = logits.max(axis=0)
        total = (odds := np.exp(logits - top)).sum(axis=0)
        value = size @ (np.log(total) + top) + (b * (precision * b / 2 - sums)).sum()
        expected = (scores.T @ (odds * (size / total) @ predictors)).T
        return float(value), ((expected - sums + precision * b) * unit).ravel()

    options = {"gtol": 0.01, "ftol": 0, "maxcor": 20}
    fit = minimize(loss, np.zeros(unit.size), jac=True, method="L-BFGS-B", options=options)
    return np.asarray(fit.x.reshape(unit.shape) * unit)
