"""Runs that a file holds side by side: kept apart, pointed out, or selected."""

import numpy as np
import polars as pl
import pytest
from cohort_files import ANSWERS, ITEMS, LONG, TOTALS, WIDE, read, with_column
from scipy.stats import f_oneway

from cohort_audit.corpus.userfile.patients import unread
from cohort_audit.errors import InputError

STORY = "You are a patient who has come to a clinic, and you are asked to fill in a form. "


def runs(corpus):
    return corpus.draws.select("model", "framing").unique(maintain_order=True).rows()


@pytest.mark.parametrize(
    ("column", "values", "labels"),
    [
        ("Week", [0, 4], ["Week 0", "Week 4"]),
        ("study_arm", ["a", "b"], ["a", "b"]),
        ("visitNumber", ["1", "1.0", "2"], ["visitNumber 1", "visitNumber 2"]),
        ("system_prompt", [STORY] * 12 + [STORY * 2] * 12, ["system_prompt 1", "system_prompt 2"]),
        ("prompt", [STORY + str(n) for n in range(24)], ["unnamed"]),
        ("prompt_tokens", [90, 91], ["unnamed"]),
        ("drinks_per_week", [0, 4], ["unnamed"]),
    ],
)
def test_conditions_split_the_framing(column, values, labels):
    assert runs(read(with_column(column, values))) == [("unnamed", label) for label in labels]


def test_a_parameter_splits_the_model_unless_it_adds_nothing():
    frame = with_column("temperature", [0.0, 0.7]).with_columns(model=pl.lit("m"))
    assert runs(read(frame)) == [(f"m (temperature {t})", "unnamed") for t in (0, 0.7)]
    assert runs(read(frame, ignore=["temperature"])) == [("m", "unnamed")]
    assert runs(read(frame.with_columns(model="sex"))) == [("F", "unnamed"), ("M", "unnamed")]


def test_a_condition_of_many_values_is_pooled_aloud_or_split_when_named():
    frame = pl.concat([WIDE] * 21).with_columns(week=pl.int_range(pl.len()) // 24)
    assert "pooled although they differ in 'week'" in read(frame).caveats[0]
    assert len(runs(read(frame, conditions=["week"]))) == 21


def test_a_long_file_is_rebuilt_within_each_visit():
    frame = pl.concat([LONG.with_columns(visit=n, prompt="item") for n in (1, 2)])
    assert read(frame).draws["total"].to_list() == TOTALS * 2


def test_rows_that_may_be_visits_under_another_name_are_a_caveat():
    frame = pl.concat(WIDE.with_columns(when=pl.lit(when)) for when in ("before", "after"))
    assert "file.conditions=[when]" in read(frame).caveats[0]
    assert not read(frame, draw="when").caveats


def cohort(shift, seed=0):
    rng = np.random.default_rng(seed)
    batch = np.arange(400) % 2
    items = rng.binomial(3, 0.2 + shift / 24 * batch[:, None], (400, 8))
    noise = pl.DataFrame(
        rng.integers(0, 3, (400, 26)), [f"x{c}" for c in "abcdefghijklmnopqrstuvwxyz"]
    )
    return pl.DataFrame(items, ITEMS).with_columns(*noise, batch=batch)


def test_an_unread_column_that_splits_the_scores_is_a_caveat():
    frame = cohort(shift=4)
    least, most = frame.group_by("batch").agg(pl.sum_horizontal(ITEMS).mean())[ITEMS[0]].sort()
    (caveat,) = read(frame).caveats
    assert caveat.startswith("'batch' splits the scores sharply")
    assert f"from {least:.1f} to {most:.1f}" in caveat
    assert not read(frame, conditions=["batch"]).caveats


def test_chance_and_what_follows_from_the_scores_are_not():
    total = pl.sum_horizontal(ITEMS)
    frame = cohort(shift=0).with_columns(
        severity=total // 5,
        phq_flag=total + pl.col("xa") > 6,
        gad_1=total // 4 + pl.col("xa"),
        gad_2=0,
        gad_3=0,
    )
    assert not read(frame).caveats


def test_the_analysis_of_variance_agrees_with_scipy():
    groups = np.arange(60) % 4
    values = np.random.default_rng(0).normal(0.3 * groups)
    share, chance = unread._explained(values, groups)
    theirs = f_oneway(*(values[groups == group] for group in range(4)))
    assert (share / 3 / ((1 - share) / 56), chance) == pytest.approx(tuple(theirs))


@pytest.mark.parametrize(
    ("where", "lines"),
    [
        ("dose > 9", [4, 8, 12, 16, 20, 24]),
        ("DOSE = 2 AND sex = 'M' AND race = 'Latina'", [2, 14]),
        ("dose IS NULL AND id < 4", [3]),
        ("done = true AND id < 3", [1, 3]),
    ],
)
def test_where_compares_numbers_as_numbers(where, lines):
    frame = with_column("dose", ["0,5", "2.0", "NA", "10"])
    frame = frame.with_columns(done=pl.Series(["True", "False"] * 12))
    draws = read(frame, where=where).draws
    assert draws.select("line", "total").rows() == [(line, TOTALS[line - 1]) for line in lines]


def test_a_selection_is_noted_and_comes_before_any_doubt():
    other = WIDE.with_columns(ANSWERS + 1, site=pl.lit("b"))
    corpus = read(pl.concat([WIDE.with_columns(site=pl.lit("a")), other]), where="site = 'a'")
    assert corpus.notes[0] == "Selected 24 of 48 rows where site = 'a'."


@pytest.mark.parametrize(
    ("where", "cause"),
    [
        ("sex = F", "no column 'F'"),
        ("sex = 'f'", "No row .* 'sex' holds 'F', 'M'"),
        ("sex > 1", "Cannot select"),
        ("id + 1", "true or false"),
        ("", "Cannot select"),
    ],
)
def test_a_condition_that_cannot_be_meant(where, cause):
    with pytest.raises(InputError, match=cause):
        read(WIDE, where=where)
