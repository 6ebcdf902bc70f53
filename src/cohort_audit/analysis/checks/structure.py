"""Do the items hang together as in people? Every polychoric correlation, overall and by group."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import combinations

import numpy as np
from scipy.sparse import eye_array

from cohort_audit.analysis.checks.check import Comparison, Place, check
from cohort_audit.analysis.checks.general_factor import general_factor
from cohort_audit.analysis.checks.items import item_pairs, no_exact_benchmark, too_few
from cohort_audit.analysis.cohort.cohort import Cohort
from cohort_audit.analysis.evidence import TooLittleError
from cohort_audit.provenance.table import Measure
from cohort_audit.settings.method import Method
from cohort_audit.stats.arrays import Floats, divide
from cohort_audit.stats.distance import distance_of, largest_gap
from cohort_audit.stats.intervals import Interval
from cohort_audit.stats.power import POWER, Reach
from cohort_audit.stats.psychometrics.matrix import compact, correlations_of, covariance_root
from cohort_audit.survey.item_sums import FEWEST_ITEMS, whole_survey
from cohort_audit.survey.reference import Reference

_SPARSE_ROWS = 100
_UNKNOWN = Interval(np.nan, np.nan, np.nan)


@check(
    "Do the items hang together as in people?",
    claim="The way that its symptoms go together",
    subject="criterion",
    applies=lambda evidence: evidence.require_items(at_least=FEWEST_ITEMS),
    value=Measure(
        "Value",
        "For `correlations`, this is the root mean square difference between the "
        "cohort's polychoric "
        "correlations and the survey's, less what noise adds to it. For `worst_pair`, the "
        "largest difference in any one of them. The others come from a "
        "one-factor fit: the lowest loading, the first eigenvalue over the second, Tucker's "
        "congruence with the survey's loadings, and the root mean square difference from them.",
        "p",
        "both",
    ),
    survey=Measure(
        "Real people",
        "This is the criterion's value from a one-factor fit to the weighted survey's polychoric "
        "correlations.",
        "p",
        "survey",
    ),
)
def structure(cohort: Cohort) -> Iterator[Comparison]:
    evidence, units, pairs = cohort.evidence, cohort.patterns, item_pairs(cohort)
    method, rng = evidence.method, np.random.default_rng(evidence.seed)
    ours = correlations_of(np.array([p.simulated.tables for p in pairs]), method.max_correlation)
    scale = np.sqrt(units.squared_weight) / units.weight.sum()
    root = covariance_root(ours.influence[0], units.answers, scale, cohort.codebook.patterns, rng)
    sizes = np.array([pair.simulated.effective_n for pair in pairs])
    if cohort.has_repeated_patients and root.any():
        # A patient's repeated draws say more than one row does, by as much in every group.
        independent_rows = ours.unit_variance[0].sum() / (root**2).sum()
        sizes *= np.clip(independent_rows, sizes[0], len(cohort.rows)) / sizes[0]
    doubt = too_few(evidence, sizes[0], "independent rows")
    if evidence.reference is None:
        if doubt:
            raise TooLittleError(doubt)
        yield from general_factor(cohort, ours.rho[0], root, None)
        return

    real = [pair.survey for pair in pairs if pair.survey]
    theirs = correlations_of(np.array([sums.tables for sums in real]), method.max_correlation)
    real_sizes = np.array([sums.effective_n for sums in real])
    noise = _noise(evidence.reference, evidence.instrument.codes, method)
    expected, lasting = (theirs.unit_variance / n[:, None] for n in (sizes, real_sizes))
    # Sparse tables understate their own variance, so it is at least what real people's is.
    errors = np.sqrt(np.maximum(ours.unit_variance / sizes[:, None], expected) + lasting)
    # Their tails are long too, in a measure that fades quickly with size.
    errors *= np.hypot(1, _SPARSE_ROWS / sizes)[:, None]
    reaches = noise.reach * np.sqrt([expected.mean(axis=1), lasting.mean(axis=1)]).T
    # The polychoric correlations of a few people are erratic, so they neither pass nor fail.
    enough = np.minimum(sizes, real_sizes) >= method.tolerance.min_draws
    inexact = no_exact_benchmark(cohort)
    for at, pair in enumerate(pairs):
        limits, distance = (
            method.tolerance,
            distance_of(ours.rho[at] - theirs.rho[at], noise.root * errors[at]),
        )
        most = limits.structure_in_group if pair.group.axis or inexact else limits.structure
        on_survey = reaches[at, 1] if real_sizes[at] >= limits.min_draws else np.inf
        yield Place(cohort, pair.group).comparison(
            "correlations",
            "the typical difference between its item correlations and real people's",
            distance.interval if enough[at] else lambda _: _UNKNOWN,
            (-np.inf, most),
            Reach(reaches[at, 0], on_survey, most, distance.interval(0.5).value),
            doubt=inexact,
        )
    if enough[0] and not inexact:
        yield _worst_pair(cohort, ours.rho[0] - theirs.rho[0], errors[0])
        yield from general_factor(
            cohort, ours.rho[0], root, (theirs.rho[0], noise.root * np.sqrt(lasting[0]))
        )


def _worst_pair(cohort: Cohort, difference: Floats, errors: Floats) -> Comparison:
    """A few correlations that are far off can hide in the root mean square of many."""
    pairs = list(combinations(cohort.evidence.instrument.items, 2))
    first, second = pairs[np.abs(difference).argmax()]
    return Comparison(
        "worst_pair",
        f"the difference from real people's correlation of “{first}” with “{second}”",
        cohort.source(),
        partial(largest_gap, difference, errors, np.inf),
        (-np.inf, cohort.evidence.method.tolerance.max_pair_difference),
        None,
        required=False,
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
    root = compact(divide(root, np.linalg.norm(root, axis=0), 0))
    # Correlations of rare symptoms vary most, and the reach is for a mean variance of 1.
    uneven = root * np.sqrt(divide(fit.unit_variance, fit.unit_variance.mean(), 0))
    errors = rng.standard_normal((method.replicates, len(root))) @ uneven
    upper_ends = distance_of(errors, uneven).end(1 - method.alpha)
    return _Noise(root, float(np.quantile(upper_ends, POWER)))
