"""The population's share in every cell, from tables of two axes at a time."""

from itertools import combinations

import numpy as np

from cohort_audit.population.scope import FEWEST, Scope, survey_cells
from cohort_audit.stats.arrays import Floats, Ints, divide, sum_by
from cohort_audit.stats.grouping import distinct_rows
from cohort_audit.survey.domains import domains_of
from cohort_audit.survey.reference import Reference

_MOST_SWEEPS = 200
_SETTLED = 1e-9


def cell_shares(reference: Reference, scope: Scope) -> tuple[Ints, Floats]:
    """Every cell, as the position of its level within each axis of the scope, and its share.

    The shares are the log-linear model with every two-way association, by iterative proportional
    fitting (Deming and Stephan 1940, Ann Math Stat 11:427). No cell's own count is used.
    """
    sizes = [len(codes) for codes in scope.values()]
    grid = np.array(list(np.ndindex(*sizes)), dtype=np.int64).reshape(int(np.prod(sizes)), -1)
    levels, counts = survey_cells(reference, scope)
    example, cell = distinct_rows(levels)
    weight = domains_of(reference, levels[example], scope).weight
    respondents = sum_by(cell, counts * 1.0, len(example))
    seen = levels[example]
    for column, codes in zip(seen.T, scope.values(), strict=True):
        column[:] = np.searchsorted(codes, column)

    margins = []
    for a, b in combinations(range(len(sizes)), 2):
        table = sum_by(seen[:, a] * sizes[b] + seen[:, b], respondents, sizes[a] * sizes[b])
        entry = merged_entries(table.reshape(sizes[a], sizes[b]))
        margins.append((entry[grid[:, a], grid[:, b]], entry[seen[:, a], seen[:, b]]))
    margins += list(zip(grid.T, seen.T, strict=True))
    targets = [(own, sum_by(of, weight / weight.sum(), own.max() + 1)) for own, of in margins]

    shares = np.full(len(grid), 1 / len(grid))
    for _ in range(_MOST_SWEEPS):
        before = shares
        for entry, target in targets:
            shares = shares * divide(target, sum_by(entry, shares, len(target)), 0)[entry]
        if np.abs(shares - before).max() < _SETTLED:
            break
    return grid, shares


def merged_entries(respondents: Floats) -> Ints:
    """Number a two-way table's entries, merging levels until none holds only a few respondents.

    Leaving a thin entry out would not hide it, since the margins give it back by subtraction.
    """
    groups = [np.arange(size) for size in respondents.shape]
    while True:
        shape = [own.max() + 1 for own in groups]
        entry = groups[0][:, None] * shape[1] + groups[1]
        table = np.bincount(entry.ravel(), respondents.ravel()).reshape(shape)
        if not len(thin := np.argwhere((table > 0) & (table < FEWEST))):
            return np.asarray(entry)
        # The smaller of the entry's row and column joins the smallest other one on its axis.
        totals = [table.sum(axis=1), table.sum(axis=0)]
        side = min((0, 1), key=lambda at: totals[at][thin[0][at]])
        own = thin[0][side]
        other = next(level for level in np.argsort(totals[side], kind="stable") if level != own)
        joined = np.where(groups[side] == own, other, groups[side])
        groups[side] = np.unique(joined, return_inverse=True)[1]
