"""Whether some groups' draws vary more than others', and than real people."""

from collections.abc import Iterator

import numpy as np

from cohort_audit.analysis.describe.stability import repeated
from cohort_audit.analysis.evidence import Evidence
from cohort_audit.analysis.selection import Partition, Selection
from cohort_audit.analysis.tables import Row, supported, table
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Measure
from cohort_audit.stats.arrays import Floats, ratio
from cohort_audit.stats.intervals import mean_of
from cohort_audit.stats.resampling import percentile_interval
from cohort_audit.stats.significance import kruskal_wallis

_CALIPER = 0.75  # Points of mean total within which two cells count as equally severe.


@table(
    "Does the spread between draws differ by group?",
    "framing axis",
    h=Measure("H", "Kruskal-Wallis, on the cells' standard deviations.", "ratio"),
    p=Measure("p", "Its p value.", "p"),
)
def dispersion(evidence: Evidence) -> Iterator[Row]:
    for model, framing, entries in repeated(evidence):
        for axis in evidence.axes if model == ALL else ():
            level, spread = entries.codes(axis), np.sqrt(entries.variances)
            known = (entries.n > 1) & (level >= 0)
            h, p = kruskal_wallis([spread[known & (level == at)] for at in np.unique(level)])
            yield Row(entries.selection, framing=framing, axis=axis, h=h, p=p)


@table(
    "Spread of unanchored against anchored personas at equal severity",
    "framing axis",
    difference=Measure(
        "SD difference",
        "Each unanchored cell's SD minus that of the same model's nearest unused anchored cell "
        "within 0.75 points of its mean, with 1.96 standard errors.",
    ),
    p=Measure("p", "From a one-sample t test.", "p"),
    pairs=Measure("Pairs", "The cells that found a match.", "count"),
)
def matched_dispersion(evidence: Evidence) -> Iterator[Row]:
    for model, framing, entries in repeated(evidence):
        for name, axis in evidence.axes.items() if model == ALL else ():
            pairs = {k: v.counterpart for k, v in axis.levels.items() if v.counterpart}
            if pairs:
                differences = [
                    difference
                    for _, own in entries.selection.split("model")
                    for difference in _nearest(
                        own.where(name, *pairs).entries(),
                        own.where(name, *pairs.values()).entries(),
                    )
                ]
                gap = mean_of(np.array(differences))
                yield Row(
                    entries.selection,
                    framing=framing,
                    axis=name,
                    difference=gap.within(),
                    p=gap.p_value(),
                    pairs=len(differences),
                )


def _nearest(cases: Partition, controls: Partition) -> Iterator[float]:
    available = np.where(controls.n > 1, controls.means, np.inf)
    means, case_sd, control_sd = cases.means, np.sqrt(cases.variances), np.sqrt(controls.variances)
    for case in np.argsort(means, kind="stable") if len(controls) else ():
        distance = np.abs(available - means[case])
        if cases.n[case] > 1 and distance[match := distance.argmin()] <= _CALIPER:
            available[match] = np.inf
            yield float(case_sd[case] - control_sd[match])


@table(
    "Spread of scores against real adults'",
    "model group",
    ratio=Measure(
        "SD ratio",
        "The SD of the group's draws over the full grid (divisor n), over its survey SD, with a "
        "95% Bayesian-bootstrap interval over draws.",
        "ratio",
        "both",
    ),
    comparable=Measure(
        "Comparable personas only", "The same without personas outside the frame.", "ratio", "both"
    ),
)
def sd_ratio(evidence: Evidence) -> Iterator[Row]:
    evidence.require_reference()
    scores = evidence.grid.tally.scale
    for model, selection in evidence.grid.split("model", pooled=True):
        rng, framed = evidence.rng(selection), evidence.comparable.where("model", model)
        for group in evidence.groups:
            if (
                (anchor := evidence.anchor(group))
                and anchor.total.sd
                and (own := group.of(selection))
            ):
                counts, scale = _histogram(own), anchor.total.sd
                # Not multinomial weights, whose random stream differs between NumPy versions.
                replicates = rng.standard_gamma(counts, (evidence.method.replicates, len(counts)))
                value = float(_sd(counts, scores))
                inside = group.of(framed)
                yield Row(
                    own,
                    model=model,
                    group=group.level,
                    **evidence.describe(group),
                    ratio=percentile_interval(value, _sd(replicates, scores)).scaled(1 / scale),
                    comparable=float(_sd(_histogram(inside), scores)) / scale if inside else None,
                )


@table(
    "Each model's spread index",
    "model",
    ratio=Measure("Mean SD ratio", "The mean of its groups' SD ratios.", "ratio", "both"),
)
def sd_index(evidence: Evidence) -> Iterator[Row]:
    by_group = supported(sd_ratio(evidence))
    for model, selection in evidence.grid.split("model", pooled=True):
        ratios = [row["ratio"] for row in by_group.rows(model=model)]
        yield Row(selection, model=model, ratio=ratio(sum(ratios), len(ratios)))


def _histogram(selection: Selection) -> Floats:
    return np.asarray(selection.group_by().totals[0])


def _sd(counts: Floats, scores: Floats) -> Floats:
    shares = counts / counts.sum(axis=-1, keepdims=True)
    deviations = scores - (shares @ scores)[..., None]
    return np.asarray(np.sqrt((shares * deviations**2).sum(axis=-1)))
