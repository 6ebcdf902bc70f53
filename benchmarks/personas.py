"""Personas made from NHANES 2005-2016 and judged against 2017-2020, beside two other cohorts.

Needs COHORT_AUDIT_MIRROR and `pip install scikit-learn`. The others are real adults of 2005-2016
and a Gaussian copula fitted to them. The AUC is that of gradient-boosted trees which tell a cohort
from the weighted adults of 2017-2020, on the items and all six axes, in three folds. 0.5 is no
difference. Each figure is the mean over the seeds.
"""

import tempfile
from collections import Counter

import numpy as np
import polars as pl
from scipy.special import ndtr, ndtri
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits

from cohort_audit import audit, personas
from cohort_audit.controls.respondents import pool_of
from cohort_audit.settings.compose import compose
from cohort_audit.survey.lookup import reference_for, respondents_for

ROWS, SEEDS, FOLDS = 5000, 3, 3
EARLIER, LATER = "reference.cycles=[D,E,F,G,H,I]", "reference=nhanes-2017-2020"
LEVELS = {name: list(axis.levels) for name, axis in compose().axis.items()}
ITEMS = [f"phq8_{n}" for n in range(1, 9)]


def coded(rows: pl.DataFrame) -> np.ndarray:
    axes = (pl.col(a).cast(pl.String).cast(pl.Enum(own)).to_physical() for a, own in LEVELS.items())
    return rows.select(*axes, *ITEMS).cast(pl.Int64).to_numpy()


def worded(codes: np.ndarray) -> pl.DataFrame:
    rows = pl.DataFrame(codes, [*LEVELS, *ITEMS], orient="row")
    return rows.with_columns(pl.Series(a, own).gather(rows[a]) for a, own in LEVELS.items())


def adults(*overrides: str) -> tuple[np.ndarray, np.ndarray]:
    """The respondents with a level on every axis, and their shares of the population."""
    settings = compose(overrides)
    pool = pool_of(respondents_for(settings), tuple(LEVELS), reference_for(settings), settings)
    rows = pool.traits.hstack(pl.DataFrame(pool.items, ITEMS, orient="row"))
    return coded(rows), pool.weight / pool.weight.sum()


def copula(codes: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each category gets an interval of (0, 1) as wide as its share. A person's value is uniform
    within it, and the normal scores of those values have a multivariate normal distribution."""
    edges = [np.append(0, np.bincount(column, shares).cumsum()) for column in codes.T]
    uniform = [rng.uniform(e[c], e[c + 1]) for e, c in zip(edges, codes.T, strict=True)]
    covariance = np.cov(ndtri(np.clip(uniform, 1e-9, 1 - 1e-9)), aweights=shares)
    drawn = ndtr(rng.multivariate_normal(np.zeros(len(edges)), covariance, ROWS))
    return np.column_stack([e[1:-1].searchsorted(u) for e, u in zip(edges, drawn.T, strict=True)])


def auc(cohort: np.ndarray, person: np.ndarray, real: np.ndarray, shares: np.ndarray) -> float:
    """A respondent who was drawn twice stays in one fold, or the trees would know them again."""
    x, is_real = np.vstack([cohort, real]), np.repeat([0, 1], [len(cohort), len(real)])
    x = np.column_stack([x, x[:, -len(ITEMS) :].sum(axis=1)])
    weight = np.append(np.ones(len(cohort)), shares * len(cohort))
    fold, scores = np.append(person, np.arange(len(real))) % FOLDS, np.empty(len(x))
    for held in (fold == at for at in range(FOLDS)):
        trees = HistGradientBoostingClassifier(max_depth=4, early_stopping=False)
        trees.fit(x[~held], is_real[~held], sample_weight=weight[~held])
        scores[held] = trees.decision_function(x[held])
    return roc_auc_score(is_real, scores, sample_weight=weight)


def main(data: str) -> None:
    (earlier, shares), later = adults(EARLIER, data), adults(LATER, data)
    aucs, failed = {}, {}
    for seed in range(SEEDS):
        rng, each = np.random.default_rng(seed), np.arange(ROWS)
        who = rng.choice(len(earlier), ROWS, p=shares)
        cohorts = {
            "Real adults of 2005-2016": (earlier[who], who),
            "`personas`": (coded(personas(ROWS, EARLIER, data, f"seed={seed}")), each),
            "A Gaussian copula": (copula(earlier, shares, rng), each),
        }
        for name, (codes, person) in cohorts.items():
            aucs.setdefault(name, []).append(auc(codes, person, *later))
            verdicts = audit(worded(codes), LATER).verdicts
            failed.setdefault(name, Counter()).update(verdicts.filter(verdict="fail")["check"])
    print("| Cohort | AUC | Failed checks | Which |\n|:--|--:|--:|:--|")
    for name, checks in failed.items():
        which = ", ".join(checks) or "none"
        print(f"| {name} | {np.mean(aucs[name]):.3f} | {checks.total() / SEEDS:.1f} | {which} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, threadpool_limits(1):
        main(f"data={folder}")
