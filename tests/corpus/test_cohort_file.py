import json
import re
import shlex
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pyreadstat
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xlsxwriter import Workbook

from cohort_audit.corpus.userfile import patients
from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.settings.record import validate
from cohort_audit.settings.userfile import Layout

DEFAULTS = compose()
PHQ8 = DEFAULTS.instrument
ITEMS = [f"phq8_{n}" for n in range(1, 9)]
CODES = np.random.default_rng(0).integers(0, 4, (24, 8))
TOTALS = CODES.sum(axis=1).tolist()
WIDE = pl.DataFrame(
    {"id": range(24), "sex": ["F", "M"] * 12, "race": ["White", "Latina", "African American"] * 8}
).hstack(pl.DataFrame(CODES, ITEMS))
LONG = WIDE.unpivot(ITEMS, index=["id", "sex", "race"], variable_name="item")
LABELS = dict(enumerate(PHQ8.labels))
item_cells = pl.col(ITEMS)


def read(source, **layout):
    return read_cohort(source, replace(DEFAULTS, file=validate(Layout, layout)))


def renamed(names):
    return WIDE.rename(dict(zip(ITEMS, names, strict=True)))


def with_column(name, values):
    return WIDE.with_columns(pl.Series(name, (list(values) * 24)[:24]))


def replied(key, codes):
    return WIDE.drop(ITEMS).with_columns(
        raw=pl.Series(json.dumps({key: r}) for r in codes.tolist())
    )


CLEAN = read(WIDE).draws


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
    "keys": renamed(PHQ8.items),
    "wording": renamed(f"{wording}?" for wording in PHQ8.items.values()),
    "reordered": WIDE.select(reversed(WIDE.columns)),
    "beside others": WIDE.with_columns(
        phq8=pl.Series(TOTALS), phq2=1, q1=9, q2=9, gad7_1=9, text=pl.lit("x")
    ),
    "floats": WIDE.with_columns(item_cells.cast(pl.Float64)),
    "labels": WIDE.with_columns(item_cells.replace_strict(LABELS).str.to_uppercase()),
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
    assert corpus.draws.drop("reply", strict=False).equals(CLEAN)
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
        str.upper,
        str.lower,
    ],
)
def test_a_csv_as_spreadsheets_save_it(tmp_path, save):
    (tmp_path / "c.csv").write_bytes(save(WIDE.write_csv()).encode())
    assert read(tmp_path / "c.csv").draws.equals(CLEAN)


def test_excel_with_a_title(tmp_path):
    with Workbook(tmp_path / "c.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "Synthetic cohort")
        WIDE.write_excel(book, sheet, position="A3")
    assert read(tmp_path / "c.xlsx").draws.equals(CLEAN)


@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_value_labels_settle_codes(tmp_path, suffix):
    coded = WIDE.with_columns(item_cells + 1, pl.col("sex").replace_strict({"M": 1, "F": 2}))
    labels = {item: dict(enumerate(PHQ8.labels, 1)) for item in ITEMS} | {
        "sex": {1: "Male", 2: "Female"}
    }
    path = tmp_path / f"c.{suffix}"
    getattr(pyreadstat, f"write_{suffix}")(coded, path, variable_value_labels=labels)
    assert read(path).draws.equals(CLEAN)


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
    assert corpus.draws.drop("reply", strict=False).equals(CLEAN)
    assert corpus.caveats[0].startswith("A PHQ-9 was scored as a PHQ-8")


ONLY = WIDE.drop(ITEMS)
DOUBTS = {
    "1-4": (WIDE.with_columns(item_cells + 1), "may be coded 1 to 4"),
    "1-4 replies": (replied("phq8", CODES + 1), "may be coded 1 to 4"),
    "nine": (renamed(f"Q{n}" for n in range(1, 9)).with_columns(Q9=1), "9 numbered items"),
    "a ninth": (WIDE.with_columns(phq8_9=1), "9 numbered"),
    "total": (WIDE.with_columns(total=pl.Series([99, *TOTALS[1:]])), "data row 1 says 99"),
    "sex codes": (with_column("sex", [2, 1]), "holds the codes '1', '2'"),
    "two genders": (WIDE.with_columns(gender="sex", sex=pl.lit("F")), "they differ"),
    "id is no patient": (with_column("id", range(5)), "more than one race"),
    "which PHQ": (ONLY.with_columns(phq_total=pl.Series(TOTALS)), "how many items"),
    "GAD total": (ONLY.with_columns(gad1=0, gad2=0, gad3=0, total=pl.Series(TOTALS)), "another"),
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
        (WIDE.with_columns(item_cells.clip(1, 3)), "codes run from 1 to 3"),
        (WIDE.with_columns(item_cells.replace(3, 4)), "file.first_code"),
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
        (WIDE.with_columns(item_cells.replace_strict(LABELS | {2: "Most days"})), "Most days"),
    ],
)
def test_other_refusals(frame, cause):
    with pytest.raises(InputError, match=cause):
        read(frame)


