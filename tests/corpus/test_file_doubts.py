import re
import shlex

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from cohort_files import (
    ANSWERS,
    CLEAN,
    CODES,
    ITEMS,
    LABELS,
    LONG,
    ONLY,
    TOTALS,
    WIDE,
    read,
    renamed,
    replied,
    with_column,
)

from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose

DOUBTS = {
    "1-4": (WIDE.with_columns(ANSWERS + 1), "may be coded 1 to 4"),
    "1-4 replies": (replied("phq8", CODES + 1), "may be coded 1 to 4"),
    "nine": (renamed(f"Q{n}" for n in range(1, 9)).with_columns(Q9=1), "9 numbered items"),
    "a ninth": (WIDE.with_columns(phq8_9=1), "9 numbered"),
    "total": (WIDE.with_columns(total=pl.Series([99, *TOTALS[1:]])), "line 1 says 99"),
    "two genders": (WIDE.with_columns(gender="sex", sex=pl.lit("F")), "they differ"),
    "id is no patient": (with_column("id", range(5)), "more than one race"),
    "which PHQ": (ONLY.with_columns(phq_total=pl.Series(TOTALS)), "not known to be"),
    "whose total": (ONLY.with_columns(total=pl.Series(TOTALS)), "not known to be"),
}


@pytest.mark.parametrize("name", DOUBTS)
def test_a_doubt_stops_and_prints_the_override_that_settles_it(name):
    frame, cause = DOUBTS[name]
    with pytest.raises(InputError, match=cause) as refusal:
        read(frame)
    typed = re.search(r"'?file\.[\w.]+=\S+?(?=[.,]? |\.$)", str(refusal.value))[0]
    draws = read_cohort(frame, compose(shlex.split(typed))).draws
    assert draws.select("gender", "total").equals(CLEAN.select("gender", "total"))


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (WIDE.with_columns(ANSWERS.clip(1, 3)), "codes run from 1 to 3"),
        (WIDE.with_columns(ANSWERS.replace(3, 4)), "file.first_code"),
        (WIDE.drop("phq8_5"), "7 numbered items"),
        (WIDE.rename({"phq8_8": "phq8_9"}), "without gaps"),
        (replied("answers", np.c_[CODES, CODES[:, 0]]), "wrong number of items: 24"),
        (ONLY, "No PHQ-8 answers"),
        (ONLY.with_columns(phq9_total=9), "instrument=phq9"),
        (ONLY.with_columns(phq8_total=26), "reaches 26"),
        (LONG.rename({"item": "symptom", "value": "score"}), "single items"),
        (LONG.drop("id"), "cannot be rebuilt"),
        (LONG.with_columns(sex="item"), "differ in 'sex'"),
        (pl.concat([WIDE, WIDE]).with_columns(draw=1), "24 rows repeat"),
        (WIDE.with_columns(ANSWERS.replace_strict(LABELS | {2: "Most days"})), "Most days"),
    ],
)
def test_other_refusals(frame, cause):
    with pytest.raises(InputError, match=cause):
        read(frame)


def test_value_labels_that_contradict_their_codes_are_not_dropped(tmp_path):
    labels = {3: "Not at all", 2: "Several days", 1: "Most days", 0: "Nearly every day"}
    frame = pd.DataFrame(3 - CODES, columns=ITEMS)
    pyreadstat.write_sav(
        frame, path := tmp_path / "a.sav", variable_value_labels=dict.fromkeys(ITEMS, labels)
    )
    with pytest.raises(InputError, match="Most days"):
        read(path)
    assert read(path, labels={"Most days": 2}).draws["total"].to_list() == TOTALS


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pl.DataFrame({"instrument": "PHQ-9", "total": [2, 14, 21]}), "holds 'PHQ-9'"),
        (pl.DataFrame({"phq8": [0, 1, 3]}), "answers to single items"),
        (with_column("refused", ["maybe", None]), "holds 'maybe'"),
        (with_column("sex", [1, 2, 99]), "could mean anything"),
        (renamed([f"phq{n}" for n in (1, 2, 4, 5, 6, 7, 8, 9)]), r"file.items=\[A,B"),
    ],
)
def test_a_guess_that_would_change_the_result_is_not_made(frame, cause):
    with pytest.raises(InputError, match=cause):
        read(frame)


def test_every_doubt_is_in_one_message():
    frame = with_column("sex", [1, 2]).with_columns(ANSWERS + 1, ipw=-1, race=pl.col("id") % 3)
    with pytest.raises(InputError, match="leaves 4 doubts") as refusal:
        read(frame)
    assert all(cause in str(refusal.value) for cause in ("1 to 4", "'sex'", "'race'", "'ipw'"))


def test_doubts_about_the_demographics_join_one_about_the_items():
    with pytest.raises(InputError, match=r"(?s)7 numbered items.*'sex' holds the codes"):
        read(with_column("sex", [1, 2]).drop("phq8_5"))


def test_every_unknown_label_is_listed():
    frame = WIDE.with_columns(ANSWERS.replace_strict(LABELS | {2: "Often", 3: "Always"}))
    with pytest.raises(InputError, match=r"code 2 or 3, but .*'Always'") as refusal:
        read(frame)
    assert "'Often'" in str(refusal.value)


SYMPTOMS = [
    "pleasure",
    "sad",
    "sleep",
    "fatigue",
    "appetite",
    "guilt",
    "concentration",
    "agitation",
]
NINE = renamed("abcdefgh").with_columns(i=pl.col("id") % 2)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (NINE.with_columns(score=pl.sum_horizontal(*"abcdefghi")), "sum of 9 columns, 'a' to 'i'"),
        (NINE.with_columns(phq8_total=pl.sum_horizontal(*"abcdefghi")), "sum of 9 columns"),
        (pl.DataFrame(), "no columns"),
        (ONLY.with_columns(total=pl.col("id") * 2), "passes 24"),
        (ONLY.with_columns(sum_phq9=pl.Series(TOTALS)), "instrument=phq9"),
        (renamed(f"bdi_{name}" for name in SYMPTOMS), "No PHQ-8 answers"),
        (renamed(SYMPTOMS).with_columns(pl.col(SYMPTOMS) % 2), "checklist"),
        (LONG.with_columns(pl.col("item").str.tail(1), scale=pl.lit("CES-D")), "says 'CES-D'"),
    ],
)
def test_another_instruments_answers_are_neither_scored_nor_offered(frame, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(frame)
    assert "file.total=" not in str(refusal.value)
