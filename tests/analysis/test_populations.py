"""Whom a cohort is judged against, on any axes, and what a private survey may show."""

import gzip
import json
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from invented import ITEMS, QUICK, evidence_of, nhanes, patients

import cohort_audit
from cohort_audit.analysis.checks import BY_NAME
from cohort_audit.analysis.checks.judgement import judge
from cohort_audit.analysis.cohort.cohort import cohorts
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.survey.lookup import write_reference
from cohort_audit.survey.reduce import fingerprint

SIX = ["race", "gender", "income", "relationship", "age", "education"]
TOTAL = pl.sum_horizontal(ITEMS)


def overall(audit):
    return {row["check"]: row for row in audit.verdicts.filter(framing="all").to_dicts()}


def like_the_survey(count, seed=0, lowest=0, reference=None):
    """Answers alone, drawn from the shipped aggregates."""
    patterns = (reference or nhanes()).patterns
    weight = patterns.weight * (patterns.answers.sum(axis=1) >= lowest)
    answers = np.random.default_rng(seed).choice(patterns.answers, count, p=weight / weight.sum())
    return pl.DataFrame(answers, ITEMS, orient="row")


def estimates(frame, axes, *checks):
    frame = frame.select(*axes, "sample_weight", phq8_total=TOTAL)
    cohort = next(iter(cohorts(evidence_of(frame)).values()))
    return [[f.estimate.value for f in judge(cohort, BY_NAME[name]).findings] for name in checks]


@pytest.mark.parametrize("size", range(7))
def test_the_survey_against_itself_gives_0_and_1_on_every_subset_of_axes(whole_survey, size):
    for axes in combinations(SIX, size):
        frame = whole_survey.drop_nulls(axes) if axes else whole_survey
        if "race" in axes:  # Asian adults are recorded in four cycles of seven.
            weight = pl.col("sample_weight") * pl.when(race="asian").then(7 / 4).otherwise(1)
            frame = frame.filter(pl.col("race") != "other").with_columns(weight)
        mix, level, screening, gaps = estimates(frame, axes, "mix", "level", "screening", "gaps")
        assert mix + level == pytest.approx([0] * len(mix + level), abs=1e-7), axes
        assert screening + gaps == pytest.approx([1] * len(screening + gaps), abs=1e-7), axes
        assert bool(gaps) == bool(axes)


def test_the_survey_against_itself_is_exact_with_its_blanks_too(adults):
    level, gaps = estimates(adults, SIX, "level", "gaps")
    assert np.abs([*level, *np.subtract(gaps, 1)]).max() < 1e-7


def test_the_surveys_own_young_adults_have_its_make_up(whole_survey):
    (differences,) = estimates(whole_survey.filter(age="age_18_29"), SIX[1:], "mix")
    assert np.abs(differences).max() < 1e-7


def test_screen_positive_adults_pass_against_their_own_kind_and_are_told_how():
    frame = like_the_survey(6000, lowest=10)
    as_adults = cohort_audit.audit(frame, *QUICK)
    assert overall(as_adults)["level"]["verdict"] == "fail"
    assert "population=screen-positive" in " ".join(as_adults.caveats)

    audit = cohort_audit.audit(frame, "population=screen-positive", *QUICK)
    found = overall(audit)
    assert {found[c]["verdict"] for c in ("level", "spread", "coherence", "structure")} == {"pass"}
    assert found["screening"]["verdict"] == "not_applicable"
    name = "US adults who screen positive (NHANES 2005-2018)"
    assert all(name in row["reason"] and row["population"] == name for row in found.values())
    assert not audit.caveats
    assert audit.tables["uses"].filter(use="screening_model")["fit"].item() == "not judged"


def test_a_population_of_ones_own_is_named_and_selected(adults, tmp_path):
    population = {"axes": {"gender": ["women"]}, "max_total": 14, "where": "RIDAGEYR >= 65"}
    own = adults.filter(TOTAL <= 14, gender="women", age="age_65_up").select(
        *ITEMS, "sample_weight", "psu"
    )
    audit = cohort_audit.audit(
        patients(own, 3000), config={"population": population, "data": str(tmp_path)}
    )
    level = overall(audit)["level"]
    assert level["verdict"] == "pass"
    assert (
        "US adults with gender women and totals from 0 to 14 and RIDAGEYR >= 65" in level["reason"]
    )


def test_a_restricted_survey_is_never_called_all_adults():
    settings = compose(["reference.eligible='RIDAGEYR >= 65'", "population=screen-positive"])
    name = settings.population.name(settings.reference, settings.instrument)
    assert name == "respondents who screen positive where RIDAGEYR >= 65"


