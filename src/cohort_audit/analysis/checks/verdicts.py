"""One verdict for each model, framing and check, with a sentence on what it allows."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from cohort_audit.analysis.checks import CHECKS
from cohort_audit.analysis.checks.check import Check, Status
from cohort_audit.analysis.describe.quality import poorly_answered
from cohort_audit.analysis.evidence import Evidence
from cohort_audit.analysis.tables import Row, source_of, table
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.numbers import ends
from cohort_audit.provenance.table import Measure, Table
from cohort_audit.stats.intervals import Interval

Comparison = dict[str, Any]


class Verdict(StrEnum):
    PASS = "pass"
    FAIL = "fail"
    UNRESOLVED = "unresolved"
    NOT_APPLICABLE = "not_applicable"


@table(
    "Verdicts",
    "model framing check",
    estimate=Measure(
        "Estimate", "The deciding comparison, from the check's own table.", "ratio", "both"
    ),
)
def verdicts(evidence: Evidence) -> Iterator[Row]:
    for model, framing, _ in evidence.slices(evidence.grid):
        for check in CHECKS:
            place = {"model": model, "framing": framing, "check": check.name, "use": check.use}
            found = check.table(evidence)
            if found.unsupported:
                yield Row(None, **place, verdict=Verdict.NOT_APPLICABLE, reason=found.unsupported)
                continue
            comparisons = found.rows(model=model, framing=framing)
            verdict, deciding = decide(check, comparisons)
            if verdict == Verdict.PASS and (doubt := _doubt(evidence, found, model, framing)):
                verdict, deciding = Verdict.UNRESOLVED, deciding | {"reason": doubt}
            figures = (math.nan if end is None else end for end in ends(deciding, check.judged))
            yield Row(
                source_of(deciding),
                **place,
                verdict=verdict,
                estimate=Interval(*figures),
                tolerance=_tolerance(deciding),
                subject=deciding[found.keys[-1]],
                reason=_sentence(check, verdict, deciding, comparisons),
            )


def _doubt(evidence: Evidence, comparisons: Table, model: str, framing: str) -> str | None:
    """What a pass would hide: a framing that fails, or answers that are missing unevenly."""
    if framing == ALL and (failed := comparisons.row(model=model, status=Status.OUTSIDE.value)):
        return f"It fails under the {failed['framing']} framing."
    if unanswered := poorly_answered(evidence).get((model, framing)):
        return f"Too many answers are invalid ({unanswered}), and the rest may not be typical."
    return None


def decide(check: Check, comparisons: list[Comparison]) -> tuple[Verdict, Comparison]:
    """Any reading outside fails. Otherwise all that the survey can measure must be inside."""
    order = {
        Status.OUTSIDE: Verdict.FAIL,
        Status.UNCLEAR: Verdict.UNRESOLVED,
        Status.INSIDE: Verdict.PASS,
        Status.UNMEASURABLE: Verdict.UNRESOLVED,
    }
    for status, verdict in order.items():
        if these := [comparison for comparison in comparisons if comparison["status"] == status]:
            return verdict, max(these, key=lambda r: (r.get("group") == ALL, _strain(check, r)))
    return Verdict.NOT_APPLICABLE, comparisons[0]


def _strain(check: Check, comparison: Comparison) -> float:
    """How far the estimate is past its nearest limit, in widths of its interval."""
    value, low, high = ends(comparison, check.judged)
    if None in (value, low, high):
        return -math.inf
    least, most = comparison["least"], comparison["most"]
    past = max(
        -math.inf if least is None else least - value, -math.inf if most is None else value - most
    )
    return float(past / max(high - low, 1e-9))


def _sentence(
    check: Check, verdict: Verdict, deciding: Comparison, comparisons: list[Comparison]
) -> str:
    if deciding.get("what") is None:
        return f"Not judged for {check.use}. {deciding['reason']}"
    finding = f"{deciding['what']} is {_figures(check, deciding)}"
    if verdict == Verdict.FAIL:
        return f"Not fit for {check.use}: {finding}."
    if verdict == Verdict.PASS:
        return f"Fit for {check.use}{_scope(comparisons)}: {finding}."
    if deciding["status"] == Status.UNMEASURABLE:
        return f"The survey is too imprecise to tell whether it is fit for {check.use}: {finding}."
    doubt = f" {deciding['reason']}" if deciding["reason"] else ""
    return f"Not shown to be fit for {check.use}: {finding}.{doubt}"


def _scope(comparisons: list[Comparison]) -> str:
    scope = ""
    if (population := comparisons[0].get("population", 100)) < 99.5:
        scope += f" among the {population:.0f}% of adults whom its personas describe"
    if (judged := comparisons[0].get("judged", 100)) < 99.5:
        scope += f", judged on the {judged:.0f}% of its draws that have a counterpart"
    if unknown := [
        r.get("label") or r["what"] for r in comparisons if r["status"] != Status.INSIDE
    ]:
        scope += f" (the survey cannot tell for {', '.join(unknown)})"
    return scope


def _figures(check: Check, comparison: Comparison) -> str:
    value, low, high = ends(comparison, check.judged)
    interval = "no bounded interval" if low is None else f"interval {low:.2f} to {high:.2f}"
    shown = "undefined" if value is None else f"{value:.2f}"
    return f"{shown} ({interval}; tolerance {_tolerance(comparison)})"


def _tolerance(comparison: Comparison) -> str | None:
    least, most = comparison["least"], comparison["most"]
    if least is None:
        return None if most is None else f"at most {most:.2f}"
    return f"at least {least:.2f}" if most is None else f"from {least:.2f} to {most:.2f}"
