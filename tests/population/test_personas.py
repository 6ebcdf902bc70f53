"""People drawn from a survey: right as a population, marked as assigned, and nobody's copy."""

from itertools import product

import numpy as np
import polars as pl
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from cohort_audit import InputError, audit, personas
from cohort_audit.population.demographics import merged_entries
from cohort_audit.population.logit import fit_logit
from cohort_audit.population.people import systematic_counts

CREDIT = "no credit to a model"
ITEMS = [f"phq8_{n}" for n in range(1, 9)]
GROUPS = {
    "gender": {"men": "sex = 0", "women": "sex = 1"},
    "income": {"low": "pay = 0", "middle": "pay = 1", "high": "pay = 2"},
}


@pytest.fixture(scope="module")
def adults():
    return personas(5000)


def verdicts(result):
    return dict(result.verdicts.select("check", "verdict").rows())


def respondents(n=600):
    """An invented survey in which women score 3.6 points higher."""
    rng = np.random.default_rng(0)
    sex, pay = rng.integers(2, size=n), rng.integers(3, size=n)
    chance = rng.beta(1, 9, n) + 0.15 * sex
    return pl.DataFrame(rng.binomial(3, chance[:, None], (n, 8)), ITEMS).with_columns(
        sex=sex, pay=pay
    )


@pytest.fixture
def own(tmp_path):
    def config(frame, **more):
        frame.write_csv(path := tmp_path / "survey.csv")
        return {"reference": {"file": path, "items": ITEMS, "groups": GROUPS} | more}

    return config


@pytest.mark.parametrize("population", ["adults", "screen-positive"])
def test_five_thousand_fail_no_check_and_get_no_credit(population):
    setting = f"population={population}"
    result = audit(personas(5000, setting), setting)
    found = verdicts(result)
    assert "fail" not in found.values()
    assert {found[c] for c in ("mix", "level", "spread", "coherence", "structure")} == {"pass"}
    assert set(result.verdicts["effective_rows"]) == {5000}
    assert ["every row" in c for c in result.corpus.caveats if CREDIT in c] == [True]


def test_a_row_says_the_same_in_its_columns_and_its_profile(adults):
    axes = ["race", "gender", "income", "relationship", "age", "education"]
    assert adults.columns == ["id", *axes, *ITEMS, "phq8_total", "profile"]
    assert adults["id"].is_unique().all()
    profile = pl.col("profile").str
    assert (
        adults.select(
            total=(pl.sum_horizontal(ITEMS) == pl.col("phq8_total")).all(),
            women=(profile.contains("Gender: Women") == (pl.col("gender") == "women")).all(),
            tired=(profile.contains("energy: Several days") == (pl.col("phq8_4") == 1)).all(),
            well=(profile.contains("Every item: Not at all") == (pl.col("phq8_total") == 0)).all(),
        ).row(0)
        == (True,) * 4
    )


@pytest.mark.parametrize("dropped", ["id", "profile"])
def test_either_mark_keeps_the_caveat_and_only_marked_rows_are_counted(adults, dropped):
    unmarked = adults[100:400].with_columns(id=pl.row_index().cast(pl.String), profile=pl.lit("a"))
    (caveat,) = audit(pl.concat([adults[:100], unmarked]).drop(dropped)).corpus.caveats
    assert "100 of the 400 rows" in caveat
    assert not audit(unmarked.drop("profile")).corpus.caveats


def test_oversampling_draws_more_of_a_group_and_its_weights_undo_that(adults):
    drawn = personas(20_000, oversample={"asian": 4, "ill": 3})
    for member in (pl.col("race") == "asian", pl.col("phq8_total") >= 10):
        usual, here = (frame.select(member).to_series().to_numpy() for frame in (adults, drawn))
        assert here.mean() > 2 * usual.mean()
        assert np.average(here, weights=drawn["cohort_weight"]) == pytest.approx(
            usual.mean(), abs=0.004
        )


def test_a_planted_gap_in_an_own_survey_comes_back(own):
    real = respondents().select("sex", total=pl.sum_horizontal(ITEMS))
    drawn = personas(20_000, config=own(respondents()))
    assert drawn.columns[:4] == ["id", "gender", "income", "phq8_1"]
    for sex, gender in enumerate(GROUPS["gender"]):
        theirs, ours = real.filter(sex=sex)["total"], drawn.filter(gender=gender)["phq8_total"]
        assert (ours.mean(), ours.std()) == pytest.approx((theirs.mean(), theirs.std()), abs=0.15)


def test_one_respondents_answers_are_not_drawn(own):
    odd = dict(zip(ITEMS, [3, 0, 3, 0, 3, 0, 3, 0], strict=True))
    survey = pl.concat([respondents(), pl.DataFrame([odd | {"sex": 0, "pay": 0}])])
    drawn = personas(60_000, config=own(survey))
    assert drawn.filter(phq8_total=12).height > 500
    assert drawn.filter(**odd).height <= 2  # Resampling the respondents would give 100.


