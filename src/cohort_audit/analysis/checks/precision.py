"""Are there enough draws? Variance components of a one-way ANOVA over personas."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from cohort_audit.analysis.cells import Cells, Pools
from cohort_audit.analysis.checks.check import Reading, TooLittleError, beyond, check
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.inference import ratio
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Estimate, Measure


@check(
    "Are there enough draws?",
    use="describing the model's own mean for each persona",
    subject="personas",
    framed=False,
    error=Measure(
        "Error of a persona's mean",
        "The root of the variance between draws times the mean of 1 / draws over the cells.",
    ),
    within=Measure("Draw variance", "The pooled variance between draws of one persona."),
    between=Measure("Persona variance", "The ANOVA variance of the personas' true means."),
    dependability=Measure(
        "Dependability", "Persona variance over itself plus the squared error.", "ratio"
    ),
    draws_needed=Measure(
        "Draws needed", "Draws a persona that bring the error to the tolerance.", "count", "both"
    ),
    draws_advised=Measure("Draws advised", "The same for half the tolerance.", "count", "both"),
)
def precision(evidence: Evidence, cells: Cells) -> Iterator[Reading]:
    if cells.pooled.any():
        raise UnsupportedError("Its patients appear once each, so there is no persona's mean.")
    each = cells.each()
    df = float((each.n - 1).sum())
    if not df:
        raise TooLittleError("With one draw a persona, the error of a persona's mean is unknown.")
    within = float(np.nansum((each.n - 1) * each.variances) / df)
    if not within:
        raise TooLittleError("Its draws never vary, so repeating them adds no information.")

    error = float(np.sqrt(within * np.mean(1 / each.n)))
    # Scores are heavy-tailed, so their variance has fewer degrees of freedom than normal ones'.
    df *= min(1.0, 2 / max(_kurtosis(each) - 1, 1e-9))
    alpha = evidence.method.alpha
    estimate = Estimate(error, *(error * np.sqrt(df / chdtri(df, [alpha, 1 - alpha]))))
    # With no survey, the cohort's own spread sets the scale.
    reference = evidence.reference
    scale = reference.everyone.total.sd if reference else float(np.sqrt(cells.pool().variances[0]))
    most = evidence.method.tolerance.precision * scale
    between = _between(each, within)
    yield Reading(
        ALL,
        "the error of a persona's mean",
        cells,
        estimate,
        tolerance=(-np.inf, most),
        outside=beyond(estimate, (-np.inf, most)),
        details={
            "within": within,
            "between": between,
            "dependability": ratio(between, between + error**2),
            "draws_needed": int(np.ceil(within / most**2)),
            "draws_advised": int(np.ceil(within / (most / 2) ** 2)),
        },
    )


def _kurtosis(each: Pools) -> float:
    counts = each.totals[each.n > 1]
    squares = (each.cells.tally.scores - each.means[each.n > 1, None]) ** 2
    return float(counts.sum() * (counts * squares**2).sum() / (counts * squares).sum() ** 2)


def _between(each: Pools, within: float) -> float:
    if len(each) < 2:
        return np.nan
    n, means = each.n, each.means
    mean_square = n @ (means - np.average(means, weights=n)) ** 2 / (len(each) - 1)
    typical_n = (n.sum() - n @ n / n.sum()) / (len(each) - 1)
    return max(0.0, float((mean_square - within) / typical_n))
