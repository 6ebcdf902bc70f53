"""Is severity right, and the share at the threshold? Both are post-stratified to the survey."""

from collections.abc import Iterator

import numpy as np

from cohort_audit.analysis.checks.check import JUDGED, Comparison, beyond, check
from cohort_audit.analysis.evidence import EVERYONE, Evidence, Group
from cohort_audit.analysis.poststratification import Matched, doubt_about, match
from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.tables import Value
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, ratio
from cohort_audit.stats.intervals import Estimate, Interval, clopper_pearson
from cohort_audit.survey.design import Design

_POPULATION = Measure(
    "Population covered", "The share of the survey's population in these cells.", "%", "both"
)


@check(
    "Is severity right?",
    use="estimating mean scores",
    subject="group",
    applies=Evidence.require_reference,
    pooled=True,
    residual=Measure(
        "Residual",
        "Simulated minus real mean in each demographic cell, averaged with the cells' population "
        "shares. The interval adds the variance between draws to the survey's jackknife variance.",
        uses="both",
    ),
    se=Measure("SE", "The residual's standard error.", uses="both"),
    simulated=Measure("Simulated", "The cells' simulated means, so averaged.", uses="both"),
    survey=Measure("Real adults", "The survey's mean over the same cells.", uses="survey"),
    population=_POPULATION,
    judged=JUDGED,
)
def level(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    reference, alpha = evidence.require_reference(), evidence.method.alpha
    most = evidence.method.tolerance.level * reference.everyone.total.sd
    groups = _matched_groups(evidence, selection, selection.tally.scale)
    for group, matched in groups:
        simulated, survey = residual_parts(matched, reference.design)
        residual = simulated - survey
        guarded = alpha / len(groups)
        yield Comparison(
            group.level,
            f"the residual for {_name(evidence, group)}",
            matched.source,
            residual.interval(alpha),
            (-most, most),
            outside=beyond(residual.interval(guarded), (-most, most)),
            measurable=survey.critical(guarded) * survey.se < most,
            doubt=doubt_about(evidence, matched),
            details={"se": residual.se, "simulated": simulated.value, "survey": survey.value}
            | _scope(evidence, group, matched),
        )


def residual_parts(matched: Matched, design: Design) -> tuple[Estimate, Estimate]:
    """The post-stratified simulated mean, and the survey's with the error that it adds."""
    weights, totals = matched.weights, matched.survey.total[:, matched.at].sum(axis=1)
    population = weights.sum(axis=1)
    # The shares are estimates too, so the jackknife is of the whole residual.
    error = design.jackknife_error(weights @ matched.means.value - totals, population)
    survey = Estimate(float(totals.sum() / population.sum()), float(error), design.df)
    return matched.means.combine(matched.shares), survey


@check(
    "Is the share at the threshold right?",
    use="estimating how many screen positive",
    subject="group",
    applies=lambda evidence: (evidence.require_reference(), evidence.require_threshold()),
    pooled=True,
    ratio=Measure(
        "Ratio",
        "The post-stratified share at or above the threshold, over the survey's. The interval "
        "joins an exact binomial one at the effective number of draws with the survey's error.",
        "ratio",
        "both",
    ),
    simulated=Measure("Simulated", "The post-stratified share of draws.", "%", "both"),
    survey=Measure("Real adults", "The survey's share over the same cells.", "%", "survey"),
    population=_POPULATION,
    judged=JUDGED,
)
def screening(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    design, method = evidence.require_reference().design, evidence.method
    tolerance = (1 / method.tolerance.screening, method.tolerance.screening)
    groups = _matched_groups(evidence, selection, evidence.require_threshold())
    for group, matched in groups:
        weights, shares = matched.weights, matched.shares
        real = matched.survey.elevated[:, matched.at].sum(axis=1)
        simulated = matched.means.combine(shares)
        share, survey = float(np.clip(simulated.value, 0, 1)), float(real.sum() / weights.sum())
        size = 1 / float(shares**2 @ matched.means.inverse_n)
        if 0 < share < 1 and simulated.se > 0:
            size = min(size, share * (1 - share) / simulated.se**2)
        # The survey's relative error, the estimated shares' included.
        values = matched.means.value
        expected = weights @ values if values.any() else weights.sum(axis=1)
        error = float(design.jackknife_error(expected, real) * real.sum() / expected.sum())
        relative = Estimate(0, error, design.df)
        guarded = method.alpha / len(groups)
        yield Comparison(
            group.level,
            f"the simulated prevalence over the real one for {_name(evidence, group)}",
            matched.source,
            _ratio_interval(share, size, survey, relative, method.alpha),
            tolerance,
            outside=beyond(_ratio_interval(share, size, survey, relative, guarded), tolerance),
            measurable=bool(relative.interval(guarded).high < np.log(tolerance[1])),
            doubt=doubt_about(evidence, matched),
            details={"simulated": 100 * share, "survey": 100 * survey}
            | _scope(evidence, group, matched),
        )


def _ratio_interval(
    share: float, size: float, survey: float, relative: Estimate, tail: float
) -> Interval:
    """Combine the two errors on the log scale (MOVER; Zou and Donner 2008)."""
    low, high = clopper_pearson(share, size, tail)
    margin = relative.interval(tail).high

    def widening(own: float) -> float:
        # hypot(own, margin) - own, in a form that stays finite when the share is 0.
        return float(np.exp(ratio(margin**2, np.hypot(own, margin) + own) if margin else 0))

    down = np.log(share / low) if low else np.inf
    up = np.log(high / share) if share else np.inf
    return Interval(share, low / widening(down), high * widening(up)).scaled(ratio(1, survey))


def _matched_groups(
    evidence: Evidence, selection: Selection, scores: Floats
) -> list[tuple[Group, Matched]]:
    groups = [EVERYONE, *filter(evidence.anchor, evidence.groups)]
    overall = match(evidence, selection, scores)
    by_axis = {
        axis: overall
        if axis in (None, *overall.survey.axes)
        else match(evidence, selection, scores, axis)
        for axis in dict.fromkeys(group.axis for group in groups)
    }
    matched = [(group, by_axis[group.axis].within(group)) for group in groups]
    return [(group, strata) for group, strata in matched if len(strata.at)]


def _scope(evidence: Evidence, group: Group, matched: Matched) -> dict[str, Value]:
    population = (
        100 * float(matched.weights.sum()) / evidence.require_reference().everyone.total.weight
    )
    return {"population": population, **evidence.describe(group), **matched.basis()}


def _name(evidence: Evidence, group: Group) -> str:
    return f"“{evidence.describe(group)['label']}”" if group.axis else "everyone"
