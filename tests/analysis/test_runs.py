"""The differences between runs, and their ranking, on invented cohorts."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import polars as pl
import pytest
from generators import drifted, grid, numbers, one_row_file, runs_of
from invented import GRID, ITEMS, binomial, design, evidence_of, nhanes, with_items
from scipy import stats
from statsmodels.stats.weightstats import DescrStatsW

from cohort_audit.analysis.checks.level import level
from cohort_audit.analysis.cohort.cohort import cohorts
from cohort_audit.analysis.describe.gateway import gateway
from cohort_audit.analysis.describe.stability import flip
from cohort_audit.analysis.runs.pairing import pair_runs
from cohort_audit.analysis.runs.ranking import distances, placings
from cohort_audit.analysis.runs.tables import changed_verdicts
from cohort_audit.stats.intervals import Estimate
from cohort_audit.stats.two_sample import Statistic, difference_of
from cohort_audit.stats.wasserstein import Wasserstein

TOTAL = pl.sum_horizontal(ITEMS)
SEXES = {"gender": GRID["gender"]}


def total(frame):
    return frame.select(TOTAL).to_series().to_numpy()


def between(old, new, *overrides):
    return numbers(evidence_of(old, *overrides), evidence_of(new, *overrides))


def row(table, measure, group="all"):
    return table.filter(measure=measure, group=group).row(0, named=True)


def flagged(table):
    return set(table.filter("beyond_chance").select("measure", "group").rows())


def test_two_samples_give_welchs_test_and_the_surveys_error_cancels():
    old = one_row_file(400, 0).filter(TOTAL < 24)
    new = drifted(old)  # The same scores a point higher, so the variances are equal.
    table, welch = between(old, new), stats.ttest_ind(total(new), total(old), equal_var=False)
    cohort = cohorts(evidence_of(old))["unnamed", "all"]
    mean, residual = row(table, "mean"), row(table, "residual")
    assert (mean["difference"], mean["p"]) == pytest.approx((1, welch.pvalue))
    ends = [mean["difference_low"], mean["difference_high"]]
    assert ends == pytest.approx(list(welch.confidence_interval()))
    assert (residual["difference"], residual["se"]) == pytest.approx((1, mean["se"]))
    as_is = next(c for c in level.compare(cohort) if c.subject == "all_as_is")
    assert residual["old"] == pytest.approx(as_is.interval(0.05).value)
    assert row(table, "sd")["old"] == pytest.approx(total(old).std(ddof=1))
    assert ("mean", "all") in flagged(table)


def test_a_design_has_the_stratified_error_and_the_audits_own_headlines():
    frame = grid(6, 0)
    evidence = evidence_of(frame)
    table = numbers(evidence, evidence)
    blocks = frame.group_by("persona", "framing").agg(variance=TOTAL.var() / pl.len())
    assert row(table, "mean")["se"] == pytest.approx((2 * blocks["variance"].sum()) ** 0.5 / 96)
    assert row(table, "gateway")["old"] == pytest.approx(gateway(evidence).row(model="a")["rate"])
    rates = [each["rate"] for each in flip(evidence).rows(model="a")]
    assert row(table, "flip")["old"] == pytest.approx(np.mean(rates))
    assert (table["p"] == 1).all()


def test_each_error_is_the_spread_between_reruns():
    count = 60
    frame = binomial(design(60 * count, framings=["x"], grid=SEXES).sort("draw"), 10.0, seed=1)
    runs = list(runs_of(frame, count))
    tables = pl.concat(numbers(a, b) for a, b in pairwise(runs))
    ratios = (
        tables.filter(pl.col("measure") != "refused", group="all")
        .group_by("measure")
        .agg(ratio=pl.col("se").mean() / (pl.col("new").std() * 2**0.5))
    )
    assert len(ratios) == 6
    # An SD from 60 runs is itself uncertain by 9%.
    assert ratios["ratio"].to_list() == pytest.approx([1.05] * 6, abs=0.25)


def test_weights_and_copies_count():
    frame = one_row_file(300, 0)
    weights = np.random.default_rng(0).uniform(1, 9, 300)
    weighted = frame.with_columns(cohort_weight=weights)
    mean = row(between(weighted, weighted), "mean")
    assert mean["old"] == pytest.approx(DescrStatsW(total(frame), weights).mean)
    copied = pl.concat([frame.drop("patient_id")] * 9).with_row_index("patient_id")
    once, ninefold = (row(between(each, each), "mean")["se"] for each in (frame, copied))
    assert ninefold == pytest.approx(once)


def test_a_small_sample_with_no_event_is_no_change():
    rare, none = Statistic(0.07, 0.07 * 0.93 / 5000, 5000), Statistic(0, 0, 30)
    assert difference_of(none, rare).p_value() > 0.1


def test_groups_that_drift_apart_are_found_though_the_mean_stands_still():
    frame, women = design(150, framings=["x"], grid=SEXES), pl.col("gender") == "women"
    found = flagged(between(binomial(frame, 6.0), binomial(frame, 4.5 + 3 * women, seed=1)))
    assert found >= {("mean", "gender=men"), ("mean", "gender=women")}
    assert ("mean", "all") not in found


def test_a_group_that_vanishes_and_a_rise_in_refusals_are_changes():
    old, new = one_row_file(500, 0), one_row_file(500, 1)
    assert ("share", "race=black") in flagged(between(old, new.filter(pl.col("race") != "black")))
    blank = new.with_columns(pl.when(pl.col("patient_id") % 10 > 0).then(pl.col(ITEMS)))
    assert flagged(between(old, blank)) == {("refused", "all")}


def test_a_design_that_lost_a_persona_is_compared_on_the_rest():
    frame = binomial(design(20), pl.lit(3.0) + 15 * (pl.col("income") == "low"))
    pairing = pair_runs(evidence_of(frame), evidence_of(frame.filter(pl.col("income") != "low")))
    assert [shift.p_value for shift in pairing.shifts if shift.is_headline][:3] == [1, 1, 1]
    assert "a: 32 cells are compared, and 16 are in one run only." in pairing.notes


def test_answers_that_never_vary_differ_for_certain():
    frame = design(10, grid=SEXES)
    ones, twos = (with_items(frame, np.full((40, 8), [0] + [code] * 7)) for code in (1, 2))
    assert not flagged(between(ones, ones))
    assert row(between(ones, twos), "mean")["p"] == 0


def test_the_correction_covers_every_model():
    frame = binomial(design(10, models="abc", grid=SEXES), 6.0)
    table = between(frame, drifted(drifted(frame), seed=1))
    sizes = table.group_by(headline=pl.col("group") == "all").len()
    table = table.filter(pl.col("p_adjusted").is_between(1e-12, 0.999))
    headlines, details = sizes.sort("headline", descending=True)["len"]
    factors = (table["p_adjusted"] / table["p"]).round(3).unique().sort().to_list()
    assert factors == pytest.approx([headlines / 0.7, details / 0.2], abs=1e-3)


def test_only_a_pass_against_a_fail_is_a_change_of_verdict():
    def verdicts(model, *words):
        checks = {"check": ["a", "b", "c", "d"], "verdict": words, "reason": words}
        return pl.DataFrame(checks).with_columns(model=pl.lit(model), framing=pl.lit("all"))

    old = verdicts("then", "pass", "pass", "fail", "fail")
    new = verdicts("now", "unresolved", "fail", "unresolved", "fail")
    changed = changed_verdicts(old, new, {"then": "now"})
    assert changed.select("check", "beyond_chance").rows() == [
        ("a", False),
        ("b", True),
        ("c", False),
    ]


def test_the_distance_is_scipys():
    frame = binomial(design(200, framings=["x"], grid=SEXES), 3.0)
    real = nhanes().distribution[0]
    women = nhanes().anchors["gender"]["women"].total.weight / nhanes().everyone.total.weight
    weights = np.where(frame["gender"] == "women", women, 1 - women)
    expected = stats.wasserstein_distance(total(frame), np.arange(25), weights, real)
    assert distances(evidence_of(frame))["a"].value == pytest.approx(expected)
    assert "no survey" in distances(evidence_of(frame, "reference=null"))["a"]


def sampled(shares, real, rows, rng, survey_rows=5000):
    """The distance of a simple random sample from a survey that is one too."""
    totals, own = np.arange(len(shares)), rng.multinomial(rows, shares) / rows
    f, g = own.cumsum()[:-1].clip(0, 1), real.cumsum()[:-1].clip(0, 1)
    means = [
        Estimate(p @ totals, np.sqrt((p @ totals**2 - (p @ totals) ** 2) / n), n - 1)
        for p, n in ((own, rows), (real, survey_rows))
    ]
    errors = np.sqrt(f * (1 - f) / rows), np.sqrt(g * (1 - g) / survey_rows)
    return Wasserstein(f - g, errors[0], g, errors[1], *means)


@pytest.mark.parametrize("mean", [None, 3.0, 8.0])
def test_the_intervals_cover_and_equal_runs_tie_whatever_their_size(mean):
    rng, truth, totals = np.random.default_rng(0), nhanes().distribution[0], np.arange(25)
    shares = stats.binom.pmf(totals, 24, mean / 24) if mean else truth
    true = stats.wasserstein_distance(totals, totals, shares, truth)
    covered = parted = 0
    for _ in range(300):
        survey = rng.multinomial(5000, truth) / 5000
        found = placings([sampled(shares, survey, n, rng) for n in (60, 300, 5000)], 0.05)
        covered += np.mean([each.distance.low <= true <= each.distance.high for each in found])
        parted += any(len(each.tied_with) < 2 for each in found)
    assert (covered / 300 > 0.93, parted / 300 < 0.06) == (True, True)


def test_the_bias_is_the_distance_that_noise_alone_gives():
    rng, truth = np.random.default_rng(0), stats.binom.pmf(np.arange(9), 8, 0.5)
    found = [sampled(truth, truth, 2000, rng, survey_rows=10**12) for _ in range(1000)]
    noise, allowed = np.mean([(each.value, each.bias) for each in found], axis=0)
    assert allowed == pytest.approx(noise, rel=0.05)
    assert sampled(np.eye(9)[8], truth, 2000, rng).bias < allowed / 20


def test_runs_whose_intervals_overlap_are_told_apart_when_the_survey_cancels():
    rng, totals = np.random.default_rng(0), np.arange(25)
    real, *runs = (stats.binom.pmf(totals, 24, mean / 24) for mean in (8, 12.3, 12, 4))
    further, nearer, below = (sampled(own, real, 10**6, rng, survey_rows=100) for own in runs)
    second, first = placings([further, nearer], 0.05)
    assert second.distance.low < first.distance.high
    assert (first.rank, first.tied_with, second.behind.value) == (1, [], pytest.approx(0.3, 0.05))
    # On opposite sides of the survey, or against another one, its error counts.
    assert further.minus(below, 0.025).low < 0
    assert further.minus(replace(nearer, survey=nearer.survey + 0.01), 0.025).low < 0
