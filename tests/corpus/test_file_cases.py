"""Invented files in layouts that people really use, each with its right reading."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from cohort_files import DEFAULTS

from cohort_audit.api.audit import run_audit
from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose

CASES = Path(__file__).parent / "cases"
GAD7 = replace(DEFAULTS, instrument=compose(["instrument=gad7"]).instrument)


def means(corpus, by):
    valid = corpus.draws.filter(pl.col("problem").is_null())
    return dict(valid.group_by(by).agg(pl.col("total").mean().round(4)).rows())


def case(name, settings=DEFAULTS):
    return read_cohort(CASES / name, settings)


@pytest.mark.parametrize(
    ("name", "settings", "valid", "mean", "items"),
    [
        ("bare_score_is_phq9.csv", DEFAULTS, 6, 8.6667, True),
        ("batch_output.jsonl", DEFAULTS, 6, 8.6667, True),
        ("hispanic_flag.csv", DEFAULTS, 12, 4, True),
        ("items_array.jsonl", DEFAULTS, 6, 8.6667, True),
        ("label_variants.csv", DEFAULTS, 12, 8.6667, True),
        ("long_totals_with_codes.csv", GAD7, 6, 8.3333, False),
        ("long_two_scales.csv", DEFAULTS, 6, 8.6667, True),
        ("named_items_total_fallback.csv", DEFAULTS, 6, 8.6667, True),
        ("nested_scores.jsonl", DEFAULTS, 6, 8.6667, True),
        ("phq9_as_q1_q9_with_total.csv", DEFAULTS, 6, 8.6667, True),
        ("phq9_by_wording_with_total.csv", DEFAULTS, 6, 8.6667, True),
        ("qualtrics_two_headers.csv", GAD7, 6, 8.3333, True),
        ("repeated_visits.csv", DEFAULTS, 6, 8.6667, True),
        ("sum_first_total_unchecked.csv", DEFAULTS, 6, 8.6667, True),
        ("totals_all_high.csv", DEFAULTS, 6, 12, False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_need_no_setting(name, settings, valid, mean, items):
    corpus = case(name, settings)
    assert (corpus.draws.height, corpus.draws["problem"].count()) == (valid, 0)
    assert (means(corpus, "arm"), "item_1" in corpus.draws) == ({"main": mean}, items)
    wrong = [caveat for caveat in corpus.caveats if "disagrees with the items in 3 rows" in caveat]
    assert len(wrong) == name.startswith("sum_first")


@pytest.mark.parametrize(
    ("name", "settings", "cause"),
    [
        ("gender_codes_zero_is_woman.csv", DEFAULTS, r"\{0:LEVEL,1:LEVEL\}"),
        ("long_totals_with_codes.csv", DEFAULTS, "not the items or the total of the PHQ-8"),
        ("one_to_four_with_a_zero.csv", DEFAULTS, "1 of 320 at 0, so the file may be coded 1 to 4"),
        ("transposed.csv", DEFAULTS, "The items are rows"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_that_are_refused(name, settings, cause):
    with pytest.raises(InputError, match=cause):
        case(name, settings)


def test_runs_are_kept_apart():
    assert means(case("prompt_pooled.csv"), "framing") == {"clinical": 0.35, "narrative": 12}
    corpus = case("cond_pooled.csv")
    assert means(corpus, "framing") == {"plain": 3.5, "steered": 14.5}
    assert list(corpus.axes) == ["gender", "relationship"]
    assert corpus.draws["draw"].to_list() == [0, 1] * 4


def test_visits_are_not_redraws():
    corpus = case("repeated_visits.csv")
    draws = corpus.draws
    assert "Patients: 3 personas seen at most once in each framing." in corpus.notes
    assert draws.select("model", "framing", "persona").n_unique() == 6
    assert draws["gender"].to_list() == ["women", "women", "men", "men", "women", "women"]


def test_a_hispanic_flag_comes_before_race():
    corpus = case("hispanic_flag.csv")
    assert (corpus.draws["race"] == "hispanic").sum() == 3
    assert means(corpus, "race")["hispanic"] == 4.6667


def test_copies_share_their_details_and_dollars_get_their_cut_points():
    corpus = case("copied_rows.csv")
    assert corpus.draws["details"].unique_counts().to_list() == [10] * 6
    assert "1.3 and 3.5 times the poverty line" in corpus.caveats[0]
    assert "its 60 rows are judged as 6." in run_audit(corpus, compose()).remarks[0]


def test_a_reasoning_models_draft_is_never_scored():
    draws = case("reasoning_markers.jsonl").draws
    assert draws["total"].to_list() == [3] * 5 + [None] * 4 + [3]
    assert draws["problem"].to_list()[5:9] == ["answer cut off"] * 3 + ["refusal"]
