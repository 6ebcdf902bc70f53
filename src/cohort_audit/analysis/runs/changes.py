"""Which numbers differ between two runs by more than chance."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from scipy.special import ndtri

from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.evidence import Evidence, Group
from cohort_audit.analysis.runs.statistics import Quantity, Side, uncut
from cohort_audit.corpus.corpus import ALL
from cohort_audit.stats.intervals import Estimate
from cohort_audit.stats.power import POWER
from cohort_audit.stats.two_sample import Statistic, difference_of

FEWEST_UNITS = 10  # With fewer, a statistic's own error is not known well enough to test it.
# The parts of alpha for the headlines and for the details. The last tenth is left for a verdict
# that chance turns from pass to fail, or back.
_ALPHA_SHARES = {True: 0.7, False: 0.2}
_ROUNDING = 1e-6  # Sums in another order differ by less.
_RESIDUAL = Quantity("residual", ALL, "Mean minus real people's", "points")


@dataclass(frozen=True)
class Shift:
    """One quantity of one model, in both runs."""

    model: str
    quantity: Quantity
    old: Statistic
    new: Statistic

    @property
    def is_headline(self) -> bool:
        return self.quantity.group == ALL

    @property
    def difference(self) -> Estimate:
        return difference_of(self.new, self.old)

    @property
    def p_value(self) -> float:
        """Answers that never vary have no error, so any difference between them is certain."""
        difference = self.difference
        if abs(difference.value) < _ROUNDING:
            return 1.0
        return difference.p_value() if difference.se else 0.0

    def detectable(self, level: float) -> float:
        """The true difference that a test at this level finds with the usual power."""
        difference = self.difference
        return float((difference.critical(level / 2) + ndtri(POWER)) * difference.se)


def sides_of(old: Cohort, new: Cohort) -> tuple[Side, Side]:
    """Two designs are compared on the cells that both have. Anything else is two samples."""
    first, second = uncut(old), uncut(new)
    design = None
    if old.balanced and new.balanced:
        design = frozenset(first.block_cells).intersection(second.block_cells) or None
    return Side(first, design), Side(second, design)


def shifts_between(model: str, old: Side, new: Side) -> Iterator[Shift]:
    """Every quantity that both have enough rows for.

    A residual is the cohort's mean less the survey's. Where both runs subtract the same survey
    figure, it cancels from their difference, and so does its error.
    """
    groups = _groups(old.cohort.evidence, new.cohort.evidence)
    then, now = ([*side.headlines(), *side.details(groups)] for side in (old, new))
    pairs = [(quantity, a, b) for (_, a), (quantity, b) in zip(then, now, strict=True)]
    if old.residual and new.residual:
        (before, real), (after, real_now) = old.residual, new.residual
        if math.isclose(real, real_now):
            pairs.insert(1, (_RESIDUAL, before, after))
    return _testable(model, pairs)


def framing_shift(model: str, old: Cohort, new: Cohort) -> Iterator[Shift]:
    """Two framings can drift apart and leave their mean where it was."""
    quantity = Quantity("mean", f"framing={new.framing}", f"Mean total, {new.framing}", "points")
    before, after = sides_of(old, new)
    return _testable(model, [(quantity, before.mean, after.mean)])


def corrections(shifts: Sequence[Shift]) -> list[float]:
    """What each p value is multiplied by: weighted Bonferroni, over all models together."""
    counts = Counter(shift.is_headline for shift in shifts)
    return [counts[shift.is_headline] / _ALPHA_SHARES[shift.is_headline] for shift in shifts]


def _groups(*runs: Evidence) -> dict[Group, str]:
    """The levels that either run has, on the axes that both have, with their labels."""
    return {
        group: str(run.describe(group)["label"])
        for run in runs
        for group in run.groups
        if all(group.axis in each.axes for each in runs)
    }


def _testable(
    model: str, pairs: Sequence[tuple[Quantity, Statistic | None, Statistic | None]]
) -> Iterator[Shift]:
    for quantity, old, new in pairs:
        if old and new and round(min(old.size, new.size)) >= FEWEST_UNITS:
            yield Shift(model, quantity, old, new)
