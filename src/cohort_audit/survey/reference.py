"""The Reference: all that an audit needs from a survey, as aggregates."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints, sum_by
from cohort_audit.stats.psychometrics.graded import GradedModel
from cohort_audit.survey.design import Design, linearise
from cohort_audit.survey.estimates import Anchor
from cohort_audit.survey.validation import Validation

UNKNOWN = -1  # The code of a level that is not known.
FEWEST_PRIVATE = 11  # No figure from fewer respondents of a private survey is shown.
FEWEST_RANKED = 1000  # Person fit has no norms in a survey with fewer answers that can be ranked.


@dataclass(frozen=True)
class Cells:
    """The distribution of totals in each cell of some axes. A level of None is unknown."""

    axes: tuple[str, ...]
    cells: list[tuple[str | None, ...]]
    histogram: Floats  # The weight at each possible total, for each cell.
    squared_weight: Floats  # For each cell, which gives its effective size.
    respondents: Floats


@dataclass(frozen=True)
class Cross(Cells):
    """Cells with what design-based errors and item correlations need."""

    weight: Floats  # PSUs by cells, as are the next two.
    total: Floats
    elevated: Floats
    moments: Floats  # Cells by bands by the cross-products of (1, items).

    @cached_property
    def position(self) -> dict[tuple[str | None, ...], int]:
        return {cell: position for position, cell in enumerate(self.cells)}

    @cached_property
    def means(self) -> tuple[Floats, Floats]:
        """Each cell's mean total, and each PSU's linearised score for it."""
        return linearise(self.total, self.weight)


@dataclass(frozen=True)
class Patterns:
    """Each distinct set of answers and how common it is, with nothing about who gave it."""

    answers: Ints
    n: Floats
    weight: Floats


@dataclass(frozen=True)
class ItemSums:
    """Weighted sums over the answers of one group."""

    weight: float
    squared_weight: float
    tables: Floats  # Each item pair's two-way table.
    tails: Floats  # The answers whose person fit can be ranked, then those in each tail.

    @property
    def effective_n(self) -> float:
        return self.weight**2 / self.squared_weight

    def __add__(self, other: "ItemSums") -> "ItemSums":
        pairs = zip(vars(self).values(), vars(other).values(), strict=True)
        return ItemSums(*(ours + theirs for ours, theirs in pairs))


@dataclass(frozen=True, eq=False)
class Reference:
    """One population's answers to one instrument, in one survey."""

    fingerprint: str  # Of the settings that it was built from.
    sources: dict[str, str]  # File name -> SHA-256.
    validation: list[Validation]
    everyone: Anchor
    anchors: dict[str, dict[str, Anchor]]  # Axis -> level.
    distribution: Floats  # The share at each total, above its standard error.
    design: Design
    crosses: list[Cross]
    # Axis -> level -> the share of the window's years in which it was recorded, where below 1.
    recorded: dict[str, dict[str, float]]
    patterns: Patterns
    joint: Cells  # Of every axis at once.
    graded: GradedModel | None  # The model under which person fit is ranked.
    item_sums: dict[str, dict[str, ItemSums]]  # Axis -> level.
    fewest: int  # The respondents that a figure needs to be shown.

    def codes(self, cells: Cells) -> Ints:
        """Cells by their axes: each level's position among the axis's anchors."""
        if id(cells) not in self._codes:
            known = [{level: at for at, level in enumerate(self.anchors[a])} for a in cells.axes]
            rows = [
                [own.get(level or "", UNKNOWN) for own, level in zip(known, cell, strict=True)]
                for cell in cells.cells
            ]
            self._codes[id(cells)] = np.array(rows, dtype=np.int64).reshape(len(rows), len(known))
        return self._codes[id(cells)]

    @cached_property
    def _codes(self) -> dict[int, Ints]:
        return {}

    def cells_of(self, axes: Sequence[str]) -> Cross:
        """The cells of these axes whose levels are all known, weighted as population shares."""
        if (key := tuple(axes)) not in self._collapsed:
            self._collapsed[key] = self._collapse(key)
        return self._collapsed[key]

    @cached_property
    def _collapsed(self) -> dict[tuple[str, ...], Cross]:
        return {}

    def _collapse(self, axes: tuple[str, ...]) -> Cross:
        cross = next(cross for cross in self.crosses if set(axes) <= set(cross.axes))
        wanted = [cross.axes.index(axis) for axis in axes]
        coarse = [tuple(cell[column] for column in wanted) for cell in cross.cells]
        known = np.array([None not in cell for cell in coarse])
        cells = [cell for cell in dict.fromkeys(coarse) if None not in cell]
        position = {cell: row for row, cell in enumerate(cells)}
        group = np.array([position[cell] for cell in coarse if cell in position], dtype=np.int64)
        recorded = np.array([self._share_recorded(axes, cell) for cell in cells])

        def collapse(by_cell: Floats) -> Floats:
            return np.asarray((sum_by(group, by_cell[known], len(cells)).T / recorded).T)

        return Cross(
            axes=axes,
            cells=cells,
            respondents=sum_by(group, cross.respondents[known], len(cells)),
            weight=collapse(cross.weight.T).T,
            total=collapse(cross.total.T).T,
            elevated=collapse(cross.elevated.T).T,
            squared_weight=collapse(cross.squared_weight) / recorded,
            histogram=collapse(cross.histogram),
            moments=collapse(cross.moments),
        )

    def _share_recorded(self, axes: tuple[str, ...], cell: tuple[str | None, ...]) -> float:
        levels = zip(axes, map(str, cell), strict=True)
        return min((self.recorded.get(a, {}).get(level, 1.0) for a, level in levels), default=1.0)