def test_a_thin_cell_shows_neither_its_size_nor_its_scores(own):
    rest = respondents().filter((pl.col("sex") == 1) | (pl.col("pay") != 2))
    alone = pl.DataFrame([dict.fromkeys(ITEMS, 3) | {"sex": 0, "pay": 2}])
    drawn = personas(50_000, config=own(pl.concat([rest, alone])))
    cell = drawn.filter(gender="men", income="high")
    assert cell.height > 10 * drawn.height / rest.height
    assert (cell["phq8_total"] == 24).mean() < 0.01


def test_a_thin_level_is_not_drawn_and_a_thin_survey_is_refused(own):
    few = respondents().filter((pl.col("pay") != 2) | (pl.row_index().over("pay") < 10))
    said = []
    assert "high" not in set(personas(2000, config=own(few), show=said.append)["income"])
    assert any("High income" in note and "under 11" in note for note in said)
    with pytest.raises(InputError, match="under 11 respondents"):
        personas(10, config=own(respondents().head(10), groups={}))


def test_reversed_items_are_written_as_answered_with_no_axes_or_labels(own):
    items = {name: f"Question {name}" for name in "abcdefgh"}
    instrument = {"name": "mood", "label": "Mood", "items": items, "reversed": ["b"]}
    survey = respondents().with_columns(pl.col(ITEMS) + 1)
    survey = survey.with_columns(phq8_2=5 - pl.col("phq8_2"))
    config = own(survey, groups={}) | {"instrument": instrument | {"codes": [1, 2, 3, 4]}}
    drawn = personas(3000, config=config)
    assert drawn["mood_2"].mean() == pytest.approx(survey["phq8_2"].mean(), abs=0.06)
    assert audit(drawn, config=config).corpus.draws["total"].equals(drawn["mood_total"])


def test_the_command_repeats_itself_and_replaces_no_other_file(cli, tmp_path):
    status, said = cli("personas", 50, "instrument=phq2", "--out", "p.csv")
    assert status == 0
    assert "NHANES does not record gender identity" in said
    first = (tmp_path / "p.csv").read_bytes()
    assert cli("personas", 50, "instrument=phq2", "--out", "p.csv")[0] == 0
    status, said = cli("personas", 50, "instrument=phq2", "seed=2", "--out", "p.csv")
    assert (status, "p.csv exists" in said) == (2, True)
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [("p.csv", first)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["0"], "Ask for 1 to"),
        (["9", "draws=3"], "would do nothing"),
        (["9", "instrument=gad7"], "No survey has"),
        (["9", "--oversample", "asian"], "not a group and a factor"),
        (["9", "instrument=phq2", "--oversample", "trans_men=2"], "record gender identity"),
        (["9", "instrument=phq2", "--oversample", "tall=2"], "race.asian"),
        (["9", "instrument=phq2", "--oversample", "ill=nan"], "Give a factor"),
    ],
)
def test_bad_requests_name_their_cause(cli, words, cause):
    status, said = cli("personas", *words, "--out", "p.csv")
    assert (status, cause in said) == (2, True)


def test_the_logit_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    x = sm.add_constant(rng.normal(size=(500, 2)))
    y = (x @ rng.normal(size=(3, 3)) + rng.gumbel(size=(500, 3))).argmax(axis=1)
    prior, chosen = np.tile([0, 1e4, 1e4], (3, 1)), np.eye(3)
    ours = fit_logit(x, chosen, np.zeros((500, 3)), np.ones(500), x.T @ chosen[y], prior)
    theirs = sm.MNLogit(y, x).fit(disp=False)
    assert np.abs((ours[:, 1:] - theirs.params) / theirs.bse).max() < 0.05


@given(st.lists(st.lists(st.integers(0, 40), min_size=3, max_size=3), min_size=1, max_size=4))
def test_merging_leaves_no_thin_entry(counts):
    table = np.array(counts, dtype=float)
    for at in product(*map(range, table.shape)):  # Every level has enough, as a scope ensures.
        table[at] += 11 * (min(table[at[0]].sum(), table[:, at[1]].sum()) < 11)
    merged = np.bincount(merged_entries(table).ravel(), table.ravel())
    assert ((merged == 0) | (merged >= 11)).all()
    if ((table == 0) | (table >= 11)).all():
        assert len(merged) == table.size


def test_systematic_counts_are_unbiased_and_within_one():
    rng, expected = np.random.default_rng(0), np.array([0.2, 0, 3.5, 1.3, 2])
    counts = np.array([systematic_counts(expected, rng) for _ in range(2000)])
    assert (counts.sum(axis=1) == 7).all()
    assert (np.abs(counts - expected) < 1).all()
    assert counts.mean(axis=0) == pytest.approx(expected, abs=0.04)
