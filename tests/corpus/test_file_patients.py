import re
from contextlib import suppress

import polars as pl
import pytest
from cohort_files import ITEMS, TOTALS, WIDE, read, with_column
from hypothesis import given, settings
from hypothesis import strategies as st

from cohort_audit.corpus.userfile.patients import personas
from cohort_audit.errors import InputError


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


def test_a_repeated_id_is_a_persona_and_fills_its_blank_rows_within_its_model():
    assert people(("a", 1, "F"), ("a", 1, None), ("b", 1, None), ("a", 2, "F")) == [
        ("1", 1, "women"),
        ("1", 2, "women"),
        ("unknown (pooled)", 1, None),
        ("women (pooled)", 1, "women"),
    ]


def test_an_id_that_models_give_to_different_people_is_split():
    names = [row[0] for row in people(*[("a", 1, "F"), ("b", 1, "M")] * 2)]
    assert names == ["1 (women)", "1 (men)"] * 2


def test_the_limit_on_personas(monkeypatch):
    monkeypatch.setattr(personas, "MAX_PERSONAS", 23)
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


def test_amounts_are_left_out_and_do_not_unanchor_everyone():
    corpus = read(with_column("income", [20000, 50000, 90000]))
    assert list(corpus.axes) == ["race", "gender"]
    assert "'income' was not used" in corpus.caveats[0]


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
    counter = WIDE.rename({"id": "draw"})
    assert read(counter).draws["pooled"].all()
    assert not read(counter, draw="draw").draws["pooled"].any()


def test_amounts_are_banded_at_stated_cut_points():
    frame = with_column("income", ["$34,999", "35000", "89999.5", "90,000"])
    corpus = read(frame, cuts={"income": [35_000, 90_000]})
    assert corpus.draws["income"].to_list()[:4] == ["low", "middle", "middle", "high"]
    assert any("Middle income from 35,000 up to 90,000" in note for note in corpus.notes)


def test_exact_ages_tell_rows_apart():
    assert read(with_column("age", [20, 21, 22])).draws["details"].to_list() == [0, 1, 2] * 8


@pytest.mark.parametrize(
    ("column", "values", "redraws"),
    [
        ("draw", [n // 6 for n in range(24)], True),
        ("sample", [n // 6 for n in range(24)], True),
        ("iteration", [1], False),
        ("sample", range(24), False),
        ("sample", ["train", "test"], False),
    ],
)
def test_only_numbers_within_a_cell_make_its_rows_redraws(column, values, redraws):
    assert set(read(with_column(column, values)).draws["pooled"]) == {not redraws}


def test_notes_quote_nothing_that_names_a_patient():
    secret = pl.format("SECRET{}", pl.int_range(pl.len()))
    frame = pl.concat([WIDE] * 3).with_columns(
        pl.when(pl.col("id") == 0).then(secret).otherwise(pl.col("phq8_1")).alias("phq8_1"),
        id=secret,
        prompt=pl.col("sex") + secret.str.head(6) + pl.lit("x" * 60),
        education=secret,
        age=pl.lit("37"),
        ward=pl.when(pl.Series(TOTALS * 3) > 12)
        .then(pl.lit("SECRETa"))
        .otherwise(pl.lit("SECRETb")),
    )
    corpus = read(frame, where="id != 'SECRET5'")
    said = " ".join([*corpus.notes, *corpus.caveats, *corpus.draws["framing"]])
    assert "Selected 71 of 72 rows by a condition on 'id'." in said
    assert ["SECRET" in said, "37" in said] == [False, False]