def test_own_labels_and_columns():
    frame = renamed("abcdefgh").with_columns(
        pl.col(*"abcdefgh").replace_strict(LABELS | {2: "Most"})
    )
    assert read(frame, items="A..h", labels={"most": 2}).draws.equals(CLEAN)
    with pytest.raises(InputError, match="names 'z', but the file has 'id'"):
        read(frame, items="a..z")


def test_item_names_come_before_item_numbers():
    backwards = replace(PHQ8, items={f"q{n}": "" for n in range(8, 0, -1)}, gateway=None)
    corpus = read_cohort(renamed(backwards.items), replace(DEFAULTS, instrument=backwards))
    assert corpus.draws.equals(CLEAN)


def test_rows_set_aside_stay_with_their_causes():
    cells = ["", "NA", "1.5", "9", "2 (Not at all)", *map(str, CODES[5:, 0])]
    frame = with_column("phq8_1", cells).with_columns(refused=pl.col("id") == 5)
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
    draws = read(ONLY.with_columns(total=pl.Series([None, 99, *TOTALS[2:]]))).draws
    assert draws["total"].to_list() == [None, None, *TOTALS[2:]]
    assert draws["problem"].null_count() == 22
    assert "item_1" not in draws.columns


def test_ages_fall_into_bands():
    bands = {"17": "own_under_18", "18": "age_18_29", "29.9": "age_18_29", "30.0": "age_30_44"}
    bands |= {
        "45-54": "age_45_64",
        "65+": "age_65_up",
        "25-34": "own_25_34",
        "999": "own_999",
        "": None,
    }
    corpus = read(with_column("Age", bands))
    assert corpus.draws["age"].to_list()[: len(bands)] == list(bands.values())
    assert corpus.axes["age"].levels["own_under_18"].label == "Under 18"


def test_levels_with_no_counterpart_keep_their_text():
    odd = [
        "Other",
        "all",
        "<script>",
        "script",
        "=cmd()",
        "${oc.env:HOME}",
        "../x",
        "White (Hispanic)",
    ]
    frame = with_column("race", odd).with_columns(sex=pl.lit("Woman (trans)"), model=pl.lit("all"))
    corpus = read(frame)
    levels = corpus.axes["race"].levels
    assert [levels[key].label for key in corpus.draws["race"][: len(odd)]] == odd
    assert all(re.fullmatch(r"own_\w*", key) for key in levels)
    assert all(level.no_anchor and level.in_frame for level in levels.values())
    assert [level.in_frame for level in corpus.axes["gender"].levels.values()] == [False]
    assert "all" not in corpus.draws["model"]


def test_hispanic_origin_comes_before_race():
    frame = with_column("ethnicity", ["Hispanic or Latino", "Not Hispanic or Latino"])
    races = read(frame.with_columns(race=pl.lit("White"))).draws["race"]
    assert races.to_list() == ["hispanic", "white"] * 12


def test_amounts_are_not_levels_and_conditions_are_flagged():
    frame = (
        pl.concat([WIDE.drop("id")] * 3)
        .with_row_index("income", 50_000)
        .with_columns(temperature="phq8_1")
    )
    corpus = read(frame)
    assert "income" not in corpus.axes
    assert ["'temperature'" in corpus.caveats[0], "'income' was not used" in corpus.caveats[1]] == [
        True
    ] * 2


def people(*rows):
    frame = pl.DataFrame(rows, ["model", "id", "sex"], orient="row").hstack(
        WIDE.select(ITEMS)[: len(rows)]
    )
    return read(frame).draws.select("persona", "draw", "gender").rows()


def test_an_id_seen_once_in_each_model_is_pooled():
    assert people(("a", 1, "F"), ("b", 1, "F"), ("a", 2, "F"), ("a", 3, None)) == [
        ("women", 1, "women"),
        ("women", 1, "women"),
        ("women", 2, "women"),
        ("unknown", 1, None),
    ]


def test_a_repeated_id_is_a_persona_and_fills_its_blank_rows():
    assert people(("a", 1, "F"), ("a", 1, None), ("b", 1, None), ("a", 2, "F")) == [
        ("1", 1, "women"),
        ("1", 2, "women"),
        ("1", 1, "women"),
        ("women (pooled)", 1, "women"),
    ]


def test_an_id_that_models_give_to_different_people_is_split():
    personas = [row[0] for row in people(*[("a", 1, "F"), ("b", 1, "M")] * 2)]
    assert personas == ["1 (women)", "1 (men)"] * 2


