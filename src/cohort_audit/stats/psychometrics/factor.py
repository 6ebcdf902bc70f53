"""One-factor solutions, and how alike two of them are."""

from collections.abc import Callable

import numpy as np

from cohort_audit.stats.arrays import Floats, divide

_MAX_LOADING = 0.99
_MAX_SWEEPS = 200


def least_squares(
    correlations: Floats,
    weights: Floats | float = 1.0,
    start: Floats | float | None = None,
    tolerance: float = 1e-9,
) -> Floats:
    """Loadings that minimise the (weighted) squared misses of the off-diagonal correlations."""
    between = np.broadcast_to(weights * (1 - np.eye(correlations.shape[-1])), correlations.shape)
    return _descend(correlations, start, tolerance, lambda item, _: between[..., item, :])


def maximum_likelihood(correlations: Floats) -> Floats:
    """ML loadings. Its equations are those of least squares with weights 1 / uniqueness."""
    between = 1 - np.eye(correlations.shape[-1])
    return _descend(correlations, None, 1e-9, lambda item, now: between[item] / (1 - now**2))


def _descend(
    correlations: Floats,
    start: Floats | float | None,
    tolerance: float,
    weights: Callable[[int, Floats], Floats],
) -> Floats:
    """Move each loading in turn to its optimum given the others, which has a closed form."""
    if start is None:
        start = _MAX_LOADING * np.linalg.eigh(correlations)[1][..., -1]
    loadings = np.broadcast_to(start, correlations.shape[:-1]).copy()
    for _ in range(_MAX_SWEEPS):
        before = loadings.copy()
        for item in range(loadings.shape[-1]):
            weighted = weights(item, loadings) * loadings
            pull = np.einsum("...j,...j", weighted, correlations[..., item, :])
            best = pull / np.maximum(np.einsum("...j,...j", weighted, loadings), 1e-300)
            loadings[..., item] = best.clip(-_MAX_LOADING, _MAX_LOADING)
        if np.abs(loadings - before).max() < tolerance:
            break
    return np.where(loadings.sum(axis=-1, keepdims=True) < 0, -loadings, loadings)


def misses(correlations: Floats, loadings: Floats) -> Floats:
    """What one factor leaves unexplained of each item pair's correlation."""
    first, second = np.triu_indices(loadings.shape[-1], 1)
    return correlations[..., first, second] - loadings[..., first] * loadings[..., second]


def root_mean_square(values: Floats) -> Floats:
    return np.asarray(np.sqrt(np.mean(values**2, axis=-1)))


def congruence(a: Floats, b: Floats) -> Floats:
    """Tucker's phi: the cosine of the angle between two sets of loadings."""
    lengths = np.linalg.norm(a, axis=-1) * np.linalg.norm(b, axis=-1)
    return np.clip(divide((a * b).sum(axis=-1), lengths, 0), -1, 1)


def eigenvalue_ratio(correlations: Floats) -> Floats:
    """The first eigenvalue over the second, which is large when one factor dominates."""
    values = np.linalg.eigvalsh(correlations)
    return np.asarray(values[..., -1] / np.maximum(values[..., -2], 1e-9))
