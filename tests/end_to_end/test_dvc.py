"""The pipeline, in a copy of the checkout that has no raw data."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest
import yaml

from cohort_audit.settings.compose import compose

ROOT = Path(__file__).parents[2]
needs_dvc = pytest.mark.skipif(not find_spec("dvc"), reason="needs the `dvc` extra")


def load(name):
    return yaml.safe_load((ROOT / name).read_text())


def clone(folder):
    for name in ("conf", "receipts", "src", ".dvc"):
        shutil.copytree(
            ROOT / name, folder / name, ignore=shutil.ignore_patterns("__py*", "tmp", "cache")
        )
    for name in ("dvc.yaml", "dvc.lock", "params.yaml", "data.dvc", ".dvcignore"):
        shutil.copy(ROOT / name, folder)
    (folder / ".dvc/config.local").write_text(
        f"[core]\nno_scm = true\nsite_cache_dir = {folder / '.dvc/tmp'}\n"
    )
    return folder


def dvc(folder, *words):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    # An unusable proxy on loopback makes any download fail without leaving the machine.
    env = os.environ | {
        "PATH": path,
        "COHORT_AUDIT_MIRROR": "",
        "https_proxy": "http://127.0.0.1:1",
    }
    done = subprocess.run(
        [sys.executable, "-m", "dvc", *words], cwd=folder, env=env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def stale(folder):
    """The stages with changes, leaving out results/, which a clone does not have."""
    return {
        stage
        for stage, changes in json.loads(dvc(folder, "status", "--json", "dvc.yaml")).items()
        for change in changes
        if isinstance(change, str)
        or any(set(paths) - {"results/open-models"} for paths in change.values())
    }


def test_params_yaml_is_generated_from_conf(cli):
    assert cli("settings") == (0, (ROOT / "params.yaml").read_text()), (
        "run: cohort-audit settings > params.yaml"
    )


def test_no_output_overlaps_the_generations():
    outs = [
        Path(out["path"]) for stage in load("dvc.lock")["stages"].values() for out in stage["outs"]
    ]
    store = Path("receipts/generations")
    assert outs
    assert not any(out.is_relative_to(store) or store.is_relative_to(out) for out in outs)


def test_data_dvc_lists_the_pinned_files(mirror):
    pinned = {name for cycle in compose().reference.catalogue.values() for name in cycle.files}
    listed = {Path(out["path"]).name: out["md5"] for out in load("data.dvc")["outs"]}
    assert listed == {
        name: hashlib.md5((mirror / name).read_bytes()).hexdigest() for name in pinned
    }


@needs_dvc
def test_the_lock_is_fresh_and_a_setting_stales_only_the_stages_that_read_it(tmp_path):
    folder = clone(tmp_path)
    params = load("params.yaml")
    (folder / "params.yaml").write_text(yaml.safe_dump(params | {"concurrency": 3}))
    assert stale(folder) == set(), "run: dvc repro"
    (folder / "params.yaml").write_text(yaml.safe_dump(params | {"seed": 1}))
    with (folder / "conf/instrument/phq2.yaml").open("a") as instrument:
        instrument.write("reversed: [interest]\n")
    assert stale(folder) == {"audit", "reduce@phq2"}


@needs_dvc
def test_repro_rebuilds_deleted_results_without_raw_data(tmp_path):
    folder = clone(tmp_path)
    (folder / "receipts/open-models/metrics.json").unlink()
    assert "Running stage 'reduce" not in dvc(folder, "repro")
    assert (folder / "results/open-models/report.html").is_file()
    assert "corpus.mean_total" in dvc(folder, "metrics", "show", "--json")


@needs_dvc
def test_a_snapshot_of_a_store_travels_through_a_remote(tmp_path):
    ours, theirs = clone(tmp_path / "ours"), clone(tmp_path / "theirs")
    store = ours / "receipts/generations/open-models"
    shutil.copytree(store, ours / "snapshot")
    dvc(ours, "remote", "add", "--default", "team", str(tmp_path / "remote"))
    dvc(ours, "add", "snapshot")
    dvc(ours, "push", "snapshot.dvc")
    for name in ("snapshot.dvc", ".dvc/config"):
        shutil.copy(ours / name, theirs / name)
    dvc(theirs, "pull", "snapshot.dvc")
    pulled = {path.name: path.read_bytes() for path in (theirs / "snapshot").iterdir()}
    assert pulled == {path.name: path.read_bytes() for path in store.iterdir()}