@pytest.mark.parametrize(
    ("population", "message"),
    [
        ({"axes": {"sex": ["women"]}}, "which NHANES lacks"),
        ({"axes": {"gender": ["f"]}}, "men, women"),
    ],
)
def test_a_population_that_the_survey_cannot_select_is_refused(population, message):
    with pytest.raises(InputError, match=message):
        cohort_audit.audit(like_the_survey(50), config={"population": population})


def test_a_cohort_of_whole_levels_is_judged_against_those_people(adults):
    women = adults.filter(gender="women", age="age_65_up").select(
        "gender", "age", *ITEMS, "sample_weight", "psu"
    )
    found = overall(cohort_audit.audit(patients(women, 3000), *QUICK))
    level, structure = found["level"], found["structure"]
    assert (level["verdict"], structure["verdict"]) == ("pass", "unresolved")
    assert "matched on age alone" in structure["reason"]
    assert level["population"] == "US adults (NHANES 2005-2018; gender: Women; age: 65 or older)"


def test_adults_of_a_later_cycle_are_told_that_they_would_pass_against_it():
    later = evidence_of(like_the_survey(50)).later.reference
    audit = cohort_audit.audit(like_the_survey(8000, reference=later), *QUICK)
    level = overall(audit)["level"]
    assert (level["verdict"], level["later_verdict"]) == ("fail", "pass")
    assert "Against NHANES 2021-2023 it would pass." in level["reason"]
    assert "Against NHANES 2021-2023, level" in repr(audit)


def test_a_fingerprint_covers_only_what_changes_the_values():
    def of(*overrides):
        settings = compose(overrides)
        return fingerprint(settings.reference, settings.instrument, settings.population)

    assert of() == of(
        "reference.label=Other", "reference.catalogue.L.years=3", "reference.catalogue.D.url=x"
    )
    assert len({of(), of("reference.catalogue.D.years=3"), of("population.max_total=20")}) == 3


@pytest.fixture
def clinic(tmp_path):
    """A private survey in which one respondent alone is Asian, and alone scores 23."""
    frame = like_the_survey(400).filter(TOTAL < 20)
    frame = frame.with_columns(race=np.resize(["white", "black", "hispanic"], frame.height))
    rare = pl.DataFrame([[3] * 7 + [2, "asian"]], frame.schema, orient="row")
    pl.concat([frame, rare]).write_csv(tmp_path / "clinic.csv")
    groups = {"race": {key: f"race = '{key}'" for key in ("white", "black", "hispanic", "asian")}}
    return {"reference": {"file": str(tmp_path / "clinic.csv"), "items": ITEMS, "groups": groups}}


def test_no_figure_of_a_private_survey_shows_one_respondent(clinic):
    races = np.resize(["white", "black", "asian", "white", "hispanic"], 600)
    cohort = like_the_survey(600, 1).with_columns(race=races)
    audit = cohort_audit.audit(cohort, *QUICK, config=clinic)
    of_the_survey = audit.numbers.filter(pl.col("id").str.contains("survey|anchor"))
    assert not of_the_survey["value"].is_close(23).any()
    # With every other level shown, everyone less those would be the one respondent.
    assert audit.tables["anchor"].height == 1 + 2
    shares = dict(audit.tables["distribution"].filter(model="all").select("total", "survey").rows())
    assert shares["23"] == shares["22"] == shares["24"] > 0
    assert audit.tables["gateway_by_total"].filter(total="23")["rate"].item() is None

    clinic["reference"]["public"] = True
    anchors = cohort_audit.audit(cohort, config=clinic).tables["anchor"]
    assert anchors.filter(group="asian")["mean"].item() == 23


def test_a_private_surveys_written_reference_holds_its_anchors_alone(clinic, tmp_path):
    written = write_reference(compose(config=clinic), tmp_path)
    document = json.loads(gzip.decompress(written.read_bytes()))
    assert set(document) == {"format", "private", "fingerprint", "sources", "anchors", "everyone"}
    assert min(anchor["total"]["n"] for anchor in document["anchors"]["race"].values()) >= 11


def test_a_private_survey_of_ten_shows_nothing(clinic, tmp_path):
    pl.read_csv(tmp_path / "clinic.csv").tail(10).write_csv(tmp_path / "clinic.csv")
    audit = cohort_audit.audit(like_the_survey(50), config=clinic)
    assert "under 11" in overall(audit)["level"]["reason"]
    assert not audit.numbers.filter(pl.col("id").str.contains("survey|anchor"))["value"].count()
