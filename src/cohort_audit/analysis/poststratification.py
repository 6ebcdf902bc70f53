"""The survey's cells that a corpus also has, for the tables that describe real people beside it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cohort_audit.analysis.evidence import Evidence, Group, once
from cohort_audit.stats.arrays import Floats, Ints, sum_by
from cohort_audit.survey.reference import Cross


@dataclass(frozen=True)
class Matched:
    """The cells that both the corpus and the survey have."""

    survey: Cross
    at: Ints  # Each cell's position in `survey`.
    means: Floats  # The corpus's mean total in each, with models and framings weighted equally.

    def level(self, axis: str) -> NDArray[np.str_]:
        column = self.survey.axes.index(axis)
        return np.array([self.survey.cells[at][column] for at in self.at], dtype=str)

    @property
    def distributions(self) -> Floats:
        """Real people's share at each total, within each cell."""
        histogram = self.survey.histogram[self.at]
        return np.asarray(histogram / histogram.sum(axis=1, keepdims=True))


@once
def real_people(evidence: Evidence) -> Matched | None:
    """The survey's cells for the corpus's design, or None where there are none."""
    if (reference := evidence.reference) is None:
        return None
    anchored = {
        name: [level for level in axis.levels if evidence.anchor(Group(name, level))]
        for name, axis in evidence.axes.items()
        if name in reference.anchors
    }
    survey, selection = reference.cells_of(_held_axes(evidence, anchored)), evidence.comparable
    for axis in survey.axes:
        selection = selection.where(axis, *anchored[axis])
    cells, blocks = (selection.group_by(*survey.axes, *more) for more in ((), ("model", "framing")))
    at = np.array([survey.position.get(cell, -1) for cell in cells.labels(survey.axes)], dtype=int)
    if not (shared := np.append(survey.respondents, 0)[at] >= reference.fewest).any():
        return None
    cell = cells.member[blocks.first]
    means = sum_by(cell, blocks.means, len(cells)) / np.bincount(cell)
    return Matched(survey, at[shared], means[shared])


def _held_axes(evidence: Evidence, anchored: dict[str, list[str]]) -> tuple[str, ...]:
    """Of the axes that are seldom blank, prefer those on which the corpus is only part of the
    population, then as many as the survey crosses."""
    reference, draws = evidence.require_reference(), evidence.comparable
    left_out = {}
    for axis, levels in anchored.items():
        known = draws.where(axis, *draws.values(axis)).draws
        weights = {key: found.total.weight for key, found in reference.anchors[axis].items()}
        if weights and known >= evidence.method.tolerance.min_coverage * draws.draws:
            left_out[axis] = 1 - sum(weights[key] for key in levels) / sum(weights.values())
    options = [tuple(a for a in cross.axes if a in left_out) for cross in reference.crosses]
    return max(options, key=lambda axes: (sum(round(left_out[a], 1) for a in axes), len(axes)))
