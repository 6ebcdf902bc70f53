"""Exports of survey tools and of providers' batch APIs, as they are saved."""

import csv
import json
import subprocess
import sys

import polars as pl
import pytest
from cohort_files import ANSWERS, CLEAN, CODES, ITEMS, LABELS, PHQ8, TOTALS, WIDE, content, read

DRAFT = "[3,3,3,3,3,3,3,3]"


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_qualtrics_with_three_rows_of_headings(tmp_path, suffix):
    names = ["ResponseId", "Q2", "Q3", *(f"Q1_{n}" for n in range(1, 9))]
    questions = (f"Over the last 2 weeks...\n - {wording}" for wording in PHQ8.items.values())
    captions = ["Response ID", "What is your gender?", "Race", *questions]
    ids = [json.dumps({"ImportId": name}, separators=",:") for name in names]
    rows = [names, captions, ids, *WIDE.with_columns(ANSWERS.replace_strict(LABELS)).rows()]
    path = tmp_path / f"export.{suffix}"
    if suffix == "csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows(rows)
    else:
        pl.DataFrame([list(map(str, row)) for row in rows[1:]], names, orient="row").write_excel(
            path
        )
    corpus = read(path)
    assert content(corpus).equals(CLEAN)
    assert corpus.draws["line"][0] == {"csv": 12, "xlsx": 4}[suffix]


def test_redcap_with_demographics_on_a_form_of_their_own():
    people = WIDE.select("sex", "race", record_id="id")
    forms = WIDE.select(*ITEMS, record_id="id", redcap_repeat_instrument=pl.lit("phq"))
    frame = pl.concat([people, forms.with_columns(redcap_repeat_instance=1)], how="diagonal")
    corpus = read(frame)
    assert content(corpus).filter(arm="main").equals(CLEAN)
    assert corpus.draws["problem"].to_list()[:24] == ["not asked on this occasion"] * 24


BATCHES = {
    "chat completions": lambda text: {
        "response": {
            "body": {
                "model": "m",
                "choices": [
                    {"message": {"role": "assistant", "content": text, "reasoning": DRAFT}}
                ],
            }
        }
    },
    "responses": lambda text: {
        "response": {
            "body": {
                "model": "m",
                "temperature": 1.0,
                "output": [
                    {"type": "reasoning", "content": [{"type": "reasoning_text", "text": DRAFT}]},
                    {"type": "message", "content": [{"type": "output_text", "text": text}]},
                ],
            }
        }
    },
    "anthropic": lambda text: {
        "result": {
            "message": {
                "model": "m",
                "content": [
                    {"type": "thinking", "thinking": DRAFT},
                    {"type": "text", "text": text},
                ],
            }
        }
    },
    "gemini": lambda text: {
        "response": {
            "modelVersion": "m",
            "candidates": [
                {
                    "content": {
                        "role": "model",
                        "parts": [{"text": DRAFT, "thought": True}, {"text": text}],
                    }
                }
            ],
        }
    },
    "a chat": lambda text: {
        "model": "m",
        "messages": [{"role": "user", "content": DRAFT}, {"role": "assistant", "content": text}],
    },
}


@pytest.mark.parametrize("api", BATCHES)
def test_batch_output_gives_the_answer_and_never_the_draft(tmp_path, api):
    records = [{"response": None, "error": {"message": "expired"}}, BATCHES[api]("")]
    records += [BATCHES[api](str(row)) for row in CODES.tolist()]
    lines = (json.dumps({"custom_id": f"r{n}"} | record) for n, record in enumerate(records))
    (path := tmp_path / "batch.jsonl").write_text("\n".join(lines))
    draws = read(path).draws
    assert draws["total"].to_list() == [None, None, *TOTALS]
    assert set(draws["model"]) == {"m"}


@pytest.mark.skipif(sys.platform != "linux", reason="reads Linux's record of peak memory")
def test_memory_follows_the_columns_that_are_read(tmp_path):
    header, *rows = WIDE.write_csv().splitlines()
    text = [header + "".join(f",v{n}" for n in range(1000)), *(row + ",1" * 1000 for row in rows)]
    (path := tmp_path / "wide.csv").write_text("\n".join(text))
    probe = (
        "import sys, pathlib, cohort_audit; cohort_audit.audit(sys.argv[1], 'reference=null');"
        "print(pathlib.Path('/proc/self/status').read_text().split('VmHWM:')[1].split()[0])"
    )
    assert int(subprocess.check_output([sys.executable, "-c", probe, path])) < 500_000  # In kB.
