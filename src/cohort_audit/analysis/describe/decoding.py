"""The temperature-0 arm: is the flipping only sampling?"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cohort_audit.analysis.describe.quality import sampled_locally
from cohort_audit.analysis.describe.stability import discordant, real_flips, sides
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.selection import Partition, Selection
from cohort_audit.analysis.tables import Row, table
from cohort_audit.corpus.corpus import BASELINE, GREEDY, MAIN
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, Ints, ratio, sum_by
from cohort_audit.stats.resampling import percentile_interval, resampling_weights

_BOOTSTRAP = 2000


def _both_arms(evidence: Evidence) -> tuple[str, Selection]:
    """The sampled arm's name, and the draws of both arms."""
    arms = evidence.every_arm.values("arm")
    if GREEDY not in arms:
        raise UnsupportedError("The corpus has no temperature-0 arm beside a sampled one.")
    sampled = BASELINE if BASELINE in arms else MAIN
    return sampled, evidence.every_arm.where("arm", sampled, GREEDY)


@table(
    "The temperature-0 arm's design",
    generations=Measure(
        "Draws",
        "This counts the usable draws of the temperature-0 arm and of the sampled arm that it is "
        "compared with.",
        "count",
    ),
    personas=Measure(
        "Personas", "This counts the personas that were asked at temperature 0.", "count"
    ),
)
def control(evidence: Evidence) -> Iterator[Row]:
    _, selection = _both_arms(evidence)
    personas = selection.where("arm", GREEDY).values("persona")
    yield Row(selection, generations=selection.draws, personas=len(personas))


@table(
    "Band flips at temperature 0",
    "model",
    sampled=Measure(
        "Flips, sampled",
        "This is the number of pairs of one persona's sampled draws that fall in different "
        "severity bands, over all such pairs.",
        "%",
    ),
    greedy=Measure(
        "Flips at temperature 0",
        "This is the number of pairs of one persona's draws at temperature 0 that fall in "
        "different severity bands, over all such pairs.",
        "%",
    ),
    survey=Measure(
        "Flips, real adults",
        "This is the chance that two respondents of one demographic cell fall in different "
        "severity bands.",
        "%",
        "survey",
    ),
    change=Measure(
        "Change",
        "This is the flip rate at temperature 0 minus the sampled one, with a 95% interval from "
        "resampling personas.",
        "pp",
    ),
    straddle_sampled=Measure(
        "Flips across threshold, sampled",
        "Among pairs of sampled draws that differ in band, this is the share on opposite sides of "
        "the screening threshold.",
        "%",
    ),
    straddle_greedy=Measure(
        "Flips across threshold, at 0",
        "Among pairs of draws at temperature 0 that differ in band, this is the share on opposite "
        "sides of the screening threshold.",
        "%",
    ),
    degenerate=Measure(
        "Frozen personas",
        "This is the share of personas whose totals at temperature 0 are all equal.",
        "%",
    ),
    modal_share=Measure(
        "Modal share",
        "This is the share of a persona's draws at temperature 0 that have its commonest total, "
        "averaged over personas.",
        "%",
    ),
    variance_kept=Measure(
        "Variance kept",
        "This is the variance between a persona's draws at temperature 0 over that between its "
        "sampled draws.",
        "%",
    ),
)
def decoding(evidence: Evidence) -> Iterator[Row]:
    """Flipped pairs over all pairs of a persona's draws, in each arm (Keough 2026).

    The change's percentile bootstrap resamples personas, each with both of its arms.
    """
    evidence.require_bands()
    arm, both = _both_arms(evidence)
    for model, selection in both.split("model"):
        sampled, greedy = (
            selection.where("arm", a).group_by("persona", "framing") for a in (arm, GREEDY)
        )
        here, there = sampled.paired_with(greedy)
        exact = sampled_locally(evidence, model, GREEDY)
        kept = (sampled.n[here] > 1) & ((greedy.n[there] > 1) | exact)
        if not kept.any():
            reason = "No persona has repeated draws in both arms."
            yield Row(selection, model=model, change=None, reason=reason)
            continue
        here, there = here[kept], there[kept]
        persona = np.unique(sampled.codes("persona")[here], return_inverse=True)[1]
        as_sampled, at_zero = _pairs(evidence, sampled, here), _pairs(evidence, greedy, there)
        weights = resampling_weights(persona.max() + 1, _BOOTSTRAP, evidence.rng(selection))
        replicates = at_zero.flip_rates(persona, weights) - as_sampled.flip_rates(persona, weights)
        modal = greedy.totals[there].max(axis=1) / greedy.n[there]
        yield Row(
            selection,
            model=model,
            sampled=100 * as_sampled.flip_rate,
            greedy=100 * at_zero.flip_rate,
            **{name: rate for name, rate in real_flips(evidence).items() if name == "survey"},
            change=percentile_interval(at_zero.flip_rate - as_sampled.flip_rate, replicates).scaled(
                100
            ),
            straddle_sampled=100 * as_sampled.straddle_share,
            straddle_greedy=100 * at_zero.straddle_share,
            degenerate=100 * np.mean(modal == 1),
            modal_share=100 * modal.mean(),
            variance_kept=100 * ratio(at_zero.variance, as_sampled.variance),
            reason=_BY_CONSTRUCTION if exact else None,
        )


_BY_CONSTRUCTION = (
    "A local model is deterministic at temperature 0, so one answer a cell is stored and its flip "
    "rate is zero by construction."
)


class _PairCounts(NamedTuple):
    """The pairs of draws of each persona and framing, in one arm."""

    pairs: Floats
    flipped: Floats
    straddling: Floats  # On opposite sides of the threshold.
    variances: Floats

    @property
    def flip_rate(self) -> float:
        return float(self.flipped.sum() / self.pairs.sum())

    @property
    def straddle_share(self) -> float:
        return ratio(self.straddling.sum(), self.flipped.sum())

    @property
    def variance(self) -> float:
        return float(np.average(self.variances, weights=self.pairs))

    def flip_rates(self, persona: Ints, weights: Floats) -> Floats:
        """The flip rate under each row of weights on the personas."""
        flipped, pairs = (sum_by(persona, x, weights.shape[1]) for x in (self.flipped, self.pairs))
        return np.asarray((weights @ flipped) / (weights @ pairs))


def _pairs(evidence: Evidence, arm: Partition, rows: Ints) -> _PairCounts:
    # A deterministic model's lone draw stands for one pair that agrees.
    pairs = np.maximum(arm.n * (arm.n - 1) / 2, 1)
    straddle = np.full(len(arm), np.nan)
    if evidence.instrument.threshold is not None:
        straddle = np.nan_to_num(discordant(sides(arm.totals, evidence.require_threshold())))
    flip, variances = np.nan_to_num([discordant(arm.bands), arm.variances])
    return _PairCounts(pairs[rows], (pairs * flip)[rows], (pairs * straddle)[rows], variances[rows])
