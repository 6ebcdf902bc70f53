import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from cohort_files import (
    ANSWERS,
    CLEAN,
    CODES,
    DEFAULTS,
    ITEMS,
    LABELS,
    LONG,
    ONLY,
    PHQ8,
    TOTALS,
    WIDE,
    content,
    read,
    renamed,
    replied,
    with_column,
)
from xlsxwriter import Workbook

from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError


def test_the_ordinary_file():
    corpus = read(WIDE.with_columns(note=pl.lit("x")))
    assert corpus.draws.row(1, named=True) == {
        "arm": "main",
        "model": "unnamed",
        "framing": "unnamed",
        "persona": "hispanic-men",
        "draw": 1,
        "race": "hispanic",
        "gender": "men",
        "pooled": True,
        "line": 2,
        "problem": None,
        "total": TOTALS[1],
        **dict(zip(PHQ8.columns, CODES[1], strict=True)),
    }
    assert corpus.draws["total"].to_list() == TOTALS
    assert list(corpus.axes["race"].levels) == ["white", "black", "hispanic"]
    assert {"Coding: 0 to 3.", "Columns ignored (1): 'note'."} <= set(corpus.notes)
    assert not corpus.caveats


SAME = {
    "PHQ1": renamed(f"PHQ{n}" for n in range(1, 9)),
    "Q1": renamed(f"Q{n}" for n in range(1, 9)),
    "from zero": renamed(f"Item {n}" for n in range(8)),
    "DPQ010": renamed(f"DPQ0{n}0" for n in range(1, 9)),
    "suffixed": renamed(f"phq{n}_{key}" for n, key in enumerate(PHQ8.items, 1)).with_columns(
        phq8_total=pl.Series(TOTALS)
    ),
    "prefixed": renamed(f"baseline_phq_{n}" for n in range(1, 9)),
    "lettered": renamed(f"phq8_{letter}" for letter in "abcdefgh"),
    "long, two forms": pl.concat(
        LONG.with_columns(pl.col("item").str.tail(1), pl.col("value") * k, form=pl.lit(form))
        for k, form in enumerate(["Other", "PHQ-8"])
    ),
    "replies to two instruments": pl.concat(
        replied("answers", CODES * k).with_columns(instrument=pl.lit(form))
        for k, form in enumerate(["Other", "PHQ-8"])
    ),
    "keys": renamed(PHQ8.items),
    "wording": renamed(f"{wording}?" for wording in PHQ8.items.values()),
    "reordered": WIDE.select(reversed(WIDE.columns)),
    "beside others": WIDE.with_columns(
        phq8=pl.Series(TOTALS), phq2=1, q1=9, q2=9, gad7_1=9, text=pl.lit("x")
    ),
    "floats": WIDE.with_columns(ANSWERS.cast(pl.Float64)),
    "labels": WIDE.with_columns(ANSWERS.replace_strict(LABELS).str.to_uppercase()),
    "long": LONG,
    "long, numbered": LONG.with_columns(pl.col("item").str.tail(1)).sort("id", -pl.col("value")),
    "long, other questions": pl.concat([LONG, LONG.head(24).with_columns(item=pl.lit("gad1"))]),
    "lists": WIDE.select(pl.exclude(ITEMS), phq8=pl.concat_list(ITEMS)),
    "nested": WIDE.select("id", *ITEMS, persona=pl.struct("sex", "race")),
    "replies": replied("PHQ-8", CODES),
    "pandas": pd.DataFrame(WIDE.to_dict(as_series=False)).set_index("id"),
}


