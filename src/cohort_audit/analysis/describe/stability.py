"""How often a second draw lands in another severity band (the paper's Figure 3, bottom)."""

from collections.abc import Iterator
from itertools import product

import numpy as np
import polars as pl

from cohort_audit.analysis.evidence import Evidence, UnsupportedError, once
from cohort_audit.analysis.poststratification import real_people
from cohort_audit.analysis.selection import Partition, Selection, by_band
from cohort_audit.analysis.tables import Row, table
from cohort_audit.corpus.corpus import ALL, MAIN
from cohort_audit.provenance.table import Measure
from cohort_audit.settings.instrument import Instrument, band_names, band_of
from cohort_audit.stats.arrays import Floats, divide, histogram_sd, ratio
from cohort_audit.stats.intervals import mean_of


def discordant(counts: Floats) -> Floats:
    """The chance that two distinct draws fall in different categories; NaN for a lone draw.

    It is 1 - sum n_b (n_b - 1) / (n (n - 1)), the unbiased estimate of 1 - sum p_b^2 (Simpson 1949,
    Nature 163:688).
    """
    n = counts.sum(axis=-1)
    return 1 - divide((counts * (counts - 1)).sum(axis=-1), n * (n - 1))


def sides(histogram: Floats, elevated: Floats) -> Floats:
    """Add up a last axis of totals below the threshold, and at or above it."""
    return np.asarray(histogram @ np.column_stack([1 - elevated, elevated]))


def repeated(evidence: Evidence) -> Iterator[tuple[str, str, Partition]]:
    """Each framing's personas, pooled over models and then for each, where draws repeat."""
    evidence.require_bands()
    if evidence.grid.draws == len(evidence.grid):
        raise UnsupportedError("This needs repeated draws of each persona.")
    for framing, of_framing in evidence.grid.split("framing"):
        for model, selection in of_framing.split("model", pooled=True):
            if selection.draws > len(selection):
                yield model, framing, selection.entries()


@table(
    "Band flips between two draws",
    "model framing",
    rate=Measure(
        "Flips",
        "This is the chance that two draws of one persona fall in different severity bands, "
        "averaged over personas, with a 95% interval of 1.96 standard errors between them.",
        "%",
    ),
    survey=Measure(
        "Flips, real adults",
        "This is the chance that two respondents of one demographic cell fall in different "
        "severity bands, averaged over the design's cells.",
        "%",
        "survey",
    ),
    straddle=Measure(
        "Across the threshold",
        "This is the chance that two draws of one persona fall on opposite sides of the screening "
        "threshold, averaged over personas.",
        "%",
    ),
    survey_straddle=Measure(
        "Across it, real adults",
        "This is the chance that two respondents of one demographic cell fall on opposite sides of "
        "the screening threshold, averaged over the design's cells.",
        "%",
        "survey",
    ),
    within_sd=Measure(
        "SD in a persona",
        "This is the standard deviation of one persona's totals, averaged over personas.",
    ),
    survey_sd=Measure(
        "SD in a cell, real adults",
        "This is the standard deviation of respondents' totals within one demographic cell, "
        "averaged over the design's cells.",
        uses="survey",
    ),
)
def flip(evidence: Evidence) -> Iterator[Row]:
    for model, framing, entries in repeated(evidence):
        several, across = entries.n > 1, {}
        if evidence.instrument.threshold is not None:
            straddles = discordant(sides(entries.totals, evidence.require_threshold()))
            across["straddle"] = mean_of(100 * straddles[several]).within()
        yield Row(
            entries.selection,
            model=model,
            framing=framing,
            rate=mean_of(100 * discordant(entries.bands)[several]).within(),
            **across,
            within_sd=np.sqrt(entries.variances[several]).mean(),
            **real_flips(evidence),
        )


@once
def real_flips(evidence: Evidence) -> dict[str, float]:
    """For two adults of one cell: 1 - sum(p^2), over the cell's shares p of each band or each side
    of the threshold. The design's cells are weighted equally, as its personas are."""
    if (real := real_people(evidence)) is None:
        return {}
    shares = real.distributions
    found = {
        "survey": 100 * np.mean(1 - (by_band(shares, evidence.instrument) ** 2).sum(axis=1)),
        "survey_sd": histogram_sd(shares, evidence.grid.tally.scale).mean(),
    }
    if evidence.instrument.threshold is not None:
        across = sides(shares, evidence.require_threshold())
        found["survey_straddle"] = 100 * np.mean(2 * across.prod(axis=1))
    return {name: float(value) for name, value in found.items()}


