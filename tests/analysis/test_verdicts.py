"""A pass is true of the rows that the user holds, and an open verdict says what it needs."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from invented import GRID, ITEMS, QUICK, design, evidence_of, like_people, nhanes, settings_for
from polars.testing import assert_frame_equal

import cohort_audit
from cohort_audit.analysis.checks import BY_NAME
from cohort_audit.analysis.checks.judgement import judge
from cohort_audit.analysis.checks.planning import draws_needed, what_could_settle
from cohort_audit.analysis.checks.tables import level, structure
from cohort_audit.analysis.checks.uses import uses
from cohort_audit.analysis.checks.verdicts import verdicts
from cohort_audit.analysis.cohort.cohort import cohorts
from cohort_audit.controls.study import control_tables

TOTAL = pl.sum_horizontal(ITEMS)


def sample(count, seed=0):
    """One row for each patient, with the survey's make-up and each cell's totals."""
    survey = nhanes().cells_of(list(GRID))
    weight = survey.weight.sum(axis=0) * [cell[0] != "other" for cell in survey.cells]
    cells = np.random.default_rng(seed).choice(survey.cells, count, p=weight / weight.sum())
    return like_people(pl.DataFrame(cells, list(GRID), orient="row"), seed + 1000)


def judged(frame, *overrides):
    rows = verdicts(replace(evidence_of(frame, *QUICK, *overrides), later=None)).rows(framing="all")
    return {row["check"]: row for row in rows}


def outcomes(frame, *overrides):
    return {check: row["verdict"] for check, row in judged(frame, *overrides).items()}


def fitness(frame):
    return {row["use"]: row for row in uses(evidence_of(frame, *QUICK)).rows()}


@pytest.fixture(scope="module")
def real():
    return sample(20_000)


def test_real_people_pass_and_different_patients_are_not_redraws(real):
    found = outcomes(real)
    assert found.pop("precision") == "not_applicable"
    assert found.pop("gaps") != "fail"
    assert set(found.values()) == {"pass"}
    assert fitness(real)["screening_model"]["fit"] == "yes"


def test_a_skewed_sample_is_right_like_for_like_and_fails_as_it_stands(real):
    poor = real.filter(income="low", gender="women", relationship="single").select(list(GRID))
    frame = pl.concat(
        [real.head(2000), like_people(poor.sample(4000, with_replacement=True, seed=0))]
    )
    found, rows = outcomes(frame), level(evidence_of(frame))
    assert [found[check] for check in ("mix", "level", "screening")] == ["fail"] * 3
    assert [rows.row(group=group)["status"] for group in ("all", "all_as_is")] == [
        "inside",
        "outside",
    ]


def test_right_margins_with_wrong_associations_fail_the_mix(real):
    frame = like_people(real.select(list(GRID)).with_columns(pl.col("gender", "income").sort()))
    row = judged(frame)["mix"]
    assert (row["verdict"], row["subject"]) == ("fail", "gender_by_income")


def test_weights_are_used_by_every_check_and_other_tables_say_that_they_are_not(real):
    """Three in four of the well are dropped, and the weights put them back."""
    well = TOTAL <= 2
    frame = real.filter(~well | (pl.int_range(pl.len()) % 4 == 0))
    assert [outcomes(frame)[check] for check in ("level", "screening", "spread")] == ["fail"] * 3
    weighted = frame.with_columns(cohort_weight=1 + 3 * well)
    audit, weight = cohort_audit.audit(weighted, *QUICK), weighted["cohort_weight"]
    assert set(audit.verdicts.filter(~pl.col("check").is_in(["gaps", "precision"]))["verdict"]) == {
        "pass"
    }
    assert audit.verdicts["effective_rows"][0] == round(weight.sum() ** 2 / (weight**2).sum())
    mean = np.average(weighted.select(TOTAL).to_series(), weights=weight)
    assert audit.tables["shape"]["mean"][0] == pytest.approx(mean)
    assert audit.findings["gateway"].title.endswith("(unweighted)")


def test_one_heavy_weight_leaves_nothing_to_pass(real):
    heavy = real.with_columns(cohort_weight=1 + 1e5 * (pl.int_range(pl.len()) == 7))
    assert "pass" not in outcomes(heavy).values()


@pytest.mark.parametrize("columns", [[*GRID, *ITEMS], ITEMS, [*GRID, "phq8_total"]], ids=len)
def test_copies_are_judged_as_the_rows_that_they_copy(columns):
    few, many = (sample(n, 2).with_columns(phq8_total=TOTAL).select(columns) for n in (300, 6000))
    row = judged(pl.concat([few] * 20).with_row_index("patient_id"))["screening"]
    assert row["effective_rows"] == 300
    assert (row["verdict"], "copies" in row["reason"]) == ("unresolved", True)
    assert judged(many)["screening"]["effective_rows"] == 6000


def test_rows_drawn_again_and_again_from_a_few_are_judged_as_about_that_few():
    row = judged(sample(300, 2).sample(6000, with_replacement=True, seed=0))["level"]
    assert row["effective_rows"] == pytest.approx(300, rel=0.15)


def test_copied_draws_of_a_design_cannot_pass():
    frame = like_people(design(5, framings=["x"])).drop("draw")
    row = judged(pl.concat([frame] * 30))["screening"]
    assert (row["verdict"], row["effective_rows"]) == ("unresolved", frame.height)
    frame = like_people(design(30, framings=["x"])).drop("draw")
    row = judged(pl.concat([frame] * 20).slice(1))["level"]
    assert (row["verdict"], "may be copies" in row["reason"]) == ("unresolved", True)


def test_a_model_with_few_answers_is_not_taken_for_a_copier(real):
    tidy = real.select(
        *GRID, *(((TOTAL + 7 - at) // 8).alias(item) for at, item in enumerate(ITEMS))
    )
    assert judged(tidy)["level"]["effective_rows"] == real.height


def test_a_pass_must_survive_the_refused_being_the_ill(real):
    evidence = evidence_of(real, *QUICK)

    def after_refusing(every):
        draws = evidence.corpus.draws.with_columns(
            failed_attempts=(pl.int_range(pl.len()) % every == 0) * 1
        )
        retried = replace(
            evidence, corpus=replace(evidence.corpus, draws=draws), later=None, memo={}
        )
        return verdicts(retried).row(check="level")

    assert after_refusing(200)["verdict"] == "pass"
    row = after_refusing(20)
    assert (row["verdict"], row["refused"]) == ("unresolved", 5)
    assert "5.0% of first replies" in row["reason"]
    assert "Too many first replies" in after_refusing(3)["reason"]


def test_scores_that_do_not_spread_serve_no_use():
    frame = design(30)
    ones = np.random.default_rng(0).integers(2, 5, frame.height)
    frame = frame.with_columns(pl.Series(item, (ones > at) * 1) for at, item in enumerate(ITEMS))
    assert outcomes(frame, "file.first_code=0")["spread"] == "fail"
    assert "yes" not in {row["fit"] for row in fitness(frame).values()}


def test_one_answer_most_of_the_time_is_not_precision():
    frame = like_people(design(2))
    usual = pl.Series(np.random.default_rng(1).random(frame.height) < 0.95)
    frame = frame.with_columns(
        pl.when(usual).then(at < 3).otherwise(item).alias(item) for at, item in enumerate(ITEMS)
    )
    row = judged(frame)["precision"]
    assert (row["verdict"], "repeats itself" in row["reason"]) == ("unresolved", True)


def test_a_design_has_no_mix_and_its_uses_need_reweighting():
    frame = like_people(design(600, framings=["x"]))
    for cohort in (frame, frame.drop("persona", "draw")):
        found = fitness(cohort)
        assert outcomes(cohort)["mix"] == "not_applicable"
        assert found["means"]["fit"] == "yes"
        assert found["means"]["purpose"] == "estimating mean scores after reweighting"
    # The survey cannot measure the last gap, so the use does not name it.
    assert "“Low income vs High income”" in found["groups"]["purpose"]
    assert "Hispanic" not in found["groups"]["purpose"]


def test_a_group_that_is_off_fails_a_cohort_that_is_right_as_a_whole(real):
    asian, items = (real["race"] == "asian").to_numpy(), real.select(ITEMS).to_numpy().copy()
    items[asian] = np.random.default_rng(0).permuted(items[asian], axis=0)
    frame = real.with_columns(pl.DataFrame(items, ITEMS, orient="row"))
    row = judged(frame)["structure"]
    assert (row["verdict"], row["subject"]) == ("fail", "correlations_asian")
    assert structure(evidence_of(frame, *QUICK)).row(criterion="correlations")["status"] == "inside"


def test_one_models_verdicts_do_not_depend_on_anothers_rows():
    own = like_people(design(20))
    other = like_people(design(7, ["b"]), 1).with_columns(
        age=pl.lit("65+"), race=pl.col("race").replace("asian", "multiracial")
    )
    extra = other.head(7).with_columns(persona=pl.lit("one more"))
    alone, together = (
        verdicts(evidence_of(frame, *QUICK)).frame.filter(model="a").drop("draws_filter")
        for frame in (own, pl.concat([own, other, extra], how="diagonal"))
    )
    assert_frame_equal(alone, together, check_exact=True)


def test_an_open_verdict_says_how_many_rows_would_settle_it_or_that_none_would():
    row = judged(sample(400, 5))["screening"]
    assert 2000 < row["rows_needed"] < 4000
    assert f"about {row['rows_needed']:,} rows would settle" in row["reason"]
    assert (
        "draws of each persona and framing" in judged(like_people(design(5)))["screening"]["reason"]
    )
    strict = judged(sample(400, 5), "method.tolerance.screening=1.05")["screening"]
    assert (strict["rows_needed"], "however many rows" in strict["reason"]) == (None, True)


def test_the_old_tolerance_of_level_can_be_set(real):
    higher = real.with_columns(phq8_total=(TOTAL + 1).clip(0, 24)).drop(ITEMS)
    assert outcomes(higher)["level"] == "fail"
    assert outcomes(higher, "method.tolerance.level=0.5")["level"] == "pass"


def test_a_plan_says_which_checks_its_draws_could_settle():
    settings = settings_for(*QUICK)
    needed = draws_needed(settings)
    assert needed["level"] < 40 < needed["screening"] < needed["gaps"]
    frame = like_people(design(round(2 * needed["screening"]), framings=["x"]))
    assert outcomes(frame)["screening"] == "pass"
    assert f"{np.ceil(needed['gaps']):,.0f} for gaps" in what_could_settle(settings)


def test_each_planted_fault_is_caught_and_real_people_are_not(mirror):
    """One replicate of each fault of the controls study, at its largest size."""
    settings = settings_for("study=controls", "controls.replicates=1", *QUICK)
    cases = settings.controls.cases
    faults = {
        name: replace(case, rows=case.rows[-1:], draws=() if case.rows else case.draws)
        for name, case in cases["faults"].items()
    }
    chosen = {"faults": faults, "real": {"adults": replace(cases["real"]["adults"], rows=(5000,))}}
    controls = replace(
        settings.controls, cases=chosen, cycles=("L",), advice={"screening": ("all",)}
    )
    tables = control_tables(replace(settings, controls=controls))
    rates, later = (
        tables["controls"],
        tables["cycles"].filter(check="level", comparison="all_as_is"),
    )
    assert rates.filter(table="real")["fail"].max() == 0
    assert rates.filter(table="faults")["pass"].max() == 0
    unfailed = set(rates.filter(table="faults", fail=0)["case"])
    assert unfailed <= {"hidden_gap", "one_answer", "copies", "refusing"}
    assert 2000 < tables["advice"]["rows"].item() < 4000
    assert later["estimate"].item() == pytest.approx(1, abs=0.1)


ROW = pl.int_range(pl.len())


def test_patients_who_are_listed_more_often_weigh_more(real):
    ids = real.head(4000).with_row_index("patient_id")
    assert outcomes(pl.concat([ids] + [ids.filter(TOTAL >= 10)] * 9))["screening"] == "fail"


def test_a_row_counter_or_another_models_draws_do_not_make_a_sample_a_design(real):
    poor = real.head(3000).filter((pl.col("income") == "low") | (ROW % 5 == 0))
    grid = like_people(design(3, ["b"])).drop("persona", "framing")
    beside = pl.concat([poor.with_columns(model=pl.lit("a")), grid], how="diagonal")
    for frame in (
        poor.with_columns(draw=ROW + 1),
        beside,
        poor.with_columns(draw=ROW.over(list(GRID))),
    ):
        assert verdicts(evidence_of(frame, *QUICK)).row(check="mix")["verdict"] == "fail"


def test_a_design_stays_one_when_a_row_is_lost_or_a_persona_is_added():
    grid = like_people(design(40, framings=["x"]))
    added = pl.concat([grid, grid.head(1).with_columns(persona=pl.lit("one more"))])
    assert outcomes(grid.drop("persona", "draw").slice(1))["mix"] == "not_applicable"
    row = judged(added)["mix"]
    assert (row["verdict"], row["effective_rows"]) == ("not_applicable", added.height)
    short = grid.filter((pl.col("persona") != grid["persona"][0]) | (pl.col("draw") <= 2))
    assert "far too few" in judged(short)["precision"]["reason"]


def test_one_blank_does_not_change_the_population(real):
    women = (
        real.head(6000).filter(gender="women").with_columns(gender=pl.when(ROW > 0).then("gender"))
    )
    row = judged(women)["level"]
    assert (row["verdict"], row["population"]) == (
        "pass",
        "US adults (NHANES 2005-2018; gender: Women)",
    )


def test_a_fail_under_one_framing_bars_a_use(real):
    dull = real.head(300).filter(TOTAL.is_between(2, 4)).with_columns(framing=pl.lit("b"))
    found = fitness(pl.concat([real.with_columns(framing=pl.lit("a")), dull]))["cases"]
    assert (found["fit"], found["reason"]) == ("no", "It fails spread under the b framing.")


def test_a_column_that_numbers_the_copies_does_not_hide_them(real):
    batches = pl.concat(real.head(300).with_columns(shard=pl.lit(k)) for k in range(20))
    row = judged(batches)["screening"]
    assert (row["effective_rows"], row["rows_needed"] < 4000) == (300, True)


def test_many_zeros_are_not_copies(real):
    row = judged(real.head(5000).select(pl.col(ITEMS) * (ROW % 3 > 0)))["level"]
    assert (row["verdict"], row["effective_rows"]) == ("fail", 5000)


def test_single_and_married_patients_are_judged(real):
    swapped = pl.col("relationship").replace({"single": "married", "married": "single"})
    assert outcomes(real.select(swapped, *ITEMS))["gaps"] == "fail"


def test_a_cohort_of_a_race_that_the_survey_lacks_is_not_judged_on_totals(real):
    found = outcomes(real.head(200).with_columns(race=pl.lit("multiracial")))
    assert {found[check] for check in ("mix", "level", "gaps")} == {"not_applicable"}


def test_a_fail_needs_the_corrected_interval_outside():
    """Against an exact tolerance, the 90% interval misses about one comparison in ten."""
    evidence = evidence_of(
        sample(3000), "method.tolerance.level=1e-9", "method.tolerance.level_in_group=1e-9"
    )
    cohort = cohorts(evidence)["unnamed", "all"]
    findings = judge(cohort, BY_NAME["level"]).findings
    assert any(not f.estimate.low <= 0 <= f.estimate.high for f in findings)
    assert "outside" not in {f.status for f in findings}