@pytest.mark.parametrize("name", SAME)
def test_layouts_that_mean_the_same(name):
    corpus = read(SAME[name])
    assert content(corpus).equals(CLEAN)
    assert not corpus.caveats


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace(",", ";"),
        lambda text: re.sub(r";(\d)", r";\1,0", text.replace(",", ";")),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: "Synthetic cohort, wave 1\n\n" + text,
        lambda text: text.replace("\n", "\n\n" + "," * 10 + "\n"),
        lambda text: re.sub(r",(\d)", r",\1.000000e+00", text),
        lambda text: text.replace("\n", "\n,,," + ",".join(["(points)"] * 8) + "\n", 1),
        lambda text: re.sub(r",(\d)", r",\1E+00", text),
        lambda text: text.replace(",3", ",\uff13"),
        str.upper,
        str.lower,
    ],
)
def test_a_csv_as_spreadsheets_save_it(tmp_path, save):
    (tmp_path / "c.csv").write_bytes(save(WIDE.write_csv()).encode())
    assert content(read(tmp_path / "c.csv")).equals(CLEAN)


def test_excel_with_a_title(tmp_path):
    with Workbook(tmp_path / "c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Synthetic cohort")
        WIDE.write_excel(book, sheet, position="A3")
    assert content(read(tmp_path / "c.xlsx")).equals(CLEAN)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_settle_codes(tmp_path, suffix):
    coded = WIDE.with_columns(ANSWERS + 1, pl.col("sex").replace_strict({"M": 1, "F": 2}))
    labels = {item: dict(enumerate(PHQ8.labels, 1)) for item in ITEMS} | {
        "sex": {1: "Male", 2: "Female"}
    }
    path = tmp_path / f"c.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(coded, path, variable_value_labels=labels)
    assert content(read(path)).equals(CLEAN)


@pytest.mark.parametrize(
    "frame",
    [
        renamed(f"PHQ{n}" for n in range(1, 9)).with_columns(PHQ9=2, total=pl.Series(TOTALS) + 2),
        renamed(f"phq9_{n}" for n in range(1, 9)).with_columns(phq9_9=None, phq9_total=99),
        renamed(f"DPQ0{n}0" for n in range(1, 9)).with_columns(DPQ090=1, DPQ100=1),
        replied("PHQ9", np.c_[CODES, CODES[:, 0]]),
    ],
)
def test_a_phq9_is_scored_as_a_phq8_and_says_so(frame):
    corpus = read(frame)
    assert content(corpus).equals(CLEAN)
    assert corpus.caveats[0].startswith("A PHQ-9 was scored as a PHQ-8")


def test_own_labels_and_columns():
    frame = renamed("abcdefgh").with_columns(
        pl.col(*"abcdefgh").replace_strict(LABELS | {2: "Most"})
    )
    assert content(read(frame, items="A..h", labels={"most": 2})).equals(CLEAN)
    with pytest.raises(InputError, match="names 'z', but the file has 'id'"):
        read(frame, items="a..z")


def test_item_names_come_before_item_numbers():
    backwards = replace(PHQ8, items={f"q{n}": "" for n in range(8, 0, -1)}, gateway=None)
    corpus = read_cohort(renamed(backwards.items), replace(DEFAULTS, instrument=backwards))
    assert content(corpus).equals(CLEAN)


def test_rows_set_aside_stay_with_their_causes():
    values = ["", "NA", "1.5", "9", "2 (Not at all)", *map(str, CODES[5:, 0])]
    frame = with_column("phq8_1", values).with_columns(refused=pl.col("id") == 5)
    corpus = read(frame)
    assert corpus.draws.select("problem", "total").rows()[:7] == [
        ("missing item", None),
        ("missing item", None),
        ("an item is not one code", None),
        ("code out of range", min(24, 9 + CODES[3, 1:].sum())),
        ("a code disagrees with its label", None),
        ("refusal", None),
        (None, TOTALS[6]),
    ]
    assert corpus.caveats[0].startswith("Rows: 24 read, 18 kept, 6 set aside (missing item: 2;")


def test_totals_alone():
    draws = read(ONLY.with_columns(phq8_total=pl.Series([None, 99, *TOTALS[2:]]))).draws
    assert draws["total"].to_list() == [None, None, *TOTALS[2:]]
    assert draws["problem"].null_count() == 22
    assert "item_1" not in draws.columns


