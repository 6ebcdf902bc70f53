"""The bundled study, from its store to its page."""

import os
import re
import shutil
import subprocess
import sys
from html import unescape

import polars as pl
import pytest

from cohort_audit.analysis.checks import CHECKS
from cohort_audit.bundled import RECEIPTS
from cohort_audit.provenance.differences import differences, read_fields
from cohort_audit.provenance.explain import Lineage
from cohort_audit.provenance.receipt import read_receipt
from cohort_audit.settings.compose import compose_study

pytestmark = pytest.mark.xdist_group("bundled")
MODELS = compose_study("open-models").model


def test_it_runs_every_analysis_on_the_whole_corpus(bundled):
    values = dict(Lineage(bundled).numbers.select("id", "value").rows())
    assert values["corpus.valid"] == len(MODELS) * 120 * 2 * 30
    assert set(pl.read_csv(bundled / "tables/not_computed.csv")["table"]) == {
        "failures",
        "mix",
        "set_aside",
        "problems",
    }
    assert len(list(bundled.glob("figures/figure[1-4]_*.png"))) == 4
    verdicts = pl.read_csv(bundled / "verdicts.csv")
    assert verdicts.columns[:5] == ["model", "framing", "check", "verdict", "reason"]
    assert verdicts.height == len(MODELS) * 3 * len(CHECKS)
    weak = verdicts.filter(model="smollm2-360m", framing="all", check="structure")
    assert weak["verdict"].item() == "fail"


def test_it_gives_the_committed_numbers(bundled):
    committed, fresh = (
        read_fields((folder / "numbers.csv").read_bytes()).drop("reason")
        for folder in (RECEIPTS / "open-models", bundled)
    )
    assert differences(committed, fresh, ["id"], 1e-6) == []
    assert read_receipt(RECEIPTS / "open-models").inputs == read_receipt(bundled).inputs


def test_another_run_gives_the_same_bytes(bundled, tmp_path):
    threads = dict.fromkeys(("POLARS_MAX_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "5")
    subprocess.run(
        [sys.executable, "-m", "cohort_audit", "reproduce", "--out", "some where"],
        env=os.environ | threads | {"TZ": "Pacific/Auckland", "PYTHONHASHSEED": "7"},
        cwd=tmp_path,
        check=True,
    )
    again = tmp_path / "some where"
    assert read_receipt(again).outputs == read_receipt(bundled).outputs
    assert (again / "receipt.json").read_bytes() == (bundled / "receipt.json").read_bytes()
    assert not re.search(r'"/|:\\\\', (again / "receipt.json").read_text())


def test_the_page_is_self_contained_and_each_number_on_it_is_in_the_tables(bundled):
    page, ids = (bundled / "report.html").read_text(), set(Lineage(bundled).numbers["id"])
    assert not re.search(r'(src|href)="(?!data:|#)|@import|url\(', page)
    assert all(caveat in unescape(page) for caveat in compose_study("open-models").caveats)
    assert re.findall("<h2>(.*?)</h2>", page)[0] == "Do the paper's findings replicate?"
    assert page.count("<img alt=") == page.count("<img") == len(list(bundled.glob("figures/*.svg")))
    assert set(re.findall(r'data-id="([^"]+)"', page)) <= ids


# It runs in a frame as wide as a phone, since a headless window cannot be that narrow.
PROBE = """
<iframe src="report.html" width="360" height="700"></iframe><pre></pre>
<script>onload = () => {
  const page = frames[0].document, root = page.documentElement;
  page.querySelector('[data-id="corpus.valid"]').click();
  document.querySelector("pre").textContent = [
    root.scrollWidth <= root.clientWidth ? "fits" : "overflows",
    [...page.images].every((image) => image.naturalWidth) ? "drawn" : "broken",
    page.querySelector("dialog[open]").innerText,
  ].join(" ");
};</script>
"""


def test_in_a_browser_it_fits_a_phone_and_a_click_shows_the_receipt(bundled, tmp_path):
    if not (browser := shutil.which("chromium")):
        pytest.skip("needs Chromium")
    shutil.copy(bundled / "report.html", tmp_path)
    (tmp_path / "probe.html").write_text(PROBE)
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-sync", "dump-dom"]
    flags += ["disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", "allow-file-access-from-files"]
    flags += [f"user-data-dir={tmp_path / 'profile'}", *["no-sandbox"] * (os.geteuid() == 0)]
    command = [browser, *(f"--{flag}" for flag in flags), (tmp_path / "probe.html").as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stdout
    assert "<pre>fits drawn" in shown
    assert f"{len(MODELS) * 7200:,} rows of draws.parquet" in shown
    assert "cohort-audit explain corpus.valid" in shown
