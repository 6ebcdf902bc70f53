"""Faults to plant. Each changes who is drawn, or what is done to their answers."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from cohort_audit.controls.respondents import Pool, as_corpus
from cohort_audit.corpus.corpus import Corpus
from cohort_audit.errors import InputError
from cohort_audit.settings.controls import Fault, ShareChange
from cohort_audit.settings.schema import Settings
from cohort_audit.stats.arrays import Ints, sum_by
from cohort_audit.stats.grouping import distinct_rows
from cohort_audit.stats.psychometrics.correlation import polychoric
from cohort_audit.stats.psychometrics.factor import root_mean_square
from cohort_audit.stats.psychometrics.indicators import pair_tables

_NEWTON_STEPS = 30


def planted(
    pool: Pool, fault: Fault, size: int, grid: bool, settings: Settings, rng: np.random.Generator
) -> Corpus:
    """A cohort of `size` rows or, for a grid, of `size` draws of each persona and framing."""
    pool = _reweighted(pool, fault)

    def pick(among: Pool) -> Ints:
        return (
            among.grid(size * len(settings.framing), rng)
            if grid
            else among.sample(size // fault.copies, rng)
        )

    who = pick(pool)
    refusing = pool.total >= (np.inf if fault.refuse_from is None else fault.refuse_from)
    refused = refusing[who]
    if refused.any():
        willing = replace(pool, weight=pool.weight * ~refusing)
        who = np.where(refused, pick(willing), who)
    answers = _altered(pool, who, fault, settings, rng)
    corpus = as_corpus(
        pool, who.repeat(fault.copies), answers.repeat(fault.copies, axis=0), settings, grid
    )
    attempts = pl.Series("failed_attempts", refused.repeat(fault.copies), pl.Int64)
    return replace(corpus, draws=corpus.draws.with_columns(attempts))


def _reweighted(whole: Pool, fault: Fault) -> Pool:
    among = whole.where(fault.among)
    pool = replace(whole, weight=whole.weight * np.where(among, 1, 1e-12))
    if fault.share:
        pool = _with_share(pool, fault.share)
    if fault.shift or fault.sd_ratio != 1:
        pool = _with_moments(pool, fault.shift, fault.sd_ratio)
    for axis, factor in fault.gaps.items():
        pool = _with_gaps(pool, axis, factor)
    share = whole.weight[among].sum() / pool.weight[among].sum()
    return replace(whole, weight=np.where(among, pool.weight * share, whole.weight))


def _with_share(pool: Pool, change: ShareChange) -> Pool:
    met = pool.where(change.where)
    now = pool.weight @ met / pool.weight.sum()
    wanted = now * change.times + change.plus
    return replace(pool, weight=pool.weight * np.where(met, wanted / now, (1 - wanted) / (1 - now)))


def _with_moments(pool: Pool, shift: float, sd_ratio: float) -> Pool:
    """Tilt the weights by exp(a total), and by exp(b total^2) too if the SD is to change."""
    totals, at = np.unique(pool.total, return_inverse=True)
    shares = np.bincount(at, pool.weight) / pool.weight.sum()
    mean = shares @ totals
    standard = (totals - mean) / (sd := np.sqrt(shares @ (totals - mean) ** 2))
    powers = np.column_stack([standard, standard**2])[:, : 1 + (sd_ratio != 1)]
    wanted = np.array([shift / sd, sd_ratio**2 + (shift / sd) ** 2])[: powers.shape[1]]
    tilted = shares
    for _ in range(_NEWTON_STEPS):
        centred = powers - tilted @ powers
        step = np.linalg.solve(centred.T * tilted @ centred, wanted - tilted @ powers)
        tilted = tilted * np.exp(centred @ step / max(1, np.abs(centred @ step).max()))
        tilted /= tilted.sum()
    return replace(pool, weight=pool.weight * (tilted / shares)[at])


def _with_gaps(pool: Pool, axis: str, factor: float) -> Pool:
    """Scale an axis's effects, with the other axes held equal, by tilting within each cell."""
    if axis not in pool.axes:
        raise InputError(f"A fault scales the gaps in {axis}. Add that axis to its case.")
    cells, totals = pool.cell.max() + 1, np.arange(pool.total.max() + 1)
    at = pool.cell * len(totals) + pool.total.astype(int)
    weights = sum_by(at, pool.weight, cells * len(totals)).reshape(cells, -1)
    size = weights.sum(axis=1)
    means = weights @ totals / size
    levels = pool.traits[np.unique(pool.cell, return_index=True)[1]].select(pool.axes).to_dummies()
    design, root = levels.to_numpy() * 1.0, np.sqrt(size)
    fit = np.linalg.lstsq(design * root[:, None], means * root)[0]
    effect = design @ (fit * [name.startswith(f"{axis}_") for name in levels.columns])
    wanted = np.maximum(means + (factor - 1) * (effect - np.average(effect, weights=size)), 0.05)
    tilt = np.ones_like(weights)
    for _ in range(_NEWTON_STEPS):
        tilt *= (size / (weights * tilt).sum(axis=1))[:, None]
        mean, square = (weights * tilt @ totals**power / size for power in (1, 2))
        step = np.clip((wanted - mean) / np.maximum(square - mean**2, 1e-9), -0.2, 0.2)
        tilt *= np.exp((totals - mean[:, None]) * step[:, None])
    return replace(pool, weight=pool.weight * tilt.ravel()[at])


