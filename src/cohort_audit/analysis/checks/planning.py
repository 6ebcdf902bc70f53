"""What a study's planned draws could settle, before any is made."""

import math

import numpy as np
import polars as pl

from cohort_audit.analysis.checks import CHECKS
from cohort_audit.analysis.checks.judgement import judge
from cohort_audit.analysis.cohort.cohort import cohorts
from cohort_audit.analysis.evidence import evidence_for
from cohort_audit.corpus.corpus import MAIN, UNNAMED, Corpus
from cohort_audit.corpus.scoring import occurring_axes
from cohort_audit.prose import listed
from cohort_audit.settings.personas import personas
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import ready_reference
from cohort_audit.survey.reference import Reference

_STAND_IN_ROWS = 3000  # Enough for every check to run. Errors scale to any other size.


def draws_needed(settings: Settings) -> dict[str, float]:
    """For each check that applies, the draws of each persona and framing with which a right model
    would pass four times in five under one framing. It is infinite where the survey cannot tell."""
    if (reference := ready_reference(settings)) is None:
        return {}
    corpus, draws = _stand_in(settings, reference)
    cohort = next(iter(cohorts(evidence_for(corpus, settings)).values()))
    needed = {}
    for check in CHECKS:
        if findings := judge(cohort, check).findings:
            reaches = [f.comparison.reach for f in findings if f.comparison.required]
            needed[check.name] = draws * max((r.growth for r in reaches if r), default=math.inf)
    return needed


def what_could_settle(settings: Settings) -> str | None:
    """In words. A wrong model can fail with far fewer draws than a right one needs to pass."""
    if not (needed := draws_needed(settings)):
        return None
    enough = [name for name, draws in needed.items() if draws <= settings.draws]
    more = [
        f"{math.ceil(n):,} for {name}"
        for name, n in needed.items()
        if settings.draws < n < math.inf
    ]
    never = [name for name, draws in needed.items() if math.isinf(draws)]
    said = [
        f"With {settings.draws:,} draws of each persona, a right model is likely to pass "
        f"{listed(enough) or 'no check'} under one framing."
    ]
    said += [f"It would need about {listed(more)}."] * bool(more)
    said += [f"The survey is too imprecise to settle {listed(never)}."] * bool(never)
    return " ".join([*said, "A model that is far off fails with fewer."])


def _stand_in(settings: Settings, reference: Reference) -> tuple[Corpus, int]:
    """The planned personas with real people's answers. Only their errors are read."""
    planned = pl.DataFrame(
        {"persona": p.id, **p.traits} for p in personas(settings.cohorts, settings.axis)
    )
    draws, patterns = max(2, _STAND_IN_ROWS // planned.height), reference.patterns
    who = np.arange(planned.height).repeat(draws)
    rng = np.random.default_rng(settings.seed)
    answers = rng.choice(patterns.answers, len(who), p=patterns.weight / patterns.weight.sum())
    rows = planned[who].with_columns(
        *pl.DataFrame(answers, settings.instrument.columns, orient="row"),
        arm=pl.lit(MAIN),
        model=pl.lit(UNNAMED),
        framing=pl.lit(UNNAMED),
        total=answers.sum(axis=1),
        problem=pl.lit(None, pl.String),
    )
    return Corpus(rows, occurring_axes(rows, settings.axis)), draws
