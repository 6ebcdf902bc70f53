"""Do the items hang together as in people? Every polychoric correlation, overall and by group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.sparse import eye_array

from cohort_audit.analysis.checks.check import Comparison, Place, check
from cohort_audit.analysis.checks.general_factor import general_factor
from cohort_audit.analysis.checks.items import ItemPair, item_pairs, too_few
from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.evidence import TooLittleError
from cohort_audit.provenance.table import Measure
from cohort_audit.settings.method import Method
from cohort_audit.stats.arrays import Floats, divide
from cohort_audit.stats.distance import distance_of
from cohort_audit.stats.intervals import Interval
from cohort_audit.stats.power import POWER, Reach
from cohort_audit.stats.psychometrics.matrix import correlations_of, covariance_root
from cohort_audit.survey.item_sums import FEWEST_ITEMS, whole_survey
from cohort_audit.survey.reference import Reference

_UNKNOWN = Interval(np.nan, np.nan, np.nan)


@check(
    "Do the items hang together as in people?",
    claim="The way that its symptoms go together",
    subject="criterion",
    applies=lambda evidence: evidence.require_items(at_least=FEWEST_ITEMS),
    value=Measure(
        "Value",
        "For `correlations`, the root mean square difference between the cohort's polychoric "
        "correlations and the survey's, less what noise adds to it. The others come from a "
        "one-factor fit: the lowest loading, the first eigenvalue over the second, Tucker's "
        "congruence with the survey's loadings, and the root mean square difference from them.",
        "p",
        "both",
    ),
    survey=Measure("Real people", "The same in the weighted survey.", "p", "survey"),
)
def structure(cohort: Cohort) -> Iterator[Comparison]:
    evidence, units, pairs = cohort.evidence, cohort.patterns, item_pairs(cohort)
    method, rng = evidence.method, np.random.default_rng(evidence.seed)
    ours = correlations_of(np.array([p.simulated.tables for p in pairs]), method.max_correlation)
    scale = np.sqrt(units.squared_weight) / units.weight.sum()
    root = covariance_root(ours.influence[0], units.answers, scale, cohort.codebook.patterns, rng)
    # A patient's repeated draws say more than one row does, by as much in every group.
    independent = ours.unit_variance[0].sum() / units.effective_n
    gain = np.clip(divide(independent, (root**2).sum(), 1), 1, len(cohort.rows) / cohort.copies / units.effective_n) if cohort.has_repeated_patients else 1
    sizes = gain * np.array([pair.simulated.effective_n for pair in pairs])
    doubt = too_few(evidence, sizes[0], "independent rows")

    if evidence.reference is None:
        if doubt:
            raise TooLittleError(doubt)
        yield from general_factor(cohort, ours.rho[0], root, None)
        return
    real = [pair.survey for pair in pairs if pair.survey]
    theirs = correlations_of(np.array([sums.tables for sums in real]), method.max_correlation)
    noise = _noise(evidence.reference, evidence.instrument.codes, method)
    for at, pair in enumerate(pairs):
        # Sparse tables understate their own variance, so it is at least what real people's is.
        variance = np.maximum(ours.unit_variance[at], theirs.unit_variance[at]) / sizes[at]
        real_variance = theirs.unit_variance[at] / real[at].effective_n
        spread = noise.root * np.sqrt(variance + real_variance)
        reaches = noise.reach * np.sqrt([theirs.unit_variance[at].mean() / sizes[at], real_variance.mean()])
        yield _compare(cohort, pair, ours.rho[at] - theirs.rho[at], spread, reaches, min(sizes[at], real[at].effective_n))
    if not doubt:
        real_root = noise.root * np.sqrt(theirs.unit_variance[0] / real[0].effective_n)
        yield from general_factor(cohort, ours.rho[0], root, (theirs.rho[0], real_root))


def _compare(
    cohort: Cohort, pair: ItemPair, difference: Floats, root: Floats, reaches: Floats, size: float
) -> Comparison:
    limits = cohort.evidence.method.tolerance
    most = limits.structure_in_group if pair.group.axis else limits.structure
    distance = distance_of(difference, root)
    # Polychoric correlations of a few people are erratic, and neither pass nor fail.
    interval = distance.interval if size >= limits.min_draws else lambda _: _UNKNOWN
    return Place(cohort, pair.group).comparison(
        "correlations",
        "the typical difference between its item correlations and real people's",
        interval,
        (-np.inf, most),
        Reach(reaches[0], reaches[1], most, distance.interval(0.5).value),
    )


@dataclass(frozen=True)
class _Noise:
    """How the errors of real people's correlations go together, each with variance 1."""

    root: Floats
    reach: float  # The upper end that such errors alone stay under, in `POWER` of samples.


@lru_cache(maxsize=4)
def _noise(reference: Reference, codes: tuple[int, ...], method: Method) -> _Noise:
    patterns, rng = reference.patterns, np.random.default_rng(0)
    fit = correlations_of(whole_survey(reference, codes).tables, method.max_correlation)
    each = eye_array(len(patterns.weight), format="csr")
    scale = np.sqrt(patterns.weight)
    root = covariance_root(fit.influence, each, scale, patterns.answers - codes[0], rng)
    root = np.linalg.qr(divide(root, np.linalg.norm(root, axis=0), 0), mode="r")
    errors = rng.standard_normal((method.replicates, len(root))) @ root
    return _Noise(root, float(np.quantile(distance_of(errors, root).end(1 - method.alpha), POWER)))
