"""Each finding's statistic among real adults, where the survey can give it."""

import numpy as np

from cohort_audit.analysis.describe.covariance import real_distances
from cohort_audit.analysis.describe.gateway import rule
from cohort_audit.analysis.describe.stability import real_flips
from cohort_audit.analysis.evidence import Contrast, Evidence, once
from cohort_audit.analysis.poststratification import Matched, real_people
from cohort_audit.analysis.tables import Value
from cohort_audit.paper.replication.simulated import counted_totals, sd_about_additive_fit
from cohort_audit.settings.instrument import breaks_gateway
from cohort_audit.settings.replication import PaperFinding
from cohort_audit.stats.arrays import ratio
from cohort_audit.stats.psychometrics.gateway_nulls import independent_items
from cohort_audit.stats.psychometrics.indicators import item_indicators


@once
def real_values(evidence: Evidence, finding: PaperFinding) -> dict[str, float]:
    """`survey`, and `same_design` where weighting the design's cells equally would change it."""
    if (real := real_people(evidence)) is None:
        return {}
    found = _values(evidence, real, finding)
    return {name: value for name, value in found.items() if isinstance(value, float)}


def _values(evidence: Evidence, real: Matched, finding: PaperFinding) -> dict[str, Value]:
    totals = np.array(evidence.instrument.totals, dtype=float)
    match finding.statistic:
        case "mean" | "share":
            outcome = 100 * counted_totals(evidence, finding) if finding.totals else totals
            return {
                "survey": float(evidence.require_reference().distribution[0] @ outcome),
                "same_design": float(real.distributions.mean(axis=0) @ outcome),
            }
        case "gap" if contrast := _surveyed(evidence, real, finding):
            group, baseline = (a.total.value for a in map(evidence.anchor, contrast.groups) if a)
            means, level = real.distributions @ totals, real.level(contrast.axis)
            alike = means[level == contrast.group].mean() - means[level == contrast.baseline].mean()
            return {"survey": group - baseline, "same_design": alike}
        case "covariance" if contrast := _surveyed(evidence, real, finding):
            return {"survey": real_distances(evidence).get(contrast, {}).get("survey_matched")}
        case "gateway":
            return {"survey": _gateway(evidence)}
        case "flips":
            return {"survey": real_flips(evidence)["survey"]}
        case "crossings":
            pairs = real_flips(evidence)
            return {"survey": 100 * ratio(pairs["survey_straddle"], pairs["survey"])}
        case "additivity":
            return {"survey": _additivity(evidence, real)}
    return {}


def _surveyed(evidence: Evidence, real: Matched, finding: PaperFinding) -> Contrast | None:
    """The finding's contrast, if it is between two levels that the survey's cells have."""
    if len(finding.group) > 1 or len(finding.baseline) > 1 or finding.axis not in real.survey.axes:
        return None
    contrast = Contrast(finding.axis, finding.group[0], finding.baseline[0])
    return contrast if all(map(evidence.anchor, contrast.groups)) else None


def _gateway(evidence: Evidence) -> float:
    """Observed over expected violations. The survey keeps no patterns by cell, so the items of the
    null have the shares of all adults."""
    instrument, applied = evidence.instrument, rule(evidence)
    patterns = evidence.require_reference().patterns
    categories = patterns.answers - instrument.codes[0]
    counts = patterns.weight @ item_indicators(categories, len(instrument.codes))
    shares = counts.reshape(1, len(instrument.items), -1) / patterns.weight.sum()
    _, (chance_at_total,) = independent_items(shares, applied.items, applied.cut)
    total = categories.sum(axis=1)
    elevated = patterns.weight * evidence.require_threshold()[total]
    observed = elevated @ breaks_gateway(patterns.answers, instrument)
    return ratio(float(observed), float(elevated @ chance_at_total[total]))


def _additivity(evidence: Evidence, real: Matched) -> float | None:
    """The survey's cells are taken as independent, each with its design-based variance."""
    if len(real.survey.axes) < 2:
        return None
    means, linearised = real.survey.means
    variances = evidence.require_reference().design.standard_error(linearised) ** 2
    factors = [np.unique(real.level(axis), return_inverse=True)[1] for axis in real.survey.axes]
    return sd_about_additive_fit(means[real.at], variances[real.at], factors).value
