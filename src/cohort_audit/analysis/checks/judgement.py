"""From a check's comparisons to its verdict on one cohort."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from enum import StrEnum

from cohort_audit.analysis.checks.check import Check, Comparison
from cohort_audit.analysis.checks.doubts import doubt_about, if_the_refused_were_ill
from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.evidence import TooLittleError, UnsupportedError, once
from cohort_audit.stats.intervals import Interval


class Status(StrEnum):
    INSIDE = "inside"
    OUTSIDE = "outside"
    UNCLEAR = "unclear"
    UNMEASURABLE = "survey cannot tell"  # However many rows there are.


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNRESOLVED = "unresolved"
    NOT_APPLICABLE = "not_applicable"


@dataclass(frozen=True)
class Finding:
    """A comparison, and where it fell."""

    comparison: Comparison
    estimate: Interval  # With alpha in each tail.
    status: Status
    doubt: str | None = None  # Why an interval inside the tolerance does not count.

    def doubted(self, doubt: str) -> "Finding":
        if self.status != Status.INSIDE:
            return self
        return replace(self, status=Status.UNCLEAR, doubt=doubt)

    @property
    def growth(self) -> float | None:
        """The factor on the rows that would settle it. It is infinite where none would."""
        reach = self.comparison.reach
        if reach is None or self.doubt or self.status in (Status.INSIDE, Status.OUTSIDE):
            return None
        # A cohort that is large enough already is probably off centre, and needs more.
        return reach.growth if reach.growth > 1 else max(reach.growth_at_estimate, 2)

    @property
    def strain(self) -> float:
        """How far the estimate is past its nearest limit, in widths of its interval."""
        (value, low, high), (least, most) = self.estimate, self.comparison.tolerance
        strain = max(least - value, value - most) / max(high - low, 1e-9)
        return -math.inf if math.isnan(strain) else strain


@dataclass(frozen=True)
class Judgement:
    verdict: Verdict
    findings: tuple[Finding, ...] = ()
    deciding: Finding | None = None
    reason: str | None = None  # Why there is no finding.

    @property
    def settled(self) -> list[str]:
        """The groups or contrasts whose every comparison is inside its tolerance."""
        unsettled = {f.comparison.about for f in self.findings if f.status != Status.INSIDE}
        about = dict.fromkeys(
            f.comparison.about for f in self.findings if f.comparison.is_of_groups
        )
        return [name for name in about if name and name not in unsettled]

    def doubted(self, doubt: str) -> "Judgement":
        """With nothing shown after all."""
        findings = tuple(finding.doubted(doubt) for finding in self.findings)
        deciding = self.deciding and replace(self.deciding.doubted(doubt), doubt=doubt)
        return Judgement(Verdict.UNRESOLVED, findings, deciding)


@once
def judge(cohort: Cohort, check: Check) -> Judgement:
    """Fail on any comparison that is outside. Pass when all that are required are inside."""
    try:
        findings = _doubted(cohort, check, _findings(cohort, check))
    except TooLittleError as error:
        return Judgement(Verdict.UNRESOLVED, reason=str(error))
    except UnsupportedError as error:
        return Judgement(Verdict.NOT_APPLICABLE, reason=str(error))

    required = [f for f in findings if f.comparison.required]
    required = required or [f for f in findings if f.status == Status.INSIDE] or findings
    if outside := [f for f in findings if f.status == Status.OUTSIDE]:
        worst = max(outside, key=lambda f: (f.comparison.about is None, f.strain))
        return Judgement(Verdict.FAIL, tuple(findings), worst)
    if unsettled := [f for f in required if f.status != Status.INSIDE]:
        # The one that needs the most rows, or that rows cannot help, decides.
        hardest = max(unsettled, key=lambda f: (f.growth or math.inf, f.doubt is not None))
        return Judgement(Verdict.UNRESOLVED, tuple(findings), hardest)
    return Judgement(Verdict.PASS, tuple(findings), max(required, key=lambda f: f.strain))


def _findings(cohort: Cohort, check: Check) -> list[Finding]:
    """A pass needs every required interval inside, so those need no correction (Berger 1982).

    A fail needs only one outside, so alpha is shared out (weighted Bonferroni): half to the whole
    cohort's comparisons and half to the groups', then equally among their tolerances' ends.
    """
    check.applies(cohort.evidence)
    if not cohort.asked.usable.any():
        raise TooLittleError("It has no valid draw to judge.")
    comparisons, alpha = list(check.compare(cohort)), cohort.evidence.method.alpha
    ends: Counter[bool] = Counter()
    for comparison in comparisons:
        ends[comparison.about is None] += sum(map(math.isfinite, comparison.tolerance))
    return [
        _finding(comparison, alpha, alpha / len(ends) / ends[comparison.about is None])
        for comparison in comparisons
    ]


def _finding(comparison: Comparison, alpha: float, corrected: float) -> Finding:
    estimate, (least, most) = comparison.interval(alpha), comparison.tolerance
    if least <= estimate.low and estimate.high <= most:
        status = Status.UNCLEAR if comparison.doubt else Status.INSIDE
        return Finding(comparison, estimate, status, comparison.doubt)
    if comparison.rejects:
        outside = comparison.rejects(corrected)
    else:
        wide = comparison.interval(corrected)
        outside = wide.high < least or wide.low > most
    if outside:
        return Finding(comparison, estimate, Status.OUTSIDE)
    measurable = comparison.reach is None or comparison.reach.attainable
    return Finding(comparison, estimate, Status.UNCLEAR if measurable else Status.UNMEASURABLE)


def _doubted(cohort: Cohort, check: Check, findings: list[Finding]) -> list[Finding]:
    """Take back what is inside, where the rows may hide something."""
    if doubt := doubt_about(cohort, check):
        # More rows would not lift it, so it stands in place of a count of them.
        return [
            f if f.status == Status.OUTSIDE else replace(f.doubted(doubt), doubt=doubt)
            for f in findings
        ]
    survivors = set()
    shown = any(finding.status == Status.INSIDE for finding in findings)
    if shown and check.on_totals and cohort.intended.refused.any():
        pessimistic = _findings(if_the_refused_were_ill(cohort), check)
        survivors = {f.comparison.subject for f in pessimistic if f.status == Status.INSIDE}
        doubt = (
            f"It would not hold if the {cohort.intended.refused.mean():.1%} of first replies that "
            "were refused or unusable stood for ill patients."
        )
    return [
        finding.doubted(doubt) if doubt and finding.comparison.subject not in survivors else finding
        for finding in findings
    ]
