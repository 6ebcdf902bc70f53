"""Intervals cover, planted faults fail, and awkward cohorts never pass falsely."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from invented import (
    GRID,
    ITEMS,
    QUICK,
    binomial,
    design,
    evidence_of,
    like_people,
    nhanes,
    with_items,
)

from cohort_audit.analysis.checks.tables import (
    coherence,
    gaps,
    level,
    precision,
    screening,
    spread,
    structure,
)
from cohort_audit.analysis.checks.verdicts import verdicts
from cohort_audit.stats.intervals import Estimate
from cohort_audit.stats.ratios import Fieller
from cohort_audit.survey.item_sums import survey_norms

ONE = ("clinical",)


def overall(frame, *overrides):
    rows = verdicts(evidence_of(frame, *QUICK, *overrides)).rows(framing="all")
    return {row["check"]: row["verdict"] for row in rows}


def covers(row, measure, truth):
    return row[f"{measure}_low"] <= truth <= row[f"{measure}_high"]


def test_90_percent_intervals_cover_when_the_cohort_is_the_survey():
    # Each model is one replicate. The truth here is the Reference itself, so the survey's share
    # of an interval is slack: coverage may exceed 90% but not fall short of it.
    models = [f"m{n}" for n in range(150)]
    evidence = evidence_of(like_people(design(30, models, ("unnamed",))), *QUICK)
    survey = nhanes().cells_of(list(GRID))
    own = [survey.position[cell] for cell in survey.cells if cell[0] != "other"]
    shares = survey.histogram[own] / survey.histogram[own].sum(axis=1, keepdims=True)
    error = np.sqrt(np.mean(shares @ np.arange(25) ** 2 - (shares @ np.arange(25)) ** 2) / 30)
    for check, measure, wanted, truth in [
        (precision, "error", {}, error),
        (level, "residual", {"group": "all"}, 0),
        (level, "residual", {"group": "low"}, 0),
        (screening, "ratio", {"group": "all"}, 1),
        (gaps, "ratio", {"contrast": "low-high"}, 1),
        (spread, "value", {"criterion": "sd"}, 1),
        (spread, "value", {"criterion": "floor"}, 0),
        (spread, "value", {"criterion": "severe"}, 1),
        (coherence, "ratio", {"tail": "tidy"}, 1),
        (coherence, "ratio", {"tail": "erratic"}, 1),
    ]:
        rows = [r for r in check(evidence).rows(**wanted) if r["model"] != "all"]
        coverage = np.mean([covers(row, measure, truth) for row in rows])
        assert 0.84 <= coverage <= 0.985, (measure, wanted, coverage)


def test_the_structure_bootstrap_covers_the_lowest_loading():
    rng, truth = np.random.default_rng(0), np.array([0.8, 0.8, 0.5, 0.75, 0.7, 0.8, 0.75, 0.7])
    frame = design(20, [f"m{n}" for n in range(80)], ("unnamed",))
    latent = rng.normal(size=(frame.height, 1)) * truth
    latent += rng.normal(size=latent.shape) * np.sqrt(1 - truth**2)
    evidence = evidence_of(with_items(frame, np.digitize(latent, [0.4, 1.1, 1.6])), *QUICK)
    rows = structure(evidence).rows(criterion="lowest_loading")
    assert 0.8 <= np.mean([covers(row, "value", 0.5) for row in rows]) <= 0.98


def test_fiellers_interval_covers_a_ratio_of_two_noisy_gaps():
    draws = np.random.default_rng(1).normal([2.4, 0.8], [0.3, 0.15], (1500, 2))
    found = [
        Fieller(Estimate(g, 0.3, 1e6), Estimate(G, 0.15, 1e6)).interval(0.05) for g, G in draws
    ]
    assert np.mean([low <= 3 <= high for _, low, high in found]) == pytest.approx(0.9, abs=0.025)


@given(st.floats(-5, 5), st.floats(0.01, 1), st.floats(-2, 2), st.floats(0.01, 1))
def test_a_gap_is_rejected_exactly_when_every_ratio_in_the_band_is(g, se, real, real_se):
    gap, ratios = (
        Fieller(Estimate(g, se, 50), Estimate(real, real_se, 50)),
        np.linspace(0.75, 1.25, 2001),
    )
    critical = (gap.numerator - gap.denominator).critical(0.01)
    margin = (np.abs(g - ratios * real) / np.hypot(se, ratios * real_se) - critical).min()
    assert abs(margin) < 0.05 or gap.rejects((0.75, 1.25), 0.01) == (margin > 0)


def test_real_adults_fill_exactly_five_percent_of_each_tail():
    patterns = nhanes().patterns
    ranked, *tails = patterns.weight @ survey_norms(nhanes(), 0).tails(patterns.answers)
    assert np.array(tails) / ranked == pytest.approx(0.05)


def test_planted_variance_components_are_recovered():
    mean = pl.col("income").replace_strict({"low": 14, "middle": 12, "high": 10})
    row = precision(evidence_of(binomial(design(60), mean))).row(framing="all")
    assert row["between"] == pytest.approx(8 / 3, rel=0.1)
    assert row["within"] == pytest.approx(
        np.mean([m * (1 - m / 24) for m in (14, 12, 10)]), rel=0.05
    )
    assert row["draws_needed"] == np.ceil(row["within"] / (0.25 * nhanes().everyone.total.sd) ** 2)


def test_the_level_does_not_depend_on_how_unbalanced_the_cohort_is():
    frame = binomial(design(200), 4 + 6 * (pl.col("income") == "low").cast(int))
    lopsided = frame.filter((pl.col("income") == "low") | (pl.col("draw") <= 20))
    even, uneven = (
        level(evidence_of(f)).row(framing="all", group="all") for f in (frame, lopsided)
    )
    assert uneven["residual"] == pytest.approx(even["residual"], abs=0.15)


def test_patients_with_repeated_draws_are_the_units_of_error():
    patients = (
        like_people(design(10, framings=ONE)).drop("persona", "draw").with_row_index("patient_id")
    )
    once, repeated = (
        level(evidence_of(frame)).row(framing="all", group="all")
        for frame in (patients, pl.concat([patients] * 8))
    )
    assert (repeated["residual"], repeated["se"]) == pytest.approx((once["residual"], once["se"]))


def test_a_patient_seen_under_two_framings_counts_once():
    patients = (
        like_people(design(10, framings=ONE)).drop("persona", "draw").with_row_index("patient_id")
    )
    twice = pl.concat([patients, patients.with_columns(framing=pl.lit("narrative"))])
    once, both = (level(evidence_of(f)).row(framing="all", group="all") for f in (patients, twice))
    assert both["se"] == pytest.approx(once["se"])


def test_enough_real_people_pass():
    found = overall(like_people(design(1500, framings=ONE)))
    assert found.pop("mix") == "not_applicable"
    assert set(found.values()) == {"pass"}, found


@pytest.mark.parametrize("answer", [[0] * 8, [1, 1, 1, 0, 0, 0, 0, 0], [3] * 8])
def test_a_model_that_never_varies_passes_nothing(answer):
    frame = design()
    assert (
        "pass"
        not in overall(with_items(frame, [answer] * frame.height), "file.first_code=0").values()
    )


def test_a_constant_item_fails_the_structure():
    assert overall(like_people(design()).with_columns(phq8_5=0))["structure"] == "fail"


def test_one_draw_a_persona_settles_neither_precision_nor_item_checks():
    found = overall(like_people(design(1, framings=ONE)))
    assert [found[check] for check in ("precision", "coherence", "structure")] == ["unresolved"] * 3
    assert "fail" not in found.values()


def test_missing_cells_cannot_pass_for_the_whole_population():
    holed = like_people(design(60)).filter(
        (pl.col("race") != "white") | (pl.col("income") == "low")
    )
    row = verdicts(evidence_of(holed, *QUICK)).row(framing="all", check="level")
    assert row["verdict"] == "unresolved"
    assert "Missing cells" in row["reason"]


def test_a_model_with_no_valid_answer_is_reported_and_not_dropped():
    frame = like_people(design(5, ("a", "mute")))
    frame = frame.with_columns(pl.when(model="a").then(pl.col(item)) for item in ITEMS)
    rows = verdicts(evidence_of(frame, *QUICK)).rows(model="mute")
    assert {row["verdict"] for row in rows} == {"unresolved"}
    assert len(rows) == 3 * 8


def test_totals_alone_allow_the_checks_that_need_no_items():
    frame = like_people(design()).with_columns(phq8_total=pl.sum_horizontal(ITEMS)).drop(ITEMS)
    found = overall(frame)
    assert (found["level"], found["coherence"], found["structure"]) == (
        "pass",
        "not_applicable",
        "not_applicable",
    )
