"""The Reference: all that an audit needs from a survey, as aggregates."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohort_audit.stats.arrays import Floats, Ints, sum_by
from cohort_audit.survey.design import Design, linearise
from cohort_audit.survey.estimates import Anchor
from cohort_audit.survey.validation import Validation


@dataclass(frozen=True)
class Cross:
    """Weighted totals in each cell of some axes. A level of None is unknown."""

    axes: tuple[str, ...]
    cells: list[tuple[str | None, ...]]
    weight: Floats  # PSUs by cells, as are the next two.
    total: Floats
    elevated: Floats
    squared_weight: Floats  # For each cell, which gives its effective size.
    histogram: Floats  # Cells by possible totals.
    moments: Floats  # Cells by bands by the cross-products of (1, items).

    @cached_property
    def position(self) -> dict[tuple[str | None, ...], int]:
        return {cell: position for position, cell in enumerate(self.cells)}

    @cached_property
    def means(self) -> tuple[Floats, Floats]:
        """Each cell's mean total, and each PSU's linearised score for it."""
        return linearise(self.total, self.weight)

    @cached_property
    def effective_n(self) -> Floats:
        return np.asarray(self.weight.sum(axis=0) ** 2 / self.squared_weight)


@dataclass(frozen=True)
class Patterns:
    """Each distinct set of answers and how common it is, with nothing about who gave it."""

    answers: Ints
    n: Floats
    weight: Floats


@dataclass(frozen=True, eq=False)
class Reference:
    """One survey's answers to one instrument."""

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

    def crossable(self, axes: Collection[str], including: str | None) -> list[tuple[str, ...]]:
        """The sets of these axes that can be held equal together."""
        options = [c.axes for c in self.crosses if including is None or including in c.axes]
        return [tuple(axis for axis in option if axis in axes) for option in options]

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
            axes,
            cells,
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
