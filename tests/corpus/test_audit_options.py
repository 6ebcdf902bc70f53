"""What `audit` and `reproduce` do with their options."""

import ast
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import polars as pl
import pytest
from cohort_files import WIDE, with_column

import cohort_audit
from cohort_audit.api import audit as api
from cohort_audit.cli.audit import unmet
from cohort_audit.corpus import userfile
from cohort_audit.settings.compose import compose
from cohort_audit.settings.controls import Controls
from cohort_audit.settings.record import validate
from cohort_audit.settings.schema import Settings

STORE = Path(__file__).parents[1] / "released/0.1.0/store"


@pytest.mark.parametrize(
    ("level", "precision", "required", "short"),
    [
        ("pass", "not_applicable", ["all"], 0),
        ("pass", "not_applicable", ["precision"], 1),
        ("pass", "not_applicable", ["all", "precision"], 1),
        ("unresolved", "pass", ["all"], 1),
        ("fail", "pass", ["precision"], 0),
        ("not_applicable", "not_applicable", ["all"], 1),
        ("fail", "fail", [], 0),
    ],
)
def test_all_means_every_check_that_applies(level, precision, required, short):
    verdicts = [
        {"model": "m", "framing": "all", "check": check, "verdict": verdict, "reason": ""}
        for check, verdict in (("level", level), ("precision", precision))
    ]
    assert len(unmet(verdicts, required)) == short


@pytest.mark.parametrize(
    ("source", "override"),
    [
        (STORE, "framing=clinical"),
        (STORE, "temperature=1"),
        (STORE, "file.ignore=[a]"),
        (WIDE, "model=nobody"),
        (WIDE, "+parameters.top_k=1"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_setting_that_would_do_nothing_points_to_where(source, override):
    with pytest.raises(cohort_audit.InputError, match=r"would do nothing.*--where"):
        cohort_audit.audit(source, override)


def test_the_idle_settings_exist():
    assert Settings.__annotations__.keys() >= api._NOT_FOR_AUDITS


def test_where_reaches_a_store_and_a_file(cli, tmp_path):
    corpus = cohort_audit.audit(STORE, where="draw = 1").corpus
    assert set(corpus.draws["draw"]) == {1}
    WIDE.write_csv(tmp_path / "a.csv")
    status, printed = cli("audit", "a.csv", "--where", "sex = 'X'")
    assert (status, "No row of a.csv has sex = 'X'" in printed) == (2, True)


def test_set_aside_gives_lines_and_reasons_and_no_id(tmp_path):
    frame = with_column("ipw", [1, 1, 0, *[1] * 21]).with_columns(
        pl.when(pl.col("id") != 1).then("phq8_3"),
        note=pl.when(pl.col("id") == 0).then(pl.lit("two\nlines")),
        id=pl.format("SECRET{}", "id"),
    )
    (path := tmp_path / "a.csv").write_text("My cohort\n\n" + frame.write_csv())
    table = cohort_audit.audit(path).tables["set_aside"]
    assert table.select("line", "reason").rows() == [(6, "missing item"), (7, "zero weight")]
    assert "SECRET" not in table.write_csv()
    assert cohort_audit.audit(WIDE).findings["set_aside"].unsupported == "No row was set aside."


def test_the_controls_run_from_python(mirror, tmp_path):
    case = {"label": "Far too high", "rows": [500], "checks": ["level"], "fault": {"shift": 3}}
    controls = {"replicates": 2, "cases": {"mine": {"high": case}}}
    settings = replace(compose(), controls=validate(Controls, controls))
    with patch("cohort_audit.api.audit.compose_study", return_value=settings):
        result = cohort_audit.reproduce("controls")
    assert result.rates.select("case", "fail").rows() == [("high", 100)]
    assert "| Far too high | 500 rows | 4 | 0 / 0 / **100** |" in result.matrix
    assert (result.save(tmp_path) / "mine.md").read_text() == result.matrix


def test_a_file_passes_through_the_steps_in_order():
    steps = ["remarks", "origins", "columns", "rows", "answers", "patients", "cohort_file"]
    root = Path(userfile.__file__).parent
    for path in root.glob("*/*.py"):
        nodes = (n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom))
        used = {n.module.split(".")[3] for n in nodes if n.module.startswith(userfile.__name__)}
        assert used <= set(steps[: steps.index(path.parent.name) + 1]), path
