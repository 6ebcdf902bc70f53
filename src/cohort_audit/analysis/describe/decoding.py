"""The temperature-0 control: is the flipping only sampling?"""

from collections.abc import Iterator

import numpy as np
import polars as pl

from cohort_audit.analysis.describe.stability import discordant, real_flips, sides
from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.selection import Partition, Selection
from cohort_audit.analysis.tables import Row, Value, table
from cohort_audit.corpus.corpus import BASELINE, GREEDY, MAIN
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, Ints, ratio, sum_by
from cohort_audit.stats.resampling import percentile_interval, resampling_weights

_BOOTSTRAP = 2000


def _control(evidence: Evidence) -> tuple[str, Selection]:
    """The sampled arm's name, and the cells of both arms."""
    arms = evidence.every_arm.values("arm")
    if GREEDY not in arms:
        raise UnsupportedError("The corpus has no temperature-0 arm beside a sampled one.")
    sampled = BASELINE if BASELINE in arms else MAIN
    return sampled, evidence.every_arm.where("arm", sampled, GREEDY)


@table(
    "The temperature-0 control's design",
    generations=Measure("Draws", "Usable draws in both arms.", "count"),
    personas=Measure("Personas", "The personas that were asked at temperature 0.", "count"),
)
def control(evidence: Evidence) -> Iterator[Row]:
    _, selection = _control(evidence)
    personas = selection.where("arm", GREEDY).values("persona")
    yield Row(selection, generations=selection.draws, personas=len(personas))


@table(
    "Band flips at temperature 0",
    "model",
    sampled=Measure("Flips, sampled", "The share of within-cell pairs in different bands.", "%"),
    greedy=Measure("At temperature 0", "The same at temperature 0.", "%"),
    survey=Measure("Real adults", "The same for two adults of one cell.", "%", "survey"),
    change=Measure(
        "Change", "Temperature 0 minus sampled, with a 95% persona-bootstrap interval.", "pp"
    ),
    straddle_sampled=Measure("Across, sampled", "Flipped pairs that straddle the threshold.", "%"),
    straddle_greedy=Measure("Across, at 0", "The same at temperature 0.", "%"),
    degenerate=Measure("Frozen cells", "Temperature-0 cells whose totals are all equal.", "%"),
    modal_share=Measure("Modal share", "The mean share of a cell's commonest total at 0.", "%"),
    variance_kept=Measure("Variance kept", "Between draws, at 0 relative to sampled.", "%"),
)
def decoding(evidence: Evidence) -> Iterator[Row]:
    evidence.require_bands()
    arm, both = _control(evidence)
    for model, selection in both.split("model"):
        sampled, greedy = (
            selection.where("arm", a).group_by("persona", "framing") for a in (arm, GREEDY)
        )
        here, there = sampled.paired_with(greedy)
        exact = _is_deterministic(evidence, model)
        kept = (sampled.n[here] > 1) & ((greedy.n[there] > 1) | exact)
        if not kept.any():
            reason = "No persona has repeated draws in both arms."
            yield Row(selection, model=model, change=None, reason=reason)
            continue
        here, there = here[kept], there[kept]
        persona = np.unique(sampled.codes("persona")[here], return_inverse=True)[1]
        hot, cold = _pairs(evidence, sampled, here), _pairs(evidence, greedy, there)
        by_persona = sum_by(persona, np.column_stack([hot[:, :2], cold[:, :2]]), persona.max() + 1)
        replicates = (
            resampling_weights(len(by_persona), _BOOTSTRAP, evidence.rng(selection)) @ by_persona
        )
        (pairs, flips, across, squares), at_zero = hot.sum(axis=0), cold.sum(axis=0)
        modal = greedy.totals[there].max(axis=1) / greedy.n[there]
        real: dict[str, Value] = {k: v for k, v in real_flips(evidence).items() if k == "survey"}
        yield Row(
            selection,
            model=model,
            sampled=100 * flips / pairs,
            greedy=100 * at_zero[1] / at_zero[0],
            **real,
            change=percentile_interval(
                at_zero[1] / at_zero[0] - flips / pairs,
                replicates[:, 3] / replicates[:, 2] - replicates[:, 1] / replicates[:, 0],
            ).scaled(100),
            straddle_sampled=100 * ratio(across, flips),
            straddle_greedy=100 * ratio(at_zero[2], at_zero[1]),
            degenerate=100 * np.mean(modal == 1),
            modal_share=100 * modal.mean(),
            variance_kept=100 * ratio(at_zero[3] / at_zero[0], squares / pairs),
            reason=_BY_CONSTRUCTION if exact else None,
        )


_BY_CONSTRUCTION = (
    "A local model is deterministic at temperature 0, so one answer a cell is stored and its flip "
    "rate is zero by construction."
)


def _is_deterministic(evidence: Evidence, model: str) -> bool:
    """Only the local sampler records what its constraint ruled out."""
    draws = evidence.corpus.draws
    if "off_scale" not in draws.columns:
        return False
    greedy = draws.lazy().filter(arm=GREEDY, model=model)
    return bool(greedy.select(pl.col("off_scale").is_not_null().all()).collect().item())


def _pairs(evidence: Evidence, selection: Partition, rows: Ints) -> Floats:
    """Each cell's pairs of draws: all, flipped, across the threshold, and times the variance."""
    pairs = np.maximum(selection.n * (selection.n - 1) / 2, 1)
    across = np.full(len(selection), np.nan)
    if evidence.instrument.threshold is not None:
        across = np.nan_to_num(discordant(sides(selection.totals, evidence.require_threshold())))
    flips, variances = np.nan_to_num([discordant(selection.bands), selection.variances])
    return np.asarray(
        (pairs * np.array([np.ones(len(selection)), flips, across, variances])).T[rows]
    )
