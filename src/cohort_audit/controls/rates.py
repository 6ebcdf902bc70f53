"""How often each check passes and fails cohorts whose truth is known."""

from collections import Counter
from collections.abc import Callable, Iterator
from statistics import median_high
from typing import Any

from cohort_audit.analysis.checks import BY_NAME
from cohort_audit.analysis.checks.judgement import Finding, Judgement, Status, Verdict, judge
from cohort_audit.analysis.checks.tables import rows_needed
from cohort_audit.analysis.checks.verdicts import verdict_on
from cohort_audit.controls.bench import Bench
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say
from cohort_audit.settings.controls import Case, Controls, Fault
from cohort_audit.settings.population import Population

Record = dict[str, Any]


def verdict_rates(
    controls: Controls, bench_for: Callable[[Population], Bench], say: Say
) -> Iterator[Record]:
    """The percentage of each verdict on a model overall, for each case, size and check."""
    for group, cases in controls.cases.items():
        for name, case in cases.items():
            if strangers := set(case.checks) - BY_NAME.keys():
                raise InputError(
                    f"{name} names the check {min(strangers)}. Use: {', '.join(BY_NAME)}."
                )
            bench = bench_for(case.population)
            for axes in case.axes or [tuple(bench.settings.cohorts.grid)]:
                for size, grid in [
                    *((n, False) for n in case.rows),
                    *((n, True) for n in case.draws),
                ]:
                    say(f"{case.label}: {size:,} {'draws' if grid else 'rows'}, {len(axes)} axes")
                    place = {"table": group, "case": name, "label": case.label, "axes": len(axes)}
                    place |= {"rows": None if grid else size, "draws": size if grid else None}
                    counts: Counter[tuple[str, Verdict]] = Counter()
                    for replicate in range(controls.replicates):
                        cohort = bench.draw(
                            f"{name} {axes} {size} {replicate}", axes, case.fault, size, grid
                        )
                        for check in case.checks or BY_NAME:
                            counts[check, _outcome(verdict_on(cohort, BY_NAME[check]), case)] += 1
                    for check in case.checks or BY_NAME:
                        rates = {
                            str(v): 100 * counts[check, v] / controls.replicates for v in Verdict
                        }
                        yield place | {"check": check, "replicates": controls.replicates} | rates


def _outcome(judgement: Judgement, case: Case) -> Verdict:
    """For a case about one group or contrast, a pass is being named as shown."""
    if case.about is None or judgement.verdict == Verdict.FAIL:
        return judgement.verdict
    if case.about not in (finding.comparison.about for finding in judgement.findings):
        return Verdict.NOT_APPLICABLE
    return Verdict.PASS if case.about in judgement.settled else Verdict.UNRESOLVED


def advice_rates(controls: Controls, bench: Bench, say: Say) -> Iterator[Record]:
    """Audit a small real cohort, then a fresh one of the size that each comparison asks for."""
    axes = tuple(bench.settings.cohorts.grid)
    for check, subjects in controls.advice.items():
        say(f"Trying the advice of {check}")
        trials: dict[str, list[tuple[int, bool]]] = {subject: [] for subject in subjects}
        for replicate in range(controls.replicates):
            pilot = bench.draw(f"pilot {replicate}", axes, Fault(), controls.pilot_rows)
            for subject, finding in _by_subject(judge(pilot, BY_NAME[check])).items():
                if subject in trials and (rows := rows_needed(pilot, finding)):
                    cohort = bench.draw(f"{check} {subject} {replicate}", axes, Fault(), rows)
                    found = _by_subject(judge(cohort, BY_NAME[check])).get(subject)
                    trials[subject].append(
                        (rows, found is not None and found.status == Status.INSIDE)
                    )
        for subject, own in trials.items():
            sizes, settled = zip(*own, strict=True) if own else ((), ())
            yield {"check": check, "comparison": subject, "replicates": len(own)} | {
                "rows": median_high(sizes) if own else None,
                "settled": 100 * sum(settled) / len(own) if own else None,
            }


def _by_subject(judgement: Judgement) -> dict[str, Finding]:
    return {finding.comparison.subject: finding for finding in judgement.findings}
