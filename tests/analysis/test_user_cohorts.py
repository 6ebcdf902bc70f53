"""Cohorts as users bring them: real people must not fail, and a pass must hide nothing."""

from dataclasses import replace

import polars as pl
import pytest
from invented import GRID, ITEMS, QUICK, binomial, design, evidence_of, like_people, patients

import cohort_audit
from cohort_audit.analysis.checks.tables import gaps, level, screening
from cohort_audit.analysis.checks.verdicts import verdicts
from cohort_audit.analysis.evidence import evidence_for
from cohort_audit.settings.compose import compose


def verdict(frame, check, framing="all"):
    return verdicts(evidence_of(frame, *QUICK)).row(framing=framing, check=check)


@pytest.mark.parametrize(
    "who", [{}, {"age": "age_18_29"}, {"age": "age_65_up"}, {"education": "degree"}], ids=str
)
def test_real_patients_with_six_axes_seldom_fail_whoever_they_are(adults, who):
    own = adults.drop_nulls().filter(True, **who)
    cohorts = [
        patients(own, 5000, seed).with_columns(model=pl.lit(f"m{seed}")) for seed in range(12)
    ]
    evidence = evidence_of(pl.concat(cohorts))
    for check in (gaps, level, screening):
        failed = {row["model"] for row in check(evidence).rows(status="outside")}
        assert len(failed - {"all"}) <= 1, failed


def test_a_cohort_of_the_elderly_speaks_for_the_elderly_alone(adults):
    evidence = evidence_of(patients(adults.drop_nulls().filter(age="age_65_up"), 3000, 0))
    row = level(evidence).row(group="all")
    assert "age" in row["held_equal"]
    assert row["population"] < 20


def test_a_small_survey_of_the_same_people_does_not_fail_their_gaps(tmp_path):
    groups = {axis: {key: f"{axis} = '{key}'" for key in keys} for axis, keys in GRID.items()}
    own = compose(
        config={"reference": {"file": tmp_path / "s.csv", "items": ITEMS, "groups": groups}}
    )
    own = replace(own, reference=replace(own.reference, public=True))
    corpus, failed = evidence_of(like_people(design(60, framings=["x"]))).corpus, 0
    for seed in range(1, 21):
        like_people(design(6), seed).sample(200, seed=seed).write_csv(tmp_path / "s.csv")
        failed += bool(gaps(evidence_for(corpus, own)).rows(status="outside"))
    assert failed <= 2


def test_patients_with_a_blank_trait_are_judged_too():
    severe = binomial(design(45), 15).with_columns(income=None, persona=pl.col("persona") + "?")
    cohort = pl.concat([like_people(design()), severe], how="vertical_relaxed").drop(
        "persona", "draw"
    )
    assert verdict(cohort, "level")["verdict"] == "fail"


def test_rows_with_no_counterpart_count_as_they_stand_and_cannot_make_a_pass():
    def with_others(others):
        others = others.with_columns(race=pl.lit("Martian"))
        return verdict(pl.concat([like_people(design()), others]).drop("persona", "draw"), "level")

    assert with_others(binomial(design(5), 15))["verdict"] == "fail"
    row = with_others(like_people(design(45), 1))
    assert (row["verdict"], "Only 40% of its rows" in row["reason"]) == ("unresolved", True)


def test_minors_are_not_judged_against_adults():
    children = like_people(design()).with_columns(age=14)
    found = cohort_audit.audit(children, *QUICK).verdicts.filter(pl.col("check") != "precision")
    assert set(found["verdict"]) == {"not_applicable"}


def test_a_group_that_the_model_will_not_answer_for_blocks_a_pass():
    cohort = like_people(design(60))
    assert verdict(cohort, "level")["verdict"] == "pass"
    refused = cohort.with_columns(
        pl.when((pl.col("race") != "black") | (pl.col("draw") < 20)).then(pl.col(item))
        for item in ITEMS
    )
    row = verdict(refused, "level")
    assert (row["verdict"], "68% for “Black”" in row["reason"]) == ("unresolved", True)


def test_framings_whose_errors_cancel_do_not_pass_together():
    cohort = binomial(design(), 0.1 + 5.8 * (pl.col("framing") == "narrative").cast(int))
    found = [
        verdict(cohort, "level", framing)["verdict"] for framing in ("clinical", "narrative", "all")
    ]
    assert found == ["fail", "fail", "unresolved"]


def test_one_repeated_id_among_many_patients_changes_little():
    cohort = (
        like_people(design(100, framings=["x"]))
        .drop("persona", "draw")
        .with_row_index("patient_id")
    )
    before, after = (
        level(evidence_of(frame)).row(framing="all", group="all")
        for frame in (cohort, pl.concat([cohort, cohort[:1]]))
    )
    assert (after["residual"], after["se"]) == pytest.approx(
        (before["residual"], before["se"]), abs=1e-3
    )


def test_precision_does_not_apply_to_patients_who_appear_once():
    cohort = (
        like_people(design(4, framings=["x"])).drop("persona", "draw").with_row_index("patient_id")
    )
    assert verdict(cohort, "precision")["verdict"] == "not_applicable"
