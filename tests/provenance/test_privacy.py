"""No file that is made to be shared holds a patient's id."""

import base64
import gzip
import re

import polars as pl
import pytest
from invented import GRID, QUICK, binomial, design

import cohort_audit
from cohort_audit.api.privacy import shareable_notes

PRIVATE = {"draws.parquet", "notes.txt"}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Ids as keys, with quotes in them, and one that has slipped into an item."""
    grid = {"gender": GRID["gender"], "race": ["white", "black"]}
    row, patient = pl.int_range(pl.len()), pl.col("patient_id")
    frame = (
        binomial(design(6, grid=grid), 6)
        .cast(pl.String)
        .with_columns(patient_id=pl.format("MRN'{}", pl.col("persona").rank("dense") + 7700))
        .drop("persona")
        .with_columns(phq8_2=pl.when(row == 3).then(patient).otherwise("phq8_2"))
    )
    result = cohort_audit.audit(frame, *QUICK, "formats=[md,tex]")
    return result.save(tmp_path_factory.mktemp("shared")).parent


def test_only_the_files_that_are_called_private_hold_an_id(folder):
    texts = {
        path.relative_to(folder).as_posix(): path.read_text().lower()
        for path in folder.rglob("*.*")
        if path.suffix != ".parquet"
    }
    # The page's figures are in base64, where any three letters turn up. figures/ has them as text.
    texts["report.html"] = re.sub(r'(base64,|data-csv=")[^"]*', "", texts["report.html"])
    packed = re.findall(r'data-name="(.*?)" data-csv="(.*?)"', (folder / "report.html").read_text())
    texts |= {
        f"#{name}": gzip.decompress(base64.b64decode(csv)).decode().lower() for name, csv in packed
    }
    assert re.search(r"persona \d", texts["#failures.csv"])
    assert {name for name, text in texts.items() if "mrn" in text} <= PRIVATE
    assert re.search(r'<th scope="row">persona \d', texts["report.html"])
    assert all(name in texts["BEFORE-SHARING.txt"] for name in PRIVATE)


def test_a_numbered_persona_leads_back_to_its_patient_through_the_draws(folder):
    (failure,) = pl.read_csv(folder / "tables/failures.csv").to_dicts()
    draws = cohort_audit.explain(f"{failure['id']}.invalid", folder).draws.frame()
    assert (draws.height, draws["problem"].count()) == (failure["rows"], 1)
    assert draws["persona"].unique().to_list() == ["MRN'7702"]


def test_such_results_are_recomputed(folder):
    assert cohort_audit.verify(folder, recompute=True).changed == []


def test_a_persona_that_is_only_a_demographic_cell_keeps_its_name():
    frame = binomial(design(6, grid={"gender": GRID["gender"]}), 6)
    frame[0, "phq8_1"] = None
    assert cohort_audit.audit(frame).tables["failures"]["persona"].to_list() == ["men"]


@pytest.mark.parametrize("how", ["where id <> 7701", "by a condition on 'id'"])
def test_the_page_says_that_rows_were_selected_but_not_by_what(how):
    notes = (f"Selected 9 of 12 rows {how}.", "Unread values include 'MRN7701'.")
    assert shareable_notes(notes) == ("Selected 9 of 12 rows by a condition (see notes.txt).",)