def require_two_framings(evidence: Evidence) -> list[str]:
    if len(framings := evidence.grid.values("framing")) < 2:
        raise UnsupportedError("This needs two framings.")
    return framings


@once
def cross_framing_flips(evidence: Evidence) -> pl.DataFrame:
    """Each model and persona's same-numbered draws of the first two framings, and their flips."""
    evidence.require_bands()
    totals = np.array(evidence.instrument.totals)
    band = pl.lit(pl.Series(band_of(totals, evidence.instrument))).gather(
        pl.col("total") - totals[0]
    )
    draws = evidence.corpus.draws.lazy().filter(pl.sql_expr(evidence.usable), arm=MAIN)
    keys = ["model", "persona", "draw"]
    first, second = (
        draws.filter(framing=framing).select(*keys, band=band)
        for framing in require_two_framings(evidence)[:2]
    )
    return (
        first.join(second, on=keys)
        .group_by("model", "persona")
        .agg(pairs=pl.len(), flips=(pl.col("band") != pl.col("band_right")).sum())
        .collect()
    )


@table(
    "Band flips between framings",
    "model",
    rate=Measure(
        "Flips",
        "Draws of one persona with the same number are paired across the two framings. This is the "
        "share of those pairs in different severity bands.",
        "%",
    ),
    pairs=Measure(
        "Pairs",
        "This counts the pairs of same-numbered draws of one persona, one from each framing.",
        "count",
    ),
)
def cross_framing(evidence: Evidence) -> Iterator[Row]:
    counts = cross_framing_flips(evidence)
    both = evidence.grid.where("framing", *require_two_framings(evidence)[:2])
    for model, selection in both.split("model", pooled=True):
        own = counts if model == ALL else counts.filter(model=model)
        pairs, flips = int(own["pairs"].sum()), int(own["flips"].sum())
        yield Row(selection, model=model, rate=100 * ratio(flips, pairs), pairs=pairs)


def _transitions(evidence: Evidence) -> Iterator[tuple[str, Selection, Floats]]:
    """Ordered pairs of distinct draws by band: n_a n_b, or n_a (n_a - 1) within one band, added up
    over the personas (Keough 2026)."""
    for model, framing, entries in repeated(evidence):
        if model == ALL:
            bands = entries.bands
            yield framing, entries.selection, bands.T @ bands - np.diag(bands.sum(axis=0))


@table(
    "Transitions between bands",
    "framing first second",
    pairs=Measure(
        "Pairs",
        "This counts the ordered pairs of one persona's draws that fall in these two severity "
        "bands.",
        "count",
    ),
)
def transition(evidence: Evidence) -> Iterator[Row]:
    names = band_names(evidence.instrument)
    for framing, selection, matrix in _transitions(evidence):
        for (first, second), pairs in zip(product(names, names), matrix.flat, strict=True):
            yield Row(selection, framing=framing, first=first, second=second, pairs=round(pairs))


@table(
    "Where the flips fall",
    "framing",
    discordant=Measure(
        "Flipped pairs",
        "This counts the ordered pairs of one persona's draws that fall in different severity "
        "bands.",
        "count",
    ),
    adjacent=Measure(
        "Next to the threshold",
        "Among pairs of one persona's draws that differ in band, this is the share in the two "
        "bands that meet at the screening threshold.",
        "%",
    ),
    straddle=Measure(
        "Across the threshold",
        "Among pairs of one persona's draws that differ in band, this is the share on opposite "
        "sides of the screening threshold.",
        "%",
    ),
)
def crossing(evidence: Evidence) -> Iterator[Row]:
    """Shares of the off-diagonal pairs. The matrix is symmetric, so one side counts twice."""
    cut = threshold_band(evidence.instrument)
    for framing, selection, matrix in _transitions(evidence):
        flipped = matrix.sum() - matrix.trace()
        yield Row(
            selection,
            framing=framing,
            discordant=round(flipped),
            adjacent=100 * ratio(2 * matrix[cut - 1, cut], flipped),
            straddle=100 * ratio(2 * matrix[:cut, cut:].sum(), flipped),
        )


def threshold_band(instrument: Instrument) -> int:
    if instrument.threshold not in instrument.bands:
        raise UnsupportedError("This needs a threshold at which a band starts.")
    return instrument.bands.index(instrument.threshold)