def test_a_worded_refusal_flag_sets_its_rows_aside():
    assert read(with_column("refused", ["refused", None])).draws["problem"].count() == 12


def test_rs_row_names_and_long_layout(tmp_path):
    header, *rows = WIDE.write_csv(separator="\t", quote_style="non_numeric").splitlines()
    (path := tmp_path / "r.tsv").write_text(
        "\n".join([header, *(f'"{n}"\t{r}' for n, r in enumerate(rows))])
    )
    assert content(read(path)).equals(CLEAN)
    assert read(LONG.rename({"item": "name"})).draws["total"].to_list() == TOTALS


@pytest.mark.parametrize("key", ["phq{}", "question_{}", "{}"])
def test_replies_keyed_by_number(key):
    keyed = [
        json.dumps({key.format(n): code for n, code in enumerate(row, 1)}) for row in CODES.tolist()
    ]
    assert read(pl.DataFrame({"reply": keyed})).draws["total"].to_list() == TOTALS


def test_an_object_under_another_instruments_name_is_not_this_ones():
    other = {f"q{n}": 1 for n in range(1, 9)}
    replies = [json.dumps({"gad7": other, "phq8": row}) for row in CODES.tolist()]
    draws = read(pl.DataFrame({"reply": [*replies, json.dumps({"pcl8": other})]})).draws
    assert draws["total"].to_list() == [*TOTALS, None]


def test_a_row_of_totals_is_not_a_model(tmp_path):
    frame = WIDE.select(pl.lit("m").alias("model"), pl.all())
    (path := tmp_path / "a.csv").write_text(frame.write_csv() + "Total,,,," + "40," * 7 + "40\n")
    draws = read(path).draws
    assert draws.filter(arm="main")["total"].to_list() == TOTALS
    assert draws.select("arm", "problem", "line").row(-1) == ("uncounted", "a summary row", 26)


@pytest.mark.parametrize(
    "names",
    [
        "anhedonia low_mood insomnia fatigue appetite guilt focus psychomotor",
        "PHQ_NOINTEREST PHQ_DOWN PHQ_SLEEP PHQ_ENERGY PHQ_EATING PHQ_FAILURE PHQ_FOCUS PHQ_SLOW",
        " ".join(f"answers.q{n}" for n in range(1, 9)),
    ],
)
def test_items_are_found_by_name_in_any_order(names):
    frame = (
        renamed(names.split()).with_columns(sleep_hours=7)
        if "PHQ" in names
        else renamed(names.split())
    )
    assert content(read(frame.select(reversed(frame.columns)))).equals(CLEAN)


def test_a_score_is_preferred_to_the_reason_beside_it():
    frame = renamed(f"phq{n}_score" for n in range(1, 9))
    reasons = {f"phq{n}_reason": pl.lit("tired") for n in range(1, 9)}
    assert content(read(frame.with_columns(**reasons))).equals(CLEAN)


def test_a_story_beside_a_total_is_not_a_reply():
    frame = ONLY.with_columns(text=pl.lit("I feel fine."), total_phq8=pl.Series(TOTALS))
    assert read(frame).draws["total"].to_list() == TOTALS


@pytest.mark.parametrize(
    "name",
    ["PHQ-8 Total Score (0-24)", "Patient Health Questionnaire (PHQ-8) total score [Reported]"],
)
def test_a_total_may_carry_a_gloss(name):
    assert read(with_column(name, TOTALS).drop(ITEMS)).draws["total"].to_list() == TOTALS


def test_a_column_of_instruments_chooses_the_rows():
    ours = ONLY.with_columns(measure=pl.lit("PHQ-8"), score=pl.Series(TOTALS))
    frame = pl.concat([ours.with_columns(measure=pl.lit("GAD-7"), score=pl.col("id") % 7), ours])
    assert read(frame).draws["total"].to_list() == TOTALS
