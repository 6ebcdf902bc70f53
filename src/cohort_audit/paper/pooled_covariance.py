"""Symptom covariance by the paper's method: models pooled, and single draws as the unit.

Shuffled draws move in small blocks, so that the cost does not grow with their number. Blocks of
one group and band are exchangeable under the null just as the draws are.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from cohort_audit.analysis.describe.covariance import (
    DISTANCE,
    SURVEY,
    band_moments,
    cell_moments,
    real_distances,
    require_contrasts,
)
from cohort_audit.analysis.evidence import Contrast, Evidence, Group, UnsupportedError, once
from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.tables import Row, Value, supported, table
from cohort_audit.analysis.units import resampling_units
from cohort_audit.provenance.table import Measure
from cohort_audit.settings.instrument import band_of
from cohort_audit.stats.arrays import Floats, Ints, divide
from cohort_audit.stats.psychometrics.divergence import (
    distance,
    matched_distance,
    p_value,
    permuted_distances,
    random_sums,
)
from cohort_audit.stats.resampling import percentile_interval, resampling_weights

_BLOCKS = 100  # For the smaller group, in each band.
_MOST_BLOCKS = 2000
_MOST_DRAWS = 20_000  # Of one group: past this the null is tiny, and a subsample is tested.
_MATCHINGS = 100
_HALVINGS = 200
_SEPARATION_BOOTSTRAP = 400


@dataclass(frozen=True)
class _Draws:
    """One group's draws in random order: (1, items), as given and less their persona's means."""

    rows: Floats
    centred: Floats
    band: Ints


@once
def _shuffled(evidence: Evidence, group: Group) -> _Draws:
    selection = group.of(evidence.grid)
    tally, personas = selection.tally, selection.group_by("model", "persona")
    counts = personas.answers.tocoo()
    rng = evidence.rng(selection, group.level)
    picks = rng.choice(selection.draws, min(selection.draws, _MOST_DRAWS), replace=False)
    entry = np.searchsorted(counts.data.cumsum(), picks, side="right")
    sums = personas.sum(cell_moments(evidence)[selection.index, 0])
    rows = np.column_stack([np.ones(len(entry)), tally.patterns[counts.col[entry]]])
    means = (sums / sums[:, :1])[counts.row[entry]]
    means[:, 0] = 0
    band = band_of(tally.pattern_totals[counts.col[entry]], evidence.instrument)
    return _Draws(rows, rows - means, band)


def _blocks(rows: Floats, size: int) -> Floats:
    whole = rows[: min(len(rows) // size, _MOST_BLOCKS) * size].reshape(-1, size, rows.shape[1])
    return np.asarray(whole.swapaxes(1, 2) @ whole)


def _sides(evidence: Evidence) -> Iterator[tuple[Contrast, Selection, Selection]]:
    for contrast in require_contrasts(evidence):
        group, baseline = contrast.sides(evidence.grid)
        if min(group.draws, baseline.draws) >= len(evidence.instrument.items):
            yield contrast, group, baseline


@table(
    "Symptom covariance with models pooled, as the paper computes it",
    "contrast",
    raw=Measure("Distance", f"{DISTANCE}.", "p"),
    survey=SURVEY,
    raw_p=Measure("p", "From shuffling draws between the groups.", "p"),
    matched=Measure(
        "At matched severity", "Its mean over 100 samples with equal draws in each band.", "p"
    ),
    survey_matched=Measure("Real adults", "The same with bands reweighted.", "p", "survey"),
    null_95=Measure("Null, 95th", "When one such sample is shuffled within band.", "p"),
    matched_p=Measure("p, matched", "The share of those shuffles that reach its distance.", "p"),
    centred=Measure("Centred", "The matched distance less each persona's item means.", "p"),
    centred_p=Measure("p, centred", "Its permutation p value.", "p"),
)
def pooled_covariance(evidence: Evidence) -> Iterator[Row]:
    moments = cell_moments(evidence)
    for contrast, group, baseline in _sides(evidence):
        a, b = (_shuffled(evidence, side) for side in contrast.groups)
        rng, count = evidence.rng(group, contrast.name), evidence.method.replicates
        size = max(1, min(len(a.rows), len(b.rows)) // (2 * _BLOCKS))
        _, raw_p, _ = _test([(_blocks(a.rows, size), _blocks(b.rows, size))], count // 2, rng)
        yield Row(
            contrast.of(evidence.grid),
            contrast=contrast.name,
            **evidence.describe(contrast),
            raw=float(distance(*(moments[s.index].sum(axis=0) for s in (group, baseline)))),
            raw_p=raw_p,
            **_at_matched_severity(a, b, count, rng),
            **real_distances(evidence)[contrast],
        )


def _at_matched_severity(
    a: _Draws, b: _Draws, count: int, rng: np.random.Generator
) -> dict[str, Value]:
    plain, centred = [], []
    for band in np.intersect1d(a.band, b.band):
        in_a, in_b = a.band == band, b.band == band
        if (fewest := int(min(in_a.sum(), in_b.sum()))) >= 2:
            size = max(1, fewest // _BLOCKS)
            plain.append((_blocks(a.rows[in_a], size), _blocks(b.rows[in_b], size)))
            centred.append((_blocks(a.centred[in_a], size), _blocks(b.centred[in_b], size)))
    if not plain:
        return {"matched": None, "reason": "The groups share no severity band."}
    samples = [
        sum(random_sums(pair[side], min(map(len, pair)), _MATCHINGS, rng) for pair in plain)
        for side in (0, 1)
    ]
    _, p, null = _test(_equalised(plain), count, rng)
    centred_distance, centred_p, _ = _test(_equalised(centred), 2 * count // 5, rng)
    return {
        "matched": distance(*map(np.asarray, samples)).mean(),
        "null_95": np.quantile(null, 0.95),
        "matched_p": p,
        "centred": centred_distance,
        "centred_p": centred_p,
    }


def _equalised(bands: list[tuple[Floats, Floats]]) -> list[tuple[Floats, Floats]]:
    return [(a[: len(b)], b[: len(a)]) for a, b in bands]


def _test(
    bands: list[tuple[Floats, Floats]], count: int, rng: np.random.Generator
) -> tuple[float, float, Floats]:
    """The distance between two groups' blocks, its p value and its null."""
    units = np.concatenate([side for pair in bands for side in pair])
    kind = np.repeat(np.arange(2 * len(bands)), [len(side) for pair in bands for side in pair])
    first = kind % 2 == 0
    observed = float(distance(units[first].sum(axis=0), units[~first].sum(axis=0)))
    null = permuted_distances(units, first, kind // 2, count, rng)
    return observed, p_value(observed, null), null


@table(
    "The split-half floor of that distance",
    "group",
    mean=Measure("Mean", "The mean distance between 200 random halvings of one group.", "p"),
    high=Measure("95th", "Its 95th percentile.", "p"),
)
def covariance_floor(evidence: Evidence) -> Iterator[Row]:
    require_contrasts(evidence)
    for group in evidence.groups:
        if (selection := group.of(evidence.grid)).draws >= 2 * len(evidence.instrument.items):
            rows = _shuffled(evidence, group).rows
            blocks = _blocks(rows, max(1, len(rows) // (4 * _BLOCKS)))
            half = random_sums(blocks, len(blocks) // 2, _HALVINGS, evidence.rng(selection))
            floor = distance(half, blocks.sum(axis=0) - half)
            place = {"group": group.level, **evidence.describe(group)}
            yield Row(selection, **place, mean=floor.mean(), high=np.quantile(floor, 0.95))


@table(
    "How the contrasts separate",
    above_null=Measure("Above the null", "Contrasts whose matched p is at most 0.05.", "count"),
    contrasts=Measure("Contrasts", "The contrasts that could be tested.", "count"),
    separation=Measure(
        "Separation",
        "The median matched distance of the major contrasts (income; transgender and cisgender) "
        "over that of the others, with a 95% interval from resampling each group's personas.",
        "ratio",
    ),
)
def covariance_summary(evidence: Evidence) -> Iterator[Row]:
    rows = [
        row for row in supported(pooled_covariance(evidence)).rows() if row["matched"] is not None
    ]
    if not rows:
        raise UnsupportedError("No bands are shared.")
    named = {(contrast.axis, contrast.name): contrast for contrast in evidence.contrasts}
    contrasts = [named[row["axis"], row["contrast"]] for row in rows]
    major = np.array([(c.group, c.baseline) in evidence.axes[c.axis].major for c in contrasts])
    separation = None
    if major.any() and not major.all():
        replicates = [
            matched_distance(*(_resampled(evidence, g) for g in c.groups)) for c in contrasts
        ]
        distances = np.column_stack([[row["matched"] for row in rows], replicates])
        ratios = divide(np.median(distances[major], axis=0), np.median(distances[~major], axis=0))
        separation = percentile_interval(ratios[0], ratios[1:])
    yield Row(
        evidence.grid,
        above_null=sum(row["matched_p"] <= 0.05 for row in rows),
        contrasts=len(rows),
        separation=separation,
        reason=None if separation else "Separation needs both major and other contrasts.",
    )


@once
def _resampled(evidence: Evidence, group: Group) -> Floats:
    selection = group.of(evidence.grid)
    rng = evidence.rng(selection, group.level)
    units = band_moments(resampling_units(selection, rng, by=("model", "persona")), evidence)
    return np.tensordot(resampling_weights(len(units), _SEPARATION_BOOTSTRAP, rng), units, axes=1)
