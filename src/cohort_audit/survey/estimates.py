"""Design-based estimates for a domain of respondents."""

from dataclasses import dataclass

import numpy as np

from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import breaks_gateway
from cohort_audit.stats.arrays import Floats, Mask
from cohort_audit.survey.design import linearise
from cohort_audit.survey.reliability import Reliability, reliability
from cohort_audit.survey.respondents import Respondents, Sample


@dataclass(frozen=True)
class Mean:
    """A weighted mean with its Taylor and jackknife errors. The SD has no n-1 correction."""

    n: int
    weight: float
    value: float
    sd: float
    se: float
    se_jackknife: float | None  # None when one PSU holds the whole domain.
    se_filtered: float  # As the paper computed it.
    df: int
    reliability: Reliability | None = None  # For proportions.


@dataclass(frozen=True)
class Anchor:
    """What real people in one group score."""

    total: Mean
    elevated: Mean | None  # The share at or above the threshold.
    gateway: Mean | None  # Among those, the share who break the gateway rule.


def anchor(people: Respondents, domain: Mask) -> Anchor:
    domain = domain & people.eligible
    if not domain.any():
        raise InputError("No eligible respondent is in that domain. Widen it, or add cycles.")
    instrument, sample = people.instrument, people.sample
    total = mean(sample, domain, people.total)
    if instrument.threshold is None:
        return Anchor(total, None, None)
    high = people.total >= instrument.threshold
    gateway = None
    if instrument.gateway and (domain & high).any():
        gateway = mean(sample, domain & high, breaks_gateway(people.items, instrument))
    return Anchor(total, mean(sample, domain, high), gateway)


def mean(sample: Sample, domain: Mask, values: Floats | Mask) -> Mean:
    """Estimate a mean, or a proportion when the values are true or false."""
    inside, psu = values[domain], sample.psu[domain]
    weight, psus = sample.weight[domain], len(sample.design.strata)
    denominator = np.bincount(psu, weight, psus).astype(float)
    numerator = np.bincount(psu, weight * inside, psus).astype(float)
    estimate, scores = linearise(numerator, denominator)
    value, se = float(estimate), float(sample.design.standard_error(scores))
    df = sample.design.domain_df(denominator > 0)
    spread_out = np.count_nonzero(denominator) > 1
    return Mean(
        n=len(inside),
        weight=float(weight.sum()),
        value=value,
        sd=float(np.sqrt(np.average((inside - value) ** 2, weights=weight))),
        se=se,
        se_jackknife=(
            float(sample.design.jackknife_error(numerator, denominator)) if spread_out else None
        ),
        se_filtered=sample.design.filtered_error(scores, denominator > 0),
        df=df,
        reliability=reliability(value, se, len(inside), df) if values.dtype == bool else None,
    )


def distribution(people: Respondents, domain: Mask) -> tuple[Floats, Floats]:
    """The share at each possible total, and its standard error."""
    at_total = people.total[:, None] == np.array(people.instrument.totals)
    totals = people.sample.psu_totals(domain & people.eligible, at_total)
    shares, scores = linearise(totals, totals.sum(axis=1, keepdims=True))
    return shares, people.sample.design.standard_error(scores)
