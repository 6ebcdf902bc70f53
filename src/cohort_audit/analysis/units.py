"""The units that an item-level bootstrap or permutation moves around."""

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.analysis.selection import Selection
from cohort_audit.stats.arrays import Ints

_FEWEST_PERSONAS = 20  # A bootstrap of fewer clusters is not to be trusted.
_MOST_UNITS = 400
_GROUPS_OF_DRAWS = 100


def resampling_units(
    selection: Selection, rng: np.random.Generator, by: tuple[str, ...] = ("persona",)
) -> csr_array:
    """Units by answer patterns.

    The unit is the persona. Very many personas are dealt into groups, which keeps each whole and
    the cost fixed. Very few are taken as fixed, and their draws are dealt into groups.
    """
    personas = selection.group_by(*by).answers
    if personas.shape[0] < _FEWEST_PERSONAS:
        draws = np.repeat(personas.indices, personas.data.astype(int))
        return _deal(draws, personas.shape[1], _GROUPS_OF_DRAWS, rng)
    if personas.shape[0] > _MOST_UNITS:
        return _deal(np.arange(personas.shape[0]), personas.shape[0], _MOST_UNITS, rng) @ personas
    return personas


def _deal(things: Ints, kinds: int, groups: int, rng: np.random.Generator) -> csr_array:
    groups = min(groups, len(things))
    group = rng.permutation(len(things)) % groups
    return csr_array((np.ones(len(things)), (group, things)), shape=(groups, kinds))
