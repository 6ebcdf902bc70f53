"""What real people score in any set of levels, and the survey's error in any sum of such means."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.stats.arrays import Floats, Ints, Mask, divide, sum_by
from cohort_audit.stats.grouping import distinct_rows
from cohort_audit.survey.design import linearise
from cohort_audit.survey.reference import UNKNOWN, Cells, Cross, Reference

ANY = -2  # The code that every level of an axis meets.
NONE = -3  # The code of a level that the survey lacks.

# A thin domain's variance leans on everyone's, as if by this many more respondents.
_PRIOR_RESPONDENTS = 10


@dataclass(frozen=True, eq=False)
class Domains:
    """Sets of respondents, each with one level, or ANY, on each axis. They may repeat.

    Outcomes are functions of the total: possible totals by outcomes.
    """

    reference: Reference
    axes: tuple[str, ...]
    levels: Ints  # Domains by axes.
    scope: dict[str, tuple[int, ...]]  # Only respondents with these levels are counted.
    cells: Cells

    @cached_property
    def histogram(self) -> Floats:
        return self._sum(self.cells.histogram)

    @cached_property
    def weight(self) -> Floats:
        return np.asarray(self.histogram.sum(axis=1))

    @cached_property
    def shares(self) -> Floats:
        """The share of each domain at each total."""
        return divide(self.histogram, self.weight[:, None], 0)

    @cached_property
    def effective_n(self) -> Floats:
        """Kish's (sum w)^2 / sum w^2."""
        squared = self._members.power(2) @ self.cells.squared_weight
        return divide(self.weight**2, squared[self.distinct], 0)

    @cached_property
    def found(self) -> Mask:
        """Whether the survey has enough respondents in each domain to show a figure."""
        respondents = self._members.sign() @ self.cells.respondents
        return np.asarray(respondents[self.distinct] >= self.reference.fewest)

    @property
    def distinct(self) -> Ints:
        """A number that is equal between the domains that repeat each other."""
        return self._distinct[1]

    def variances(self, outcomes: Floats) -> Floats:
        """The variance of each outcome between respondents, (n s^2 + k S^2) / (n - 1 + k).

        s^2 is the domain's own, S^2 everyone's, n the effective size and k a constant. A thin
        domain's own variance is too small, down to zero for one respondent.
        """
        own, n = _variances(self.shares, outcomes), np.maximum(self.effective_n, 1)[:, None]
        everyone = _variances(self.reference.distribution[0], outcomes)
        return np.asarray((n * own + _PRIOR_RESPONDENTS * everyone) / (n - 1 + _PRIOR_RESPONDENTS))

    def error_variance(
        self, coefficients: Floats, outcomes: Floats, residuals: Floats | None = None
    ) -> Floats:
        """The variance of each row's sum of coefficients times domain means, for each outcome.

        It is sum(a^2 variance / effective n), which allows for the weights, times the design
        effect of clustering (Kish 1965, Survey Sampling, section 8.2), which is never taken below
        1. That effect comes from Taylor linearisation of the same sum in the cross that has most
        of the axes, so where a cross has them all, the variance is the design-based one. An
        outcome that the cross does not hold borrows the total's effect.

        Give `residuals`, a cohort's means less the domains', if the coefficients are the domains'
        own shares. Their error then counts too.
        """
        cross, scale = self.cross, np.arange(len(outcomes)) * 1.0
        borrowed = self._design_effect(coefficients, cross.total, scale, None)
        effect = np.repeat(borrowed[:, None], outcomes.shape[1], axis=1)
        for totals in (cross.total, cross.elevated):
            held = np.isclose(cross.histogram.sum(axis=0) @ outcomes, totals.sum(), rtol=1e-8)
            for at in np.flatnonzero(held)[:1]:
                own = None if residuals is None else residuals[:, at]
                effect[:, at] = self._design_effect(coefficients, totals, outcomes[:, at], own)
        return np.asarray(self._unclustered(coefficients, outcomes) * np.maximum(effect, 1))

    def _design_effect(
        self, coefficients: Floats, totals: Floats, outcome: Floats, residuals: Floats | None
    ) -> Floats:
        """A PSU's score is sum(a (t - mean w) / W), less sum(a (r - sum(a r)) w / W) for shares."""
        coarse = self._coarse
        weights = coarse._sum(self.cross.weight.T).T
        scores = np.nan_to_num(linearise(coarse._sum(totals.T).T, weights)[1]) @ coefficients.T
        if residuals is not None:
            moves = coefficients * (residuals - (coefficients @ residuals)[:, None])
            scores -= divide(weights, weights.sum(axis=0), 0) @ moves.T
        unclustered = coarse._unclustered(coefficients, outcome[:, None])[:, 0]
        return divide(self.reference.design.standard_error(scores) ** 2, unclustered, 1)

    @cached_property
    def share_variance(self) -> Floats:
        """The variance of each domain's share of the first, by the same rule."""
        coarse = self._coarse
        weights = coarse._sum(self.cross.weight.T).T
        shares, scores = linearise(weights, weights[:, :1])
        clustered = self.reference.design.standard_error(scores) ** 2
        effect = divide(clustered * coarse.effective_n[0], shares * (1 - shares), 1)
        own = self.weight / self.weight[0]
        return np.asarray(own * (1 - own) / self.effective_n[0] * np.maximum(effect, 1))

    @cached_property
    def cross(self) -> Cross:
        """The cross that has most of the axes, above all those on which the domains differ."""
        differ = dict(zip(self.axes, (self.levels != ANY).any(axis=0), strict=True))
        return max(
            self.reference.crosses,
            key=lambda c: (sum(differ.get(a, 0) for a in c.axes), len(set(c.axes) & set(differ))),
        )

    @cached_property
    def _coarse(self) -> "Domains":
        kept = [at for at, axis in enumerate(self.axes) if axis in self.cross.axes]
        axes = tuple(self.axes[at] for at in kept)
        return replace(self, axes=axes, levels=self.levels[:, kept], cells=self.cross)

    def _unclustered(self, coefficients: Floats, outcomes: Floats) -> Floats:
        example, _ = self._distinct
        merged = sum_by(self.distinct, coefficients.T, len(example)).T
        return np.asarray(
            merged**2 @ divide(self.variances(outcomes), self.effective_n[:, None], 0)[example]
        )

    def _sum(self, by_cell: Floats) -> Floats:
        return np.asarray((self._members @ by_cell)[self.distinct])

    @cached_property
    def _distinct(self) -> tuple[Ints, Ints]:
        return distinct_rows(self.levels)

    @cached_property
    def _members(self) -> csr_array:
        """Distinct domains by cells: what each cell's weight is multiplied by."""
        levels = self.levels[self._distinct[0]]
        codes = self.reference.codes(self.cells)[:, [self.cells.axes.index(a) for a in self.axes]]
        domains, cells = [], []
        # Domains that fix the same axes are disjoint, so each cell lies in at most one of them.
        examples, kind = distinct_rows((levels != ANY) * 1)
        for at, fixed in enumerate(levels[examples] != ANY):
            own = np.flatnonzero(kind == at)
            _, key = distinct_rows(np.vstack([levels[own], codes])[:, fixed])
            domain_of_key = np.full(key.max() + 1, -1)
            domain_of_key[key[: len(own)]] = own
            domain = domain_of_key[key[len(own) :]]
            domains.append(domain[domain >= 0])
            cells.append(np.flatnonzero(domain >= 0))
        cell = np.concatenate(cells)
        entries = (self._multipliers(codes)[cell], (np.concatenate(domains), cell))
        return csr_array(entries, shape=(len(levels), len(codes)))

    def _multipliers(self, codes: Ints) -> Floats:
        """Zero outside the scope. A level that some cycles lack is raised to its true share."""
        multipliers = np.ones(len(codes))
        for axis, code in zip(self.axes, codes.T, strict=True):
            # In the cycles that lack a level, its people are among the unknown.
            recorded = {} if UNKNOWN in self.scope[axis] else self.reference.recorded.get(axis, {})
            by_level = [1 / recorded.get(level, 1) for level in self.reference.anchors[axis]]
            by_code, scope = np.zeros(len(by_level) + 1), list(self.scope[axis])
            by_code[scope] = np.append(by_level, 1)[scope]
            multipliers *= by_code[code]
        return multipliers


def domains_of(reference: Reference, levels: Ints, scope: dict[str, list[int]]) -> Domains:
    """Domains over the axes of `scope`. Every model of a study asks for the same ones."""
    frozen = tuple((axis, tuple(codes)) for axis, codes in scope.items())
    return _remembered(reference, levels.tobytes(), len(levels), frozen)


@lru_cache(maxsize=64)
def _remembered(
    reference: Reference, levels: bytes, count: int, scope: tuple[tuple[str, tuple[int, ...]], ...]
) -> Domains:
    matrix = np.frombuffer(levels, np.int64).reshape(count, len(scope))
    return Domains(reference, tuple(dict(scope)), matrix, dict(scope), reference.joint)


def _variances(shares: Floats, outcomes: Floats) -> Floats:
    return np.asarray(np.maximum(shares @ outcomes**2 - (shares @ outcomes) ** 2, 0))
