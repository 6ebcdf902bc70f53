"""Are there enough draws? Variance components of a one-way ANOVA over personas."""

from collections.abc import Iterator

import numpy as np
from scipy.special import chdtri

from cohort_audit.analysis.checks.check import Comparison, TooLittleError, beyond, check
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.selection import Partition, Selection
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import ratio
from cohort_audit.stats.intervals import Interval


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
def precision(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    if selection.distinct.any():
        raise UnsupportedError("Its patients appear once each, so there is no persona's mean.")
    entries = selection.entries()
    df = float((entries.n - 1).sum())
    if not df:
        raise TooLittleError("With one draw a persona, the error of a persona's mean is unknown.")
    within = float(np.nansum((entries.n - 1) * entries.variances) / df)
    if not within:
        raise TooLittleError("Its draws never vary, so repeating them adds no information.")

    error = float(np.sqrt(within * np.mean(1 / entries.n)))
    # Scores are heavy-tailed, so their variance has fewer degrees of freedom than normal ones'.
    df *= min(1.0, 2 / max(_kurtosis(entries) - 1, 1e-9))
    alpha = evidence.method.alpha
    estimate = Interval(error, *(error * np.sqrt(df / chdtri(df, [alpha, 1 - alpha]))))
    # With no survey, the cohort's own spread sets the scale.
    reference = evidence.reference
    scale = (
        reference.everyone.total.sd
        if reference
        else float(np.sqrt(selection.group_by().variances[0]))
    )
    most = evidence.method.tolerance.precision * scale
    between = _between(entries, within)
    yield Comparison(
        ALL,
        "the error of a persona's mean",
        selection,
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


def _kurtosis(entries: Partition) -> float:
    counts = entries.totals[entries.n > 1]
    squares = (entries.selection.tally.scale - entries.means[entries.n > 1, None]) ** 2
    return float(counts.sum() * (counts * squares**2).sum() / (counts * squares).sum() ** 2)


def _between(entries: Partition, within: float) -> float:
    if len(entries) < 2:
        return np.nan
    n, means = entries.n, entries.means
    mean_square = n @ (means - np.average(means, weights=n)) ** 2 / (len(entries) - 1)
    typical_n = (n.sum() - n @ n / n.sum()) / (len(entries) - 1)
    return max(0.0, float((mean_square - within) / typical_n))
