"""A cohort's headline numbers with the cohort's own errors, which no survey enters."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.cohort.rows import Rows
from cohort_audit.analysis.cohort.standardisation import matching
from cohort_audit.analysis.cohort.units import BlockMeans, block_means
from cohort_audit.analysis.describe.stability import discordant
from cohort_audit.analysis.evidence import Group, UnsupportedError
from cohort_audit.analysis.selection import by_band
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Unit
from cohort_audit.settings.instrument import breaks_gateway
from cohort_audit.stats.arrays import Floats, Ints, Mask, ratio
from cohort_audit.stats.two_sample import Statistic

Cell = frozenset[tuple[str, str]]  # Its axes and levels, which mean the same in any run.


@dataclass(frozen=True)
class Quantity:
    """Something that is measured in both runs."""

    measure: str
    group: str
    label: str
    unit: Unit


class UncutCohort(Cohort):
    """It keeps the personas that the survey lacks, since another run has their like."""

    @cached_property
    def rows(self) -> Rows:
        return self.asked[self.asked.usable]

    @cached_property
    def block_cells(self) -> list[Cell]:
        axes = [(name, list(axis.levels)) for name, axis in self.evidence.axes.items()]
        return [
            frozenset((a, levels[c]) for (a, levels), c in zip(axes, codes, strict=True) if c >= 0)
            for codes in self.codebook.cells[self.block_cell]
        ]


def uncut(cohort: Cohort) -> UncutCohort:
    return UncutCohort(cohort.evidence, cohort.model, cohort.framing, cohort.asked, cohort.codebook)


@dataclass(frozen=True)
class Side:
    """One of two cohorts. `design` holds the cells that both fix; without it, each is a sample."""

    cohort: UncutCohort
    design: frozenset[Cell] | None

    def headlines(self) -> Iterator[tuple[Quantity, Statistic | None]]:
        """On the bases of the audit's own tables."""
        threshold = self.cohort.evidence.instrument.threshold
        yield Quantity("mean", ALL, "Mean total", "points"), self.mean
        yield Quantity("sd", ALL, "SD of totals", "points"), self._sd()
        if threshold is not None:
            elevated = self._elevated(threshold)
            yield Quantity("elevated", ALL, f"Score {threshold} or more", "%"), elevated
        yield Quantity("gateway", ALL, "Break the gateway rule", "%"), self._gateway()
        yield Quantity("flip", ALL, "Change band on a redraw", "%"), self._flip()
        yield Quantity("refused", ALL, "First replies unusable", "%"), self._refused()

    def details(self, groups: Mapping[Group, str]) -> Iterator[tuple[Quantity, Statistic | None]]:
        """What can drift while the headlines stand still. `groups` may hold some that it lacks."""
        cohort, instrument = self.cohort, self.cohort.evidence.instrument
        for group, label in groups.items():
            inside = np.array([(group.axis, group.level) in cell for cell in cohort.block_cells])
            key, mean = f"{group.axis}={group.level}", None
            if not inside.all():
                mean = self._of_totals(self._totals, self._weight * inside)
            yield Quantity("mean", key, f"Mean total, {label}", "points"), mean
            share = self._share(inside) if self.design is None else None
            yield Quantity("share", key, f"Share of rows, {label}", "%"), share
        for at, item in enumerate(instrument.items):
            mean = None
            if cohort.evidence.has_items:
                mean = self._of_patterns(cohort.codebook.patterns[:, at] + instrument.codes[0])
            yield Quantity("item", instrument.columns[at], f"Mean item, {item}", "points"), mean

    @cached_property
    def mean(self) -> Statistic | None:
        return self._of_totals(self._totals, self._comparable)

    @cached_property
    def residual(self) -> tuple[Statistic, float] | None:
        """The mean minus real people's, and theirs, which is taken as a constant."""
        if self._population is None:
            return None
        weight, real = self._population
        mean = self._of_totals(self._totals, weight)
        return (mean.shifted(-real), real) if mean else None

    @cached_property
    def _totals(self) -> Floats:
        return np.array(self.cohort.evidence.instrument.totals, dtype=float)

    @cached_property
    def _weight(self) -> Floats:
        if self.design is None:
            return self.cohort.block_weight
        return np.array([float(cell in self.design) for cell in self.cohort.block_cells])

    @cached_property
    def _comparable(self) -> Floats:
        """A design's weights without the personas that the survey lacks, unless those are all."""
        cohort = self.cohort
        in_frame = np.isin(cohort.block_cell, cohort.asked.cell[cohort.in_frame])
        cut = self._weight * in_frame
        return cut if self.design is not None and cut.any() else self._weight

    @cached_property
    def _population(self) -> tuple[Floats, float] | None:
        """The weights with which it stands for the population, and the population's mean."""
        try:
            matched = matching(self.cohort) if self.cohort.evidence.reference else None
        except UnsupportedError:
            matched = None
        if matched is None:
            return None
        if self.design is None:
            return self._weight, float(self.cohort.target.groups(()).shares[0] @ self._totals)
        if not (weight := matched.population * self._weight).any():
            return None
        return weight, float(np.average(matched.domains.shares @ self._totals, weights=weight))

    def _of_totals(self, outcome: Floats, weight: Floats) -> Statistic | None:
        means = block_means(self.cohort.totals, outcome[:, None])
        return weighted_mean(means, weight, self.design is not None)

    def _of_patterns(self, outcome: Floats | Ints | Mask) -> Statistic | None:
        means = block_means(self.cohort.patterns, outcome[:, None] * 1.0)
        return weighted_mean(means, self._weight, self.design is not None)

    def _share(self, inside: Mask) -> Statistic | None:
        ones, y = block_means(self.cohort.totals, np.ones((len(self._totals), 1))), inside[:, None]
        means = BlockMeans(1.0 * y, ones.inverse_n, ones.first * y, ones.second * y)
        share = weighted_mean(means, self._weight, fixed=False)
        return share and share.as_percent()

    def _elevated(self, threshold: int) -> Statistic | None:
        weight = self._population[0] if self._population else self._comparable
        share = self._of_totals(1.0 * (self._totals >= threshold), weight)
        return share and share.as_percent()

    def _sd(self) -> Statistic | None:
        """The root of V = mean((y - m)^2) + var(m), with the variance var(V) / 4V."""
        if self.mean is None:
            return None
        squares = self._of_totals((self._totals - self.mean.value) ** 2, self._comparable)
        assert squares
        variance = squares.value + self.mean.variance
        error = squares.variance / (4 * variance) if variance > 1e-12 else 0.0
        return Statistic(np.sqrt(max(variance, 0)), error, squares.size)

    def _gateway(self) -> Statistic | None:
        """R = mean(broken) / mean(elevated), with the error of mean(broken - R elevated) over
        mean(elevated) (Cochran 1977, section 6.3)."""
        evidence, instrument = self.cohort.evidence, self.cohort.evidence.instrument
        if not (evidence.has_items and instrument.gateway) or instrument.threshold is None:
            return None
        answers = self.cohort.codebook.patterns + instrument.codes[0]
        elevated = answers.sum(axis=1) >= instrument.threshold
        broken = elevated & breaks_gateway(answers, instrument)
        share, both = self._of_patterns(elevated), self._of_patterns(broken)
        if not (share and both and share.value):
            return None
        rate = both.value / share.value
        rest = self._of_patterns((broken - rate * elevated) / share.value)
        return rest and Statistic(rate, rest.variance, share.size * share.value).as_percent()

    def _flip(self) -> Statistic | None:
        """The mean over personas of a U-statistic of degree 2, whose variance with n draws is
        (4 (n - 2) z1 + 2 z2) / (n (n - 1)) (Hoeffding 1948, Ann Math Stat 19:293). For band shares
        p, z1 = sum p^3 - (sum p^2)^2, and z2 = U (1 - U)."""
        cohort, instrument = self.cohort, self.cohort.evidence.instrument
        if self.design is None or not cohort.redrawn or len(instrument.bands) < 2:
            return None
        means = block_means(cohort.totals, by_band(np.eye(len(self._totals)), instrument))
        kept = (self._weight > 0) & (means.inverse_n[:, 0] < 0.9)
        if not kept.any():
            return None
        p, n = means.value[kept], 1 / means.inverse_n[kept, 0]
        rates = discordant(p * n[:, None]).clip(0, 1)
        z1, z2 = (p**3).sum(axis=1) - (p**2).sum(axis=1) ** 2, rates * (1 - rates)
        # Two draws give a rate of 0 or 1, and so no z2. The personas' pooled rate errs wide.
        z2 = np.maximum(z2, rates.mean() * (1 - rates.mean()) * (n < 4))
        variances = (4 * np.maximum(n - 2, 0) * z1 + 2 * z2) / (n * (n - 1))
        return Statistic(rates.mean(), variances.mean() / len(n), n.sum() / 2).as_percent()

    def _refused(self) -> Statistic | None:
        asked = self.cohort.asked
        every = replace(asked, total=asked.refused * 1, usable=np.ones(len(asked), dtype=bool))
        cohort = self.cohort.altered(every)
        means = block_means(cohort.totals, 1.0 * (np.arange(len(self._totals)) == 1)[:, None])
        share = weighted_mean(means, cohort.block_weight, fixed=False)
        return share and share.as_percent()


def weighted_mean(means: BlockMeans, weight: Floats, fixed: bool) -> Statistic | None:
    """The blocks' means under these weights, where a design has `fixed` the blocks or has not."""
    if not weight.any():
        return None
    shares = weight[None] / weight.sum()
    value, size = shares @ means.value, 1 / (shares**2 @ means.inverse_n).item()
    if fixed:
        variance = means.stratified_variance(shares).item()
    else:
        scatter = means.sample_variance(shares, np.zeros_like(means.value), value).item()
        variance = scatter * ratio(size, size - 1)
    return Statistic(value.item(), max(variance, 0), size)
