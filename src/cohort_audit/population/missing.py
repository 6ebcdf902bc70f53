"""The personas that a cohort lacks."""

from collections.abc import Iterator
from math import ceil

import numpy as np
import polars as pl

from cohort_audit.population.candidates import Candidates
from cohort_audit.population.people import PopulationModel
from cohort_audit.population.profiles import persona_table
from cohort_audit.population.weights import Demands

_GROWTH = 1.3
_MOST_PERSONAS = 2_000_000


def proposals(
    candidates: Candidates, model: PopulationModel, demands: Demands, rng: np.random.Generator
) -> Iterator[pl.DataFrame]:
    """Ever larger sets of personas to add, of which the first that is enough should be taken.

    For a cohort of T people, a cell and total with the population's share p needs T p rows. What
    the cohort has there is subtracted. As T grows the personas near a sample of the population,
    which needs no weights.
    """
    margins, patients = candidates.margins, len(np.unique(candidates.patient))
    total = candidates.cohort.asked.total
    held = patients * margins.density(candidates.levels, total, model.cells, model.shares)
    wanted = float(demands.size or max(demands.min_effective, patients / demands.max_weight))
    proposed = 0
    while wanted < _MOST_PERSONAS:
        deficit = np.maximum(wanted * model.shares - held, 0)
        if (count := ceil(deficit.sum())) > proposed * _GROWTH:
            proposed = count
            yield persona_table(model, model.draw(count, deficit, rng), margins.settings).collect()
        wanted *= np.sqrt(_GROWTH)
