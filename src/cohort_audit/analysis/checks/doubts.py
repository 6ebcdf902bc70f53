"""What a pass could hide, however narrow its intervals."""

from dataclasses import replace

import numpy as np

from cohort_audit.analysis.checks.check import Check
from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.cohort.standardisation import matching
from cohort_audit.analysis.evidence import once
from cohort_audit.corpus.corpus import UNNAMED
from cohort_audit.stats.grouping import distinct

_FEW_REFUSED = 5  # Fewer, in a small group, are not held against a cohort.
_ILL_QUANTILE = 0.9


def doubt_about(cohort: Cohort, check: Check) -> str | None:
    """Why this cohort must not pass this check."""
    if part := _poorly_answered(cohort):
        return f"Too many first replies were unusable ({part}), and the rest may not be typical."
    if check.name == "precision":
        return None
    if cohort.repeats.possible >= 2 * cohort.copies:
        return (
            f"Its answers stand about {cohort.repeats.possible:.0f} times over, far more often "
            "than real people's do, so rows may be copies."
        )
    if not check.on_totals:
        return None
    limits, matched = cohort.evidence.method.tolerance, matching(cohort)
    if cohort.designed and matched.coverage < limits.min_coverage:
        return f"Missing cells leave only {matched.coverage:.0%} of its population covered."
    if matched.judged < limits.min_judged:
        return f"Only {matched.judged:.0%} of its rows have a counterpart in the survey."
    if not np.ptp(cohort.rows.total):
        return "Its totals never vary, so their error cannot be estimated."
    return None


@once
def _poorly_answered(cohort: Cohort) -> str | None:
    """A framing, or a group under one, with too few usable first replies."""
    rows, evidence = cohort.asked, cohort.evidence
    if not rows.refused.any():
        return None
    parts = [([""], np.zeros_like(rows.cell))] + [
        ([*(f" for “{level.label}”" for level in axis.levels.values()), ""], codes[rows.cell])
        for axis, codes in zip(evidence.axes.values(), cohort.codebook.cells.T, strict=True)
    ]
    for labels, level in parts:
        example, part = distinct(rows.framing, level)
        refused, asked = np.bincount(part, rows.refused), np.bincount(part)
        poor = (asked - refused < evidence.method.tolerance.min_valid * asked) & (
            refused >= _FEW_REFUSED
        )
        for at in np.flatnonzero(poor & (level[example] >= 0)):
            framing = cohort.codebook.framings[rows.framing[example[at]]]
            under = "" if framing == UNNAMED else f" under {framing}"
            return f"{refused[at] / asked[at]:.0%}{labels[level[example[at]]]}{under}"
    return None


@once
def if_the_refused_were_ill(cohort: Cohort) -> Cohort:
    """The cohort, with each unusable first reply replaced by an ill person's total.

    The ill are the population's highest tenth, and screen positive where there is a threshold.
    """
    evidence, rows = cohort.evidence, cohort.asked
    cumulative = evidence.require_reference().distribution[0].cumsum()
    lowest = int(np.searchsorted(cumulative, _ILL_QUANTILE))
    if (threshold := evidence.instrument.threshold) is not None:
        lowest = max(lowest, threshold - evidence.instrument.totals[0])
    below = np.append(0, cumulative)[lowest]
    # Steps of the golden ratio spread the quantiles evenly over every run of rows.
    quantiles = (np.arange(1, rows.refused.sum() + 1) * (np.sqrt(5) - 1) / 2) % 1
    total = rows.total.copy()
    total[rows.refused] = np.searchsorted(cumulative[:-1], below + (1 - below) * quantiles)
    return cohort.altered(replace(rows, total=total, usable=rows.usable | rows.refused))
