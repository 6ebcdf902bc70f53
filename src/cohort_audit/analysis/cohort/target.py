"""The real people whom a cohort stands for: those of the population who have its levels."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohort_audit.analysis.evidence import Evidence, Group
from cohort_audit.prose import listed
from cohort_audit.stats.arrays import Floats, Ints
from cohort_audit.survey.domains import ANY, NONE, Domains, domains_of
from cohort_audit.survey.reference import UNKNOWN

_BLANKS_ALIKE = 1.5  # The factor within which two shares of blanks are alike.


@dataclass(frozen=True)
class Target:
    """It covers the axes on which both the cohort and the survey have a level."""

    evidence: Evidence
    levels: dict[str, list[str]]  # The cohort's levels that the survey has.
    scope: dict[str, list[int]]  # The survey's codes for the people who count.
    cell_levels: Ints  # The survey's code on each axis, for each cell of the codebook.

    @cached_property
    def cells(self) -> Domains:
        """The real people of each cell of the codebook."""
        return self.domains(self.cell_levels)

    def domains(self, levels: Ints) -> Domains:
        return domains_of(self.evidence.require_reference(), levels, self.scope)

    def among_known(self, axes: Collection[str]) -> "Target":
        """Without the people who have no level on these axes."""
        scope = {
            axis: [code for code in codes if code != UNKNOWN or axis not in axes]
            for axis, codes in self.scope.items()
        }
        return replace(self, scope=scope)

    def groups(self, *members: tuple[Group, ...]) -> Domains:
        """For each tuple, the real people who are in all of its groups."""
        anchors, axes = self.evidence.require_reference().anchors, list(self.levels)
        levels = np.full((len(members), len(axes)), ANY)
        for row, groups in zip(levels, members, strict=True):
            for group in groups:
                if group.axis:
                    row[axes.index(group.axis)] = list(anchors[group.axis]).index(group.level)
        return self.domains(levels)

    @cached_property
    def restricted(self) -> dict[str, float]:
        """The axes on which it lacks a level that a cohort can have, and the share that is left."""
        shares = {}
        for axis in self.levels:
            anchors = self.evidence.require_reference().anchors[axis]
            defined = self.evidence.defined_axes.get(axis, self.evidence.axes[axis]).levels
            weights = {
                code: anchor.total.weight
                for code, (level, anchor) in enumerate(anchors.items())
                if level in defined or code in self.scope[axis]
            }
            if not weights.keys() <= set(self.scope[axis]):
                kept = sum(weights.get(code, 0) for code in self.scope[axis])
                shares[axis] = kept / sum(weights.values())
        return shares

    @property
    def name(self) -> str | None:
        """Such as "US adults (NHANES 2005-2018; gender: Women)"."""
        if (benchmark := self.evidence.benchmark) is None:
            return None
        limits = [
            f"{(axis := self.evidence.axes[name]).label.lower()}: "
            + listed([axis.levels[level].label for level in self.levels[name]], "or")
            for name in self.restricted
            if self.levels[name]
        ]
        return f"{benchmark.people} ({'; '.join([benchmark.survey, *limits])})"


def target_of(evidence: Evidence, cells: Ints, weight: Floats, proxied: Group | None) -> Target:
    """`cells` is the codebook's, and `weight` the cohort's in each of them."""
    reference = evidence.reference
    levels, scope, columns, blanks = {}, {}, {}, {}
    for (name, axis), codes in zip(evidence.axes.items(), cells.T, strict=True):
        present = np.bincount(codes + 1, weight, len(axis.levels) + 1)
        surveyed = (
            list(reference.anchors[name]) if reference and name in reference.joint.axes else []
        )
        if not surveyed or not present[1:].any():
            continue
        theirs = [_code(evidence, Group(name, key), surveyed, proxied) for key in axis.levels]
        had = {
            key: code for key, code, n in zip(axis.levels, theirs, present[1:], strict=True) if n
        }
        levels[name] = [key for key, code in had.items() if code != NONE]
        scope[name] = [had[key] for key in levels[name]]
        if levels[name] and NONE in had.values():
            # Its patients of other levels stand for the survey's, such as those of "other race".
            defined = evidence.defined_axes.get(name, axis).levels
            scope[name] += [
                at for at, key in enumerate(surveyed) if key not in defined and key not in had
            ]
        columns[name] = np.array([*theirs, ANY])[codes]
        blanks[name] = present[0] / present.sum()

    with_blanks = {name: own + [UNKNOWN] * bool(blanks[name]) for name, own in scope.items()}
    for at, name in enumerate(scope):
        if blanks[name] and _like_the_surveys(blanks[name], evidence, with_blanks, at):
            scope[name] = with_blanks[name]
            columns[name][columns[name] == ANY] = UNKNOWN
    cell_levels = np.array([*columns.values()], dtype=np.int64).reshape(len(columns), len(cells)).T
    return Target(evidence, levels, scope, cell_levels)


def _code(evidence: Evidence, group: Group, surveyed: list[str], proxied: Group | None) -> int:
    if group == proxied:
        return surveyed.index(str(evidence.axes[str(group.axis)].levels[group.level].proxy))
    return surveyed.index(group.level) if evidence.anchor(group) else NONE


def _like_the_surveys(
    blanks: float, evidence: Evidence, scope: dict[str, list[int]], at: int
) -> bool:
    """Whether an axis is blank about as often as among such people in the survey.

    Those blanks are people who would not say, or fit no level. Any others could be anybody.
    """
    levels = np.full((2, len(scope)), ANY)
    levels[1, at] = UNKNOWN
    everyone, unknown = domains_of(evidence.require_reference(), levels, scope).weight
    return bool(unknown and 1 / _BLANKS_ALIKE <= blanks * everyone / unknown <= _BLANKS_ALIKE)
