"""`compare` on folders, on audits, and on what release 0.1.0 wrote."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import polars as pl
import pytest
import yaml
from generators import drifted, one_row_file
from invented import ITEMS, QUICK

import cohort_audit
from cohort_audit import InputError, audit, compare

RELEASED = Path(__file__).parents[1] / "released/0.1.0"


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RELEASED / "results.tar.gz") as archive:
        archive.extractall(folder, filter="data")
    return folder / "results"


def test_the_results_of_the_first_release_match_a_fresh_audit_of_their_store(released):
    changes = compare(released, audit(RELEASED / "store"))
    assert (changes.passes, changes.verdicts.height) == (True, 0)
    assert changes.numbers.filter(measure="residual")["difference"].to_list() == [0]
    assert any("no new answer was asked for" in note for note in changes.notes)


def test_strict_stops_on_a_drift_and_names_what_was_changed(cli, released, tmp_path):
    old = pl.read_parquet(released / "draws.parquet").rename(
        {f"item_{n}": name for n, name in enumerate(ITEMS, 1)}
    )
    axes = json.loads((released / "receipt.json").read_text())["axes"]
    new = drifted(drifted(old.select("framing", "persona", "draw", *axes, *ITEMS)), seed=1)
    new.with_columns(model=pl.lit("[bold]next")).write_csv(tmp_path / "june.csv")
    audit(tmp_path / "june.csv", *QUICK, "seed=7").save(tmp_path / "june")
    assert {path.suffix for path in (tmp_path / "june").glob("*/*")} == {".csv", ".svg"}

    status, printed = cli("compare", released, "june", "--strict")
    assert (status, printed.splitlines()[0]) == (1, "The runs differ by more than chance.")
    assert "invented is set beside the new run's [bold]next" in printed
    assert ("-> 7" in printed, "june.csv: (none) ->" in printed) == (True, True)
    assert "2.00 (" in printed
    assert cli("compare", released, "june")[0] == 0
    assert cli("compare", "june", "june", "--strict")[0] == 0


def test_a_folder_that_is_absent_or_edited_is_refused(cli, released, tmp_path):
    assert cli("compare", released, "nowhere")[0] == 2
    shutil.copytree(released, tmp_path / "edited")
    (tmp_path / "edited/draws.parquet").write_text("other")
    status, printed = cli("compare", released, "edited", "--strict")
    assert (status, "draws.parquet is missing or has changed" in printed) == (1, True)


def models(*names, rows=40):
    frame = one_row_file(rows, 0).select("patient_id", *ITEMS)
    return pl.concat(frame.with_columns(model=pl.lit(name)) for name in names)


@pytest.mark.parametrize(
    ("new", "overrides", "obstacle"),
    [
        (lambda: models("c", "d"), [], "no model in common"),
        (lambda: models("a"), [], "lacks b"),
        (lambda: models("a", "b", rows=5), [], "too few valid rows"),
        (lambda: models("a", "b"), ["population=screen-positive"], "different populations"),
        (lambda: models("a", "b"), ["reference=nhanes-2021-2023"], "different populations"),
        (lambda: models("a", "b"), ["instrument.threshold=9", "reference=null"], "scored diff"),
    ],
)
def test_what_cannot_be_compared_does_not_pass(new, overrides, obstacle):
    changes = compare(audit(models("a", "b")), audit(new(), *overrides))
    assert not changes.passes
    assert obstacle in " ".join(changes.obstacles)


@pytest.mark.parametrize("kind", [pl.DataFrame, pd.DataFrame])
def test_a_survey_may_be_a_frame_and_stays_private(kind):
    own = yaml.safe_load((RELEASED / "survey.yaml").read_text())
    rows = kind(pl.read_csv(RELEASED / "survey.csv").to_dict(as_series=False))
    from_file = audit(models("a"), config=RELEASED / "survey.yaml")
    from_frame = audit(models("a"), config=own | {"reference": own["reference"] | {"file": rows}})
    assert from_frame.tables["level"].equals(from_file.tables["level"])
    assert list(from_frame.survey_files) == ["survey data frame"]
    assert "frame=" not in repr(from_frame.settings.reference)

    few = own | {"reference": own["reference"] | {"file": rows.head(8), "groups": {}}}
    assert "no figure of it is shown" in audit(models("a"), config=few).unsupported["anchor"]


def test_results_whose_survey_was_a_frame_are_compared_without_it(tmp_path):
    own = yaml.safe_load((RELEASED / "survey.yaml").read_text())
    own["reference"]["file"] = pl.read_csv(RELEASED / "survey.csv")
    audit(models("a"), *QUICK, config=own).save(tmp_path)
    assert (
        "frame" not in json.loads((tmp_path / "receipt.json").read_text())["settings"]["reference"]
    )
    assert not cohort_audit.verify(tmp_path).changed
    changes = compare(tmp_path, tmp_path)
    assert (changes.passes, "not at hand" in changes.notes[0]) == (True, True)
    with pytest.raises(InputError, match="needs survey data frame"):
        cohort_audit.verify(tmp_path, recompute=True)
