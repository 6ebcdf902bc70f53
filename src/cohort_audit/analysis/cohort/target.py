"""The real people whom a cohort stands for: those of the population who have its levels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cohort_audit.analysis.evidence import Evidence, Group
from cohort_audit.prose import listed
from cohort_audit.stats.arrays import Ints
from cohort_audit.survey.domains import ANY, NONE, Domains, domains_of
from cohort_audit.survey.reference import UNKNOWN, Reference

# Blanks up to this share beyond the survey's own are compared with the survey's blanks.
_SPARE_BLANKS = 0.05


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


def target_of(evidence: Evidence, cells: Ints, cell: Ints, proxied: Group | None) -> Target:
    """`cells` is the codebook's, and `cell` that of each of the cohort's rows."""
    reference, rows = evidence.reference, np.bincount(cell, minlength=len(cells))
    levels, scope, columns = {}, {}, []
    for (name, axis), codes in zip(evidence.axes.items(), cells.T, strict=True):
        if reference is None or name not in reference.joint.axes or not reference.anchors[name]:
            continue
        surveyed = list(reference.anchors[name])
        theirs = [
            surveyed.index(key) if evidence.anchor(Group(name, key)) else NONE
            for key in axis.levels
        ]
        if proxied and proxied.axis == name:
            theirs[list(axis.levels).index(proxied.level)] = surveyed.index(
                str(axis.levels[proxied.level].proxy)
            )
        present = np.bincount(codes + 1, rows, len(theirs) + 1)
        if not present[1:].any():
            continue
        held = {
            key: code
            for key, code, n in zip(axis.levels, theirs, present[1:], strict=True)
            if n and code != NONE
        }
        blanks, surveyed_blanks = present[0] / present.sum(), _blank_share(reference, name)
        levels[name], scope[name], blank = list(held), list(held.values()), UNKNOWN
        if blanks and not (surveyed_blanks and blanks <= surveyed_blanks + _SPARE_BLANKS):
            blank = ANY  # Such blanks could be anybody.
            scope[name] = list(range(len(surveyed)))
        scope[name] += [UNKNOWN] * bool(blanks)
        columns.append(np.array([*theirs, blank])[codes])
    cell_levels = np.array(columns, dtype=np.int64).reshape(len(columns), len(cells)).T
    return Target(evidence, levels, scope, cell_levels)


def _blank_share(reference: Reference, axis: str) -> float:
    known = sum(anchor.total.weight for anchor in reference.anchors[axis].values())
    return round(1 - known / reference.everyone.total.weight, 6)