def test_the_limit_on_personas(monkeypatch):
    monkeypatch.setattr(patients, "MAX_PERSONAS", 23)
    assert read(WIDE).draws.height == 24
    with pytest.raises(InputError, match="Over 23 personas"):
        read(pl.concat([WIDE, WIDE]))


@settings(derandomize=True, max_examples=20, deadline=None, database=None)
@given(
    st.lists(
        st.tuples(
            *map(
                st.sampled_from,
                (
                    ["a", "b", None],
                    ["1", "2", "men", None],
                    ["F", "M", "x", None],
                    ["1", "2", "z", None],
                ),
            )
        ),
        min_size=1,
        max_size=12,
    )
)
def test_the_contract_holds_or_the_file_is_refused(rows):
    schema = dict.fromkeys(["model", "id", "sex", "draw"], pl.String)
    frame = pl.DataFrame(rows, schema, orient="row").hstack(WIDE.select(ITEMS)[: len(rows)])
    with suppress(InputError):
        draws = read(frame).draws
        keys = draws.select("arm", "model", "framing", "persona", "draw")
        assert keys.drop_nulls().n_unique() == len(rows)
        assert draws["total"].to_list() == TOTALS[: len(rows)]
        assert draws.select(pl.col("^(persona|gender)$")).n_unique() == draws["persona"].n_unique()


def test_value_labels_that_contradict_their_codes_are_not_dropped(tmp_path):
    labels = {3: "Not at all", 2: "Several days", 1: "Over half the days", 0: "Nearly every day"}
    frame = pd.DataFrame(3 - CODES, columns=ITEMS)
    pyreadstat.write_sav(
        frame, path := tmp_path / "a.sav", variable_value_labels=dict.fromkeys(ITEMS, labels)
    )
    with pytest.raises(InputError, match="Over half the days"):
        read(path)
    assert read(path, labels={"Over half the days": 2}).draws["total"].to_list() == TOTALS


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pl.DataFrame({"phq8_total": [11, 14, 21]}), "as if the codes started at 1"),
        (pl.DataFrame({"instrument": "PHQ-9", "total": [2, 14, 21]}), "says 'PHQ-9'"),
        (pl.DataFrame({"phq8": [0, 1, 3]}), "answers to single items"),
        (with_column("refused", ["maybe", None]), "holds 'maybe'"),
        (with_column("sex", [1, 2, 99]), "could mean anything"),
        (renamed([f"phq{n}" for n in (1, 2, 4, 5, 6, 7, 8, 9)]), r"file.items=\[A,B"),
    ],
)
def test_a_guess_that_would_change_the_result_is_not_made(frame, cause):
    with pytest.raises(InputError, match=cause):
        read(frame)


def test_a_worded_refusal_flag_sets_its_rows_aside():
    assert read(with_column("refused", ["refused", None])).draws["problem"].count() == 12


def test_amounts_are_left_out_and_do_not_unanchor_everyone():
    corpus = read(with_column("income", [20000, 50000, 90000]))
    assert list(corpus.axes) == ["race", "gender"]
    assert "'income' was not used" in corpus.caveats[0]


def test_rs_row_names_and_long_layout(tmp_path):
    header, *rows = WIDE.write_csv(separator="\t", quote_style="non_numeric").splitlines()
    (path := tmp_path / "r.tsv").write_text(
        "\n".join([header, *(f'"{n}"\t{r}' for n, r in enumerate(rows))])
    )
    assert read(path).draws.equals(CLEAN)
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
    assert read(path).draws.equals(read(frame).draws)


def test_weights():
    draws = read(with_column("ipw", [0.0, 0.5, 2.0])).draws
    assert draws.select("arm", "weight", "problem", "total").rows()[:2] == [
        ("uncounted", None, "zero weight", None),
        ("main", 0.5, None, TOTALS[1]),
    ]
    kilograms = with_column("Weight", [60, 80])
    assert "weight" not in read(kilograms).draws
    assert any("file.weight=Weight" in note for note in read(kilograms).notes)
    assert read(kilograms, weight="weight").draws["weight"].to_list() == [60, 80] * 12


@pytest.mark.parametrize("bad", ["-1", None, "heavy", "inf"])
def test_a_weight_that_is_no_amount_is_refused(bad):
    with pytest.raises(InputError, match="number of 0 or more"):
        read(with_column("cohort_weight", ["1", bad]))


def test_details_tell_rows_apart_by_their_unread_columns():
    counted = with_column("stamp", range(24))
    assert "details" not in read(counted).draws
    described = counted.with_columns(job=pl.col("id") % 2, town=pl.col("id") % 3)
    assert read(described).draws["details"].to_list() == [*range(6)] * 4


def test_rows_without_an_id_or_a_draw_are_different_patients():
    assert read(WIDE.drop("id")).draws["pooled"].all()
    assert not read(WIDE.rename({"id": "draw"})).draws["pooled"].any()
