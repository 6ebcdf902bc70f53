"""Follow each guide: save its files, run its commands, and look for the output that it shows."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from cohort_audit import verify
from cohort_audit.cli import app

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.parametrize("guide", ["your-cohort.md", "your-instrument.md", "your-survey.md"])
def test_the_examples_run_as_written(guide, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(
        r"(?:`([\w.]+)`[^`]*?:\n\n)?```(\w+)\n(.*?)```", (DOCS / guide).read_text(), re.DOTALL
    )
    assert [kind for _, kind, _ in blocks].count("text") == 2
    for name, kind, body in blocks:
        if kind == "sh":
            result = CliRunner().invoke(
                app, [*shlex.split(body)[1:], "formats=[]"], catch_exceptions=False
            )
            assert result.exit_code == 0
        elif kind == "text":
            assert [line for line in body.splitlines() if line not in result.output] == []
        else:
            (tmp_path / name).write_text(body)


def test_the_python_example_runs_as_written(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (example,) = re.findall(r"```python\n(.*?)```", (DOCS / "python.md").read_text(), re.DOTALL)
    exec(example, {})
    assert (tmp_path / "results/mine/report.html").is_file()


def test_the_committed_controls_match_their_receipt():
    assert not verify(DOCS.parent / "receipts/controls").changed
