"""How far real cycles of the survey lie from the Reference. The tolerances come from this."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from cohort_audit.analysis.checks import CHECKS
from cohort_audit.analysis.checks.judgement import Status, judge
from cohort_audit.controls.bench import Bench
from cohort_audit.controls.rates import Record
from cohort_audit.controls.respondents import as_corpus, pool_of
from cohort_audit.corpus.corpus import WEIGHT
from cohort_audit.survey.lookup import require_survey, respondents_for


def cycle_comparisons(bench: Bench, cycles: tuple[str, ...]) -> Iterator[Record]:
    """Each cycle's respondents are audited as one weighted cohort, with the axes of the grid."""
    survey, axes = require_survey(bench.settings), tuple(bench.settings.cohorts.grid)
    for name in cycles:
        own = replace(survey, cycles=(name,), checks={})
        people = respondents_for(replace(bench.settings, reference=own))
        pool = pool_of(people, axes, replace(bench.reference, recorded={}), bench.settings)
        corpus = as_corpus(pool, np.arange(len(pool.weight)), pool.items, bench.settings)
        cohort = bench.cohort(
            replace(corpus, draws=corpus.draws.with_columns(pl.Series(WEIGHT, pool.weight)))
        )
        for check in CHECKS:
            judgement = judge(cohort, check)
            for finding in judgement.findings:
                yield {
                    "cycle": "{}-{}".format(*survey.catalogue[name].period),
                    "check": check.name,
                    "verdict": str(judgement.verdict),
                    "comparison": finding.comparison.subject,
                    "about": finding.comparison.about,
                    "estimate": float(finding.estimate.value),
                    "outside": finding.status == Status.OUTSIDE,
                }
