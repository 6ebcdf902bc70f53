"""Does one answer look like one person's? Person fit, ranked among adults with the same total."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from cohort_audit.analysis.checks.check import Comparison, beyond, check, require_draws
from cohort_audit.analysis.evidence import Evidence, UnsupportedError, once
from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.units import resampling_units
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, Ints, divide
from cohort_audit.stats.psychometrics.graded import GradedModel, fit_graded, person_fit
from cohort_audit.stats.resampling import expanded_tail, percentile_interval, resampling_weights
from cohort_audit.survey.reference import Reference

TAIL = 0.05
_TAILS = {"tidy": "textbook-tidy", "erratic": "erratic"}
_STRATUM_SIZE = 100  # Rare totals are pooled until they hold this many respondents.
_FEWEST_RESPONDENTS = 1000


@dataclass(frozen=True)
class Norms:
    """The survey's model, and the fit of each of its answer patterns."""

    model: GradedModel
    stratum_of: Ints  # For each possible total, counted from 0; -1 at the two ends.
    strata: Ints
    fit: Floats
    weight: Floats

    def tails(self, patterns: Ints) -> Floats:
        """For each pattern: whether it can be ranked, then its share in the top and bottom tails.

        A pattern that many adults give straddles percentiles, so it counts in proportion.
        """
        fit, strata = person_fit(self.model, patterns), self.stratum_of[patterns.sum(axis=1)]
        shares = np.zeros((len(patterns), 3))
        for stratum in range(self.stratum_of.max() + 1):
            own, peers = strata == stratum, np.flatnonzero(self.strata == stratum)
            peers = peers[np.argsort(self.fit[peers])]
            mass = np.append(0, self.weight[peers].cumsum()) / self.weight[peers].sum()
            below = mass[np.searchsorted(self.fit[peers], fit[own] - 1e-9)]
            tied = mass[np.searchsorted(self.fit[peers], fit[own] + 1e-9)] - below
            room = TAIL - np.column_stack([1 - below - tied, below])
            shares[own, 0] = 1
            shares[own, 1:] = np.clip(room / np.maximum(tied, 1e-12)[:, None], 0, 1)
        return shares


@lru_cache(maxsize=2)
def norms(reference: Reference, codes: tuple[int, ...]) -> Norms:
    patterns = reference.patterns.answers - codes[0]
    totals, highest = patterns.sum(axis=1), patterns.shape[1] * (len(codes) - 1)
    # The lowest and highest totals can be reached in one way only, so they say nothing of fit.
    respondents = np.bincount(totals, reference.patterns.n, highest + 1)
    if respondents[1:-1].sum() < _FEWEST_RESPONDENTS:
        raise UnsupportedError(
            f"The survey has under {_FEWEST_RESPONDENTS:,} respondents whose answers can be ranked."
        )
    stratum_of, stratum, filled = np.full(highest + 1, -1), 0, 0.0
    for total in range(highest - 1, 0, -1):
        stratum_of[total], filled = stratum, filled + respondents[total]
        if filled >= _STRATUM_SIZE <= respondents[1:total].sum():
            stratum, filled = stratum + 1, 0.0
    weight = reference.patterns.weight
    model = fit_graded(patterns, weight, len(codes))
    return Norms(model, stratum_of, stratum_of[totals], person_fit(model, patterns), weight)


@once
def _pattern_tails(evidence: Evidence) -> Floats:
    evidence.require_items(at_least=3)
    survey = norms(evidence.require_reference(), evidence.instrument.codes)
    return survey.tails(evidence.grid.tally.in_range)


@check(
    "Does one answer look like one person's?",
    use="treating single answers as real people's",
    subject="tail",
    applies=_pattern_tails,
    ratio=Measure(
        "Times as common",
        "The share of answers whose person fit (lz*) is in the top (tidy) or bottom (erratic) 5% "
        "of real adults with the same total, over 5%. The interval is from a persona bootstrap.",
        "ratio",
        "both",
    ),
    ranked=Measure("Answers ranked", "Answers that are not all lowest or all highest.", "count"),
)
def coherence(evidence: Evidence, selection: Selection) -> Iterator[Comparison]:
    method, rng = evidence.method, evidence.rng(selection)
    units = resampling_units(selection, rng) @ _pattern_tails(evidence)
    ranked, *in_tails = units.sum(axis=0)
    require_draws(evidence, ranked, "answers that are not all lowest or all highest")
    resampled = resampling_weights(len(units), method.replicates, rng) @ units
    ratios = divide(resampled[:, 1:], TAIL * resampled[:, :1])
    tolerance = (1 / method.tolerance.coherence, method.tolerance.coherence)
    guarded = expanded_tail(method.alpha / len(_TAILS), len(units))
    for (tail, words), count, replicates in zip(_TAILS.items(), in_tails, ratios.T, strict=True):
        value = count / (TAIL * ranked)
        yield Comparison(
            tail,
            f"the rate of {words} answers relative to real adults'",
            selection,
            percentile_interval(value, replicates, expanded_tail(method.alpha, len(units))),
            tolerance,
            outside=beyond(percentile_interval(value, replicates, guarded), tolerance),
            details={"ranked": round(ranked)},
        )
