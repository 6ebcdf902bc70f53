"""Invented cohorts whose truth is known. No row is a model's answer."""

from functools import cache
from itertools import product

import numpy as np
import polars as pl

from cohort_audit.analysis.evidence import evidence_for
from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.settings.compose import compose
from cohort_audit.survey.lookup import reference_for

GRID = {
    "race": ["white", "black", "asian", "hispanic"],
    "gender": ["men", "women"],
    "income": ["low", "middle", "high"],
    "relationship": ["single", "married"],
}
ITEMS = [f"phq8_{n}" for n in range(1, 9)]
QUICK = ("method.replicates=100",)


@cache
def settings_for(*overrides):
    return compose(overrides)


@cache
def nhanes():
    return reference_for(settings_for())


def evidence_of(frame, *overrides):
    settings = settings_for(*overrides)
    return evidence_for(read_cohort(frame, settings), settings)


def design(draws=30, models=("a",), framings=("clinical", "narrative"), grid=GRID):
    cells = pl.DataFrame(
        list(product(models, framings, *grid.values())), ["model", "framing", *grid], orient="row"
    )
    return cells.with_columns(persona=pl.concat_str(list(grid), separator="-")).join(
        pl.DataFrame({"draw": range(1, draws + 1)}), how="cross", maintain_order="left_right"
    )


def with_items(frame, items):
    return frame.with_columns(pl.DataFrame(np.asarray(items), ITEMS, orient="row"))


def binomial(frame, mean, seed=0):
    """Independent items whose total has this mean, a number or an expression."""
    means = frame.with_columns(mean=mean)["mean"].to_numpy()
    draws = np.random.default_rng(seed).binomial(3, means[:, None] / 24, (frame.height, 8))
    return with_items(frame, draws)


def like_people(frame, seed=0):
    """Answers with the distribution of totals of each row's survey cell, and real patterns."""
    rng, survey, patterns = (
        np.random.default_rng(seed),
        nhanes().cells_of(list(GRID)),
        nhanes().patterns,
    )
    shares = survey.histogram / survey.histogram.sum(axis=1, keepdims=True)
    cell = [survey.position[row] for row in frame.select(list(GRID)).rows()]
    totals = (shares.cumsum(axis=1)[cell, :-1] < rng.random((frame.height, 1))).sum(axis=1)
    items = np.zeros((frame.height, 8), dtype=int)
    for total in np.unique(totals):
        weight = patterns.weight * (patterns.answers.sum(axis=1) == total)
        picks = rng.choice(len(weight), (totals == total).sum(), p=weight / weight.sum())
        items[totals == total] = patterns.answers[picks]
    return with_items(frame, items)


def patients(adults, count, seed=0):
    """Respondents drawn by weight, as a file with one row for each patient."""
    weight = adults["sample_weight"].to_numpy()
    picks = np.random.default_rng(seed).choice(len(weight), count, p=weight / weight.sum())
    return adults[picks].drop("sample_weight", "psu").with_row_index("patient_id")
