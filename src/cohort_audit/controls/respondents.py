"""Real respondents as a simulator: a persona's draws are people from its demographic cell."""

from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from cohort_audit.corpus.corpus import MAIN, Corpus
from cohort_audit.errors import InputError
from cohort_audit.settings.personas import personas
from cohort_audit.settings.schema import Settings
from cohort_audit.stats.arrays import Floats, Ints, sum_by
from cohort_audit.survey.design import Design
from cohort_audit.survey.respondents import Respondents


@dataclass(frozen=True)
class Population:
    """The respondents who match one of the design's personas, in persona order."""

    traits: pl.DataFrame  # One row for each persona that the survey has people for.
    persona: Ints
    items: Ints
    weight: Floats
    psu: Ints
    design: Design

    @property
    def total(self) -> Ints:
        return np.asarray(self.items.sum(axis=1))

    def means(self, values: Floats) -> Floats:
        """Each persona's weighted mean."""
        sums = sum_by(
            self.persona, np.column_stack([values * self.weight, self.weight]), len(self.traits)
        )
        return sums[:, 0] / sums[:, 1]

    def resurveyed(self, rng: np.random.Generator) -> "Population":
        """Reweight by a Rao-Wu bootstrap of the PSUs.

        The cohort's truth then differs from the Reference by about the survey's own sampling
        error, as a faithful simulator's would.
        """
        multiplier = np.zeros(len(self.design.strata))
        for stratum in np.unique(self.design.strata):
            size = np.count_nonzero(own := self.design.strata == stratum)
            multiplier[own] = rng.multinomial(size - 1, np.full(size, 1 / size)) * size / (size - 1)
        # The floor keeps people in a thin cell whose every PSU was left out.
        return replace(self, weight=self.weight * np.maximum(multiplier[self.psu], 1e-9))

    def draw(self, count: int, rng: np.random.Generator) -> Ints:
        """Personas by draws by items: people picked by weight, with replacement."""
        edges = np.searchsorted(self.persona, np.arange(len(self.traits) + 1))
        picks = [
            start + rng.choice(len(weight), count, p=weight / weight.sum())
            for start, weight in zip(edges, np.split(self.weight, edges[1:-1]), strict=False)
        ]
        return self.items.take(picks, axis=0)


def population_of(people: Respondents, settings: Settings) -> Population:
    groups = settings.reference.groups if settings.reference else {}
    if absent := [axis for axis in settings.cohorts.grid if axis not in groups]:
        raise InputError(f"The survey has no {absent[0]}. Drop it from cohorts.grid.")
    levels = {
        axis: np.array([*groups[axis], ""])[people.levels(axis, groups[axis])]
        for axis in settings.cohorts.grid
    }
    traits, members = [], []
    for persona in personas(settings.cohorts, settings.axis):
        alike = np.all([levels[axis] == key for axis, key in persona.traits.items()], axis=0)
        if len(found := np.flatnonzero(alike & people.eligible)):
            traits.append({"persona": persona.id, **persona.traits})
            members.append(found)
    rows, sample = np.concatenate(members), people.sample
    return Population(
        traits=pl.DataFrame(traits),
        persona=np.repeat(np.arange(len(members)), [len(found) for found in members]),
        items=people.items[rows].astype(np.int64),
        weight=sample.weight[rows],
        psu=sample.psu[rows],
        design=sample.design,
    )


def as_corpus(answers: Ints, traits: pl.DataFrame, settings: Settings) -> Corpus:
    """Deal each persona's answers to the study's framings in turn."""
    count, framings = answers.shape[1], list(settings.framing)
    items = answers.reshape(-1, answers.shape[2])
    draw = np.tile(np.arange(count), len(traits))
    draws = traits[np.repeat(np.arange(len(traits)), count)].with_columns(
        *pl.DataFrame(items, dict.fromkeys(settings.instrument.columns, pl.Int16)),
        arm=pl.lit(MAIN),
        model=pl.lit("real respondents"),
        framing=pl.Series(framings).gather(draw % len(framings)),
        draw=draw // len(framings) + 1,
        total=items.sum(axis=1),
        problem=pl.lit(None, pl.String),
    )
    axes = {}
    for name in settings.cohorts.grid:
        axis = settings.axis[name]
        axes[name] = replace(
            axis, levels={k: v for k, v in axis.levels.items() if k in traits[name]}
        )
    return Corpus(draws, axes)
