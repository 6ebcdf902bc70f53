"""A cohort's means in the survey's own cells, so that like is compared with like."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from cohort_audit.analysis.cell_means import Means, of_draws, of_patients
from cohort_audit.analysis.evidence import Evidence, Group, UnsupportedError, once
from cohort_audit.analysis.selection import Selection
from cohort_audit.stats.arrays import Floats, Ints, divide
from cohort_audit.survey.reference import Cross

Counterparts = dict[str, dict[str, str]]  # Axis -> the corpus's level -> the survey's.


@dataclass(frozen=True)
class Matched:
    """The strata that both the cohort and the survey have."""

    source: Selection
    survey: Cross
    at: Ints  # Each stratum's position in `survey`.
    means: Means
    adjusted_for: tuple[str, ...]  # Axes that the survey could not cross with the others.
    coverage: float  # The strata's share of the adults whom the corpus's levels describe.
    judged: float  # Their share of the draws that were offered.

    @property
    def cells(self) -> list[tuple[str | None, ...]]:
        return [self.survey.cells[at] for at in self.at]

    def level(self, axis: str) -> NDArray[np.str_]:
        column = self.survey.axes.index(axis)
        return np.array([cell[column] for cell in self.cells], dtype=str)

    def within(self, group: Group) -> "Matched":
        if group.axis is None:
            return self
        rows = self.level(group.axis) == group.level
        return replace(
            self, source=group.of(self.source), at=self.at[rows], means=self.means.take(rows)
        )

    @property
    def weights(self) -> Floats:
        """Each stratum's population, by PSU."""
        return self.survey.weight[:, self.at]

    @property
    def distributions(self) -> Floats:
        """Real adults' share at each total, within each stratum."""
        histogram = self.survey.histogram[self.at]
        return np.asarray(histogram / histogram.sum(axis=1, keepdims=True))

    @property
    def shares(self) -> Floats:
        population = self.weights.sum(axis=0)
        return np.asarray(population / population.sum())

    def basis(self, without: str | None = None) -> dict[str, float | str | None]:
        """The columns that say what an estimate over these strata rests on."""
        return {
            "judged": 100 * self.judged,
            "held_equal": " ".join(axis for axis in self.survey.axes if axis != without) or None,
            "adjusted_for": " ".join(self.adjusted_for) or None,
        }


def match(
    evidence: Evidence,
    selection: Selection,
    scores: Floats | None = None,
    including: str | None = None,
    by_proxy: bool = False,
) -> Matched:
    """Hold equal the axes that the survey can cross, and adjust for the others."""
    anchored, offered = _counterparts(evidence, including if by_proxy else None), selection.draws
    survey = evidence.require_reference().cells_of(_held_axes(evidence, including))
    for axis in survey.axes:
        selection = selection.where(axis, *anchored[axis])
    strata = selection.group_by(*survey.axes)
    at = _positions(strata.labels(survey.axes), survey, anchored)
    if not (shared := at >= 0).any():
        raise UnsupportedError("No valid draw has a counterpart in the survey.")

    scores = selection.tally.scale if scores is None else scores
    omitted = tuple(axis for axis in anchored if axis not in survey.axes and anchored[axis])
    drift = np.zeros(len(selection))
    for axis in omitted:
        drift += _drift(evidence, selection, axis, survey.axes, anchored, scores)
    means = (of_patients if _is_sample(evidence) else of_draws)(strata, survey.axes, scores, drift)

    described = [
        all(level in anchored[a].values() for a, level in zip(survey.axes, cell, strict=True))
        for cell in survey.cells
    ]
    population = survey.weight.sum(axis=0)
    coverage = float(population[at[shared]].sum() / population[described].sum())
    judged = float(strata.n[shared].sum() / offered)
    return Matched(selection, survey, at[shared], means.take(shared), omitted, coverage, judged)


def doubt_about(evidence: Evidence, matched: Matched) -> str | None:
    """Why an estimate over these strata must not pass, however narrow its interval."""
    if matched.coverage < evidence.method.tolerance.min_coverage:
        return f"Missing cells leave only {matched.coverage:.0%} of its population covered."
    if matched.judged < evidence.method.tolerance.min_judged:
        return f"Only {matched.judged:.0%} of its draws have a counterpart in the survey."
    if not np.any(matched.means.variance > 0):
        return "Its draws never vary, so their error cannot be estimated."
    return None


@once
def real_people(evidence: Evidence) -> Matched | None:
    """The survey's cells for the corpus's design, or None where there are none."""
    try:
        return match(evidence, evidence.comparable)
    except UnsupportedError:
        return None


@once
def _counterparts(evidence: Evidence, proxied: str | None) -> Counterparts:
    known = evidence.require_reference().anchors
    return {
        name: {key: level.proxy for key, level in axis.levels.items() if level.proxy}
        if name == proxied
        else {key: key for key in axis.levels if evidence.anchor(Group(name, key))}
        for name, axis in evidence.axes.items()
        if name in known
    }


@once
def _held_axes(evidence: Evidence, including: str | None) -> tuple[str, ...]:
    """Prefer the axes on which the cohort is only part of the population, then as many as can be.

    An axis that is often blank is adjusted for instead, so that those draws are judged too.
    """
    reference, frame = evidence.require_reference(), evidence.comparable
    left_out = {}
    for axis, levels in _counterparts(evidence, None).items():
        known = frame.where(axis, *frame.values(axis)).draws
        if axis == including or known >= evidence.method.tolerance.min_coverage * frame.draws:
            weights = {key: found.total.weight for key, found in reference.anchors[axis].items()}
            left_out[axis] = 1 - sum(weights[key] for key in levels) / sum(weights.values())
    options = reference.crossable(left_out, including)
    return max(options, key=lambda axes: (sum(round(left_out[a], 1) for a in axes), len(axes)))


def _drift(
    evidence: Evidence,
    selection: Selection,
    axis: str,
    held: tuple[str, ...],
    anchored: Counterparts,
    scores: Floats,
) -> Floats:
    """How much higher real adults score with each cell's level of an axis that is not held equal,
    among those who are like it on as many of the held axes as the survey can cross with it."""
    reference = evidence.require_reference()
    axes = max(reference.crossable([*held, axis], axis), key=len)
    kinds, means = selection.group_by(*axes), []
    for cross in (reference.cells_of(axes), reference.cells_of([a for a in axes if a != axis])):
        mean = divide(cross.histogram @ scores, cross.histogram.sum(axis=1))
        # The extra last entry is what a cell with no counterpart looks up.
        means.append(np.append(mean, np.nan)[_positions(kinds.labels(cross.axes), cross, anchored)])
    return np.asarray(np.nan_to_num(means[0] - means[1])[kinds.member])


def _positions(cells: list[tuple[str | None, ...]], survey: Cross, anchored: Counterparts) -> Ints:
    theirs = (
        tuple(
            anchored[axis].get(level or "") for axis, level in zip(survey.axes, cell, strict=True)
        )
        for cell in cells
    )
    return np.array([survey.position.get(cell, -1) for cell in theirs], dtype=int)


@once
def _is_sample(evidence: Evidence) -> bool:
    grid = evidence.grid
    return len(grid.group_by("model", "persona")) > len(grid.group_by("model", *evidence.axes))