def _altered(
    pool: Pool, who: Ints, fault: Fault, settings: Settings, rng: np.random.Generator
) -> Ints:
    answers = pool.items[who]
    portion = (
        fault.portion
        if fault.structure_distance is None
        else _portion_for(pool, fault.structure_distance, settings)
    )
    chosen = pool.where(fault.among)[who] & (rng.random(len(who)) < portion)
    match fault.answers:
        case "textbook":
            answers[chosen] = _textbook(pool)[answers[chosen].sum(axis=1)]
        case "interchangeable":
            answers[chosen] = rng.permuted(answers[chosen], axis=1)
        case "independent":
            answers[chosen] = rng.permuted(answers[chosen], axis=0)
        case "anyone":
            answers[chosen] = rng.permutation(answers[chosen])
        case "one":
            answers[chosen] = _textbook(pool)[round(pool.total.mean())]
    if fault.swap:
        pair = [list(settings.instrument.items).index(item) for item in fault.swap]
        answers[:, pair] = answers[:, pair[::-1]]
    return answers


def _portion_for(pool: Pool, distance: float, settings: Settings) -> float:
    """The portion of people whose items, made independent, move the correlations this far."""
    from scipy.optimize import brentq

    codes, bound = settings.instrument.codes, settings.method.max_correlation
    example, pattern = distinct_rows(pool.items)
    shares = csr_array(np.bincount(pattern, pool.weight / pool.weight.sum())[None])
    real = pair_tables(shares, pool.items[example] - codes[0], len(codes))[0]
    independent, rho = (
        real.sum(axis=2)[..., None] * real.sum(axis=1)[:, None],
        polychoric(real, bound),
    )

    def miss(portion: float) -> float:
        mixed = polychoric(real + portion * (independent - real), bound, rho)
        return float(root_mean_square(mixed - rho)) - distance

    return float(brentq(miss, 0, 1, xtol=1e-4))


def _textbook(pool: Pool) -> Ints:
    """For each total, the perfect Guttman pattern: the commonest symptom steps come first."""
    lowest, highest, items = pool.items.min(), pool.items.max(), pool.items.shape[1]
    reached = pool.items[..., None] > np.arange(lowest, highest)
    order = np.argsort(-np.tensordot(pool.weight, reached, axes=1).ravel(), kind="stable")
    steps = np.eye(items, dtype=np.int64)[order // (highest - lowest)]
    # Rows of zeros come first, so that the row number is the total.
    none = np.zeros((lowest * items + 1, items), np.int64)
    return np.asarray(np.vstack([none, steps]).cumsum(axis=0) + lowest)
