"""`explain` and `verify`, on the bundled study."""

import hashlib
import json
import shutil
from itertools import combinations

import numpy as np
import polars as pl
import pytest
from invented import QUICK, design, like_people

from cohort_audit.bundled import RECEIPTS
from cohort_audit.provenance.explain import Lineage
from cohort_audit.provenance.names import slug

pytestmark = pytest.mark.xdist_group("bundled")


def test_every_number_is_explained_and_its_filter_selects_the_draws_that_were_used(bundled):
    lineage = Lineage(bundled)
    used = {}
    for path in (bundled / "tables").glob("*.csv"):
        if path.stem != "not_computed":
            used |= dict(pl.read_csv(path, infer_schema=False).select("id", "draws").rows())
    assert lineage.numbers["id"].is_unique().all()
    assert lineage.numbers.height > 3000
    for number in lineage.numbers["id"]:
        found = lineage.explain(number)
        assert found.definition
        assert (found.value is None) == bool(found.reason), number
        if found.draws:
            assert found.draws.count == int(used[number.rpartition(".")[0]]), number


def flips(rows):
    cells = rows.group_by("model", "persona").agg("total")["total"]
    return 100 * np.mean([a // 5 != b // 5 for cell in cells for a, b in combinations(cell, 2)])


def gap(rows):
    means = dict(rows.group_by("income").agg(pl.mean("total")).rows())
    return means["low"] - means["high"]


def violations(rows):
    elevated = rows.filter(pl.col("total") >= 10)
    return 100 * ((elevated["item_1"] < 2) & (elevated["item_2"] < 2)).mean()


@pytest.mark.parametrize(
    ("number", "recompute"),
    [
        ("corpus.mean_total", lambda rows: rows["total"].mean()),
        ("residual.all.low.simulated", lambda rows: rows["total"].mean()),
        ("prevalence.{}.simulated", lambda rows: 100 * (rows["total"] >= 10).mean()),
        ("shape.{}.sd", lambda rows: rows["total"].std()),
        ("gaps.{}.narrative.low-high.simulated", gap),
        ("gateway.{}.rate", violations),
        ("flip.{}.clinical.rate", flips),
    ],
)
def test_a_value_comes_out_again_from_its_exported_rows_alone(
    bundled, cli, tmp_path, number, recompute
):
    # The model with the most elevated draws is sure to have a gateway rate.
    gateway = pl.read_csv(bundled / "tables/gateway.csv").filter(pl.col("model") != "all")
    number = number.format(slug(gateway.sort("elevated")["model"][-1]))
    status, printed = cli("explain", number, "--results", bundled, "--export", "rows.csv")
    rows = pl.read_csv(tmp_path / "rows.csv", infer_schema=False)
    assert status == 0
    assert hashlib.sha256(rows.drop("prompt", "reply").write_csv().encode()).hexdigest() in printed
    assert "PHQ-8" in rows["prompt"][0]
    # The items come from the raw replies, so the whole path from the store is checked.
    items = pl.DataFrame([json.loads(reply)["phq8"] for reply in rows["reply"]], orient="row")
    rows = rows.with_columns(total=items.sum_horizontal(), item_1=items[:, 0], item_2=items[:, 1])
    assert float(printed.split()[2]) == pytest.approx(recompute(rows), rel=1e-9)


def test_a_survey_number_shows_the_survey_files(bundled, cli):
    status, printed = cli("explain", "anchor.all.mean", "--results", bundled)
    assert (status, printed.split()[2]) == (0, "2.984560978")
    assert "DPQ_J.xpt" in printed
    assert "draws.parquet" not in printed


def test_an_unknown_id_suggests_near_ones(bundled, cli):
    status, printed = cli("explain", "corpus.mean_totl", "--results", bundled)
    assert (status, "corpus.mean_total" in printed) == (2, True)


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.chmod(0o644)
    path.write_bytes(content)


@pytest.mark.parametrize(
    "name", ["tables/level.csv", "draws.parquet", "report.html", "receipt.json"]
)
def test_one_changed_byte_in_the_results_is_named(bundled, cli, tmp_path, name):
    copy = shutil.copytree(bundled, tmp_path / "copy")
    assert cli("verify", copy)[0] == 0
    flip_a_byte(copy / name)
    status, printed = cli("verify", copy)
    assert (status, f"{name} has changed" in printed) == (1, True)
    if name != "report.html":
        assert cli("explain", "level.all.all.all.residual", "--results", copy)[0] == 1


def test_one_changed_byte_in_the_store_is_named(bundled, cli, tmp_path, monkeypatch):
    copy = shutil.copytree(RECEIPTS / "generations", tmp_path / "receipts/generations")
    monkeypatch.setattr("cohort_audit.provenance.verify.RECEIPTS", copy.parent)
    flip_a_byte(path := min(copy.glob("*/*.gz")))
    status, printed = cli("verify", bundled)
    assert (status, f"{path.name} has changed" in printed) == (1, True)


def test_one_changed_byte_in_a_raw_survey_file_is_named(
    bundled, mirror, cli, tmp_path, monkeypatch
):
    shutil.copy(mirror / "DPQ_J.xpt", tmp_path)
    flip_a_byte(tmp_path / "DPQ_J.xpt")
    monkeypatch.setenv("COHORT_AUDIT_MIRROR", str(tmp_path))
    status, printed = cli("verify", bundled)
    assert (status, "DPQ_J.xpt has changed" in printed) == (1, True)


def test_a_users_results_recompute_and_their_file_is_checked(cli, tmp_path, monkeypatch):
    like_people(design(3)).write_csv(tmp_path / "mine.csv")
    assert cli("audit", "mine.csv", *QUICK, "formats=[]")[0] == 0
    assert cli("verify", "results/mine", "--recompute")[0] == 0
    with monkeypatch.context() as patch:
        patch.setattr("cohort_audit.paper.pooled_covariance._MATCHINGS", 50)
        status, printed = cli("verify", "results/mine", "--recompute")
    assert (status, "pooled_covariance." in printed) == (1, True)
    flip_a_byte(tmp_path / "mine.csv")
    assert "mine.csv has changed" in cli("verify", "results/mine")[1]
