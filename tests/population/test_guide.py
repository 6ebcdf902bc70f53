"""The guide takes a failed audit to a fit cohort, as it is written."""

import re
import shlex
from pathlib import Path

import polars as pl

from cohort_audit import verify

GUIDE = Path(__file__).parents[2] / "docs/fit-cohort.md"


def test_the_guide_runs_from_a_fail_to_a_pass(cli, tmp_path):
    statuses, said = [], ""
    for kind, body in re.findall(r"```(\w+)\n(.*?)```", GUIDE.read_text(), re.DOTALL):
        if kind == "csv":
            (tmp_path / "cohort.csv").write_text(body)
        elif kind == "sh":
            words = shlex.split(body)[1:]
            status, said = cli(*words, *["formats=[]"] * (words[0] != "personas"))
            statuses.append(status)
        elif kind == "text":
            assert [line for line in body.splitlines() if line not in " ".join(said.split())] == []
        else:
            exec(body, {})
    assert statuses == [0, 1, 0, 0]

    def verdicts(folder):
        found = pl.read_csv(tmp_path / folder / "verdicts.csv")
        return dict(found.select("check", "verdict").rows())

    before, after = verdicts("results/cohort"), verdicts("fit")
    assert (before["level"], "fail" in after.values()) == ("fail", False)
    assert {after[check] for check in ("mix", "level", "spread")} == {"pass"}
    assert (tmp_path / "fit/missing.csv").is_file()
    assert not verify(tmp_path / "fit", recompute=True).changed
