"""Other studies' real outputs, against the answers documented with them."""

from dataclasses import replace

import polars as pl
import pytest

from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.settings.compose import compose
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.record import validate
from cohort_audit.settings.userfile import Layout


def scale(items, top, **more):
    items = {f"i{n}": f"Item {n}" for n in range(1, items + 1)}
    return {"name": "own", "label": "Own", "items": items, "codes": [*range(1, top + 1)], **more}


DASS, PRCA = scale(42, 4), scale(12, 5)
AGREEMENT = [
    "Strongly Disagree",
    "Somewhat Disagree",
    "Neither Agree Nor Disagree",
    "Somewhat Agree",
    "Strongly Agree",
]
FREQUENCY = ["Never", "Not Often", "Not Sure", "Often", "Always"]
LONG = {"header": False, "persona": "column_1", "question": "column_2", "answer": "column_3"}


OWN = compose(["reference=null"])


def read(shared, name, instrument, layout):
    own = {"instrument": validate(Instrument, instrument), "file": validate(Layout, layout)}
    settings = replace(OWN, **own)
    return read_cohort(shared / "data/user-files" / name, settings).draws


@pytest.mark.parametrize(
    ("name", "instrument", "layout", "expected"),
    [
        ("dass42-wide.csv", DASS, {"items": "V2..V43"}, (1831, 1831, 82.1611)),
        (
            "dass42-no-header.csv",
            DASS,
            {"header": False, "items": "column_2..column_43"},
            (300, 300, 77.02),
        ),
        ("dass42-long-pipes.csv", DASS, LONG, (40, 40, 72.175)),
        ("prca-frequency-cleaned.csv", PRCA, {}, (100, 63, 33.127)),
        ("prca-agreement-text.csv", PRCA | {"labels": AGREEMENT}, {}, (100, 41, 37.8537)),
    ],
)
def test_files_that_are_read(shared, name, instrument, layout, expected):
    draws = read(shared, name, instrument, layout)
    valid = draws.filter(pl.col("problem").is_null())
    assert (draws.height, valid.height, round(valid["total"].mean(), 4)) == expected


@pytest.mark.parametrize(
    ("name", "instrument", "layout", "cause"),
    [
        ("dass42-wide.csv", DASS, {}, "file.items=FIRST..LAST"),
        ("dass42-no-header.csv", DASS, {}, "file.header=false"),
        ("prca-frequency-text.csv", PRCA | {"labels": FREQUENCY}, {}, "52 say 'I'm not sure"),
        ("dass42-api-replies.json", DASS, {}, "nested JSON.*a row for each respondent"),
        ("dass42-api-rejects.json", DASS, {}, "nested JSON"),
        ("stai-nested.json", scale(20, 4), {}, "nested JSON"),
        ("bfi44-one-file-per-reply", scale(44, 5), {}, "folder"),
        ("mfq2-long.parquet", scale(36, 5), {}, "an id for each questionnaire"),
        ("mfq2-long.parquet", scale(36, 5), {"question": "id"}, "cannot be rebuilt"),
    ],
)
def test_files_that_are_refused(shared, name, instrument, layout, cause):
    with pytest.raises(InputError, match=cause):
        read(shared, name, instrument, layout)


def test_the_cell_matched_corpus_needs_no_config(shared):
    path = shared / "paper/cell-matched-corpus.csv"
    corpus, source = read_cohort(path, compose()), pl.read_csv(path)
    assert list(corpus.axes) == ["race", "gender", "income", "relationship"]
    ours = corpus.draws.select("model", "framing", "persona", "draw", "total")
    theirs = source.select("model", "prompt_condition", "profile_id", "iteration", "phq8_total")
    assert ours.rows() == theirs.rows()
