"""Real respondents as a simulator: a cohort is people drawn from the survey by weight."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from cohort_audit.corpus.corpus import DISTINCT, MAIN, UNNAMED, Corpus
from cohort_audit.corpus.scoring import occurring_axes
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.stats.arrays import Floats, Ints, Mask
from cohort_audit.stats.grouping import distinct_rows
from cohort_audit.survey.design import Design
from cohort_audit.survey.item_sums import pattern_tails, survey_norms
from cohort_audit.survey.reference import Reference
from cohort_audit.survey.respondents import Respondents


@dataclass(frozen=True)
class Pool:
    """The respondents who have a level, that a cohort can have too, on each of some axes."""

    traits: pl.DataFrame  # The axes, `total`, and whether an answer is `tidy` or `erratic`.
    axes: tuple[str, ...]
    cell: Ints
    items: Ints
    weight: Floats
    psu: Ints
    design: Design

    @cached_property
    def total(self) -> Floats:
        return self.traits["total"].to_numpy().astype(float)

    def where(self, condition: str) -> Mask:
        return self.traits.with_columns(met=pl.sql_expr(condition))["met"].to_numpy()

    def resurveyed(self, rng: np.random.Generator) -> "Pool":
        """Reweight by a bootstrap of the PSUs (Rao and Wu 1988, JASA 83:231).

        The cohort's truth then differs from the Reference by about the survey's own sampling
        error, as a faithful simulator's would.
        """
        multiplier = np.zeros(len(self.design.strata))
        for stratum in np.unique(self.design.strata):
            size = np.count_nonzero(own := self.design.strata == stratum)
            multiplier[own] = rng.multinomial(size - 1, np.full(size, 1 / size)) * size / (size - 1)
        # The floor keeps people in a thin cell whose every PSU was left out.
        return replace(self, weight=self.weight * np.maximum(multiplier[self.psu], 1e-9))

    def sample(self, rows: int, rng: np.random.Generator) -> Ints:
        """People picked by weight, with replacement."""
        return np.repeat(
            np.arange(len(self.weight)), rng.multinomial(rows, self.weight / self.weight.sum())
        )

    def grid(self, each: int, rng: np.random.Generator) -> Ints:
        """The same number from every cell, one cell after another."""
        members = (np.flatnonzero(self.cell == cell) for cell in range(self.cell.max() + 1))
        return np.concatenate(
            [rng.choice(own, each, p=self.weight[own] / self.weight[own].sum()) for own in members]
        )


def pool_of(
    people: Respondents, axes: tuple[str, ...], reference: Reference, settings: Settings
) -> Pool:
    groups = settings.reference.groups if settings.reference else {}
    if absent := [axis for axis in axes if axis not in groups]:
        raise InputError(f"The survey has no {absent[0]}. Drop it from the study's axes.")
    kept, weight = people.eligible.copy(), people.sample.weight.copy()
    codes = {axis: people.levels(axis, groups[axis]) for axis in axes}
    for axis, code in codes.items():
        kept &= np.array([*(key in settings.axis[axis].levels for key in groups[axis]), False])[
            code
        ]
        # A level that some cycles lack has its true share, as in the Reference.
        recorded = reference.recorded.get(axis, {})
        weight /= np.array([*(recorded.get(key, 1) for key in groups[axis]), 1])[code]
    items, lowest = people.items[kept].astype(np.int64), settings.instrument.codes[0]
    example, pattern = distinct_rows(items)
    tails = pattern_tails(survey_norms(reference, lowest), items[example] - lowest)[pattern]
    traits = pl.DataFrame(
        {
            axis: pl.Series(list(groups[axis]), dtype=pl.Categorical).gather(code[kept])
            for axis, code in codes.items()
        }
        | {"total": pl.Series(items.sum(axis=1))}
    ).with_columns(tidy=tails[:, 1] > 0.5, erratic=tails[:, 2] > 0.5)
    levels = np.array([*codes.values()], dtype=np.int64).reshape(len(axes), len(kept)).T[kept]
    return Pool(
        traits,
        axes,
        distinct_rows(levels)[1],
        items,
        weight[kept],
        people.sample.psu[kept],
        people.sample.design,
    )


def as_corpus(
    pool: Pool, who: Ints, answers: Ints, settings: Settings, grid: bool = False
) -> Corpus:
    """One row for each patient or, for a grid, draws that are dealt to its framings in turn."""
    framings, row = pl.Series(list(settings.framing) if grid else [UNNAMED]), np.arange(len(who))
    draws = pl.DataFrame(
        answers, dict.fromkeys(settings.instrument.columns, pl.Int16), orient="row"
    ).with_columns(
        *(pool.traits[axis].gather(who) for axis in pool.axes),
        pl.lit(not grid).alias(DISTINCT),
        arm=pl.lit(MAIN),
        model=pl.lit("real respondents"),
        framing=framings.gather(row % len(framings)),
        persona=pl.Series(pool.cell[who]).cast(pl.String),
        total=answers.sum(axis=1),
        problem=pl.lit(None, pl.String),
    )
    return Corpus(draws, occurring_axes(draws, {axis: settings.axis[axis] for axis in pool.axes}))
