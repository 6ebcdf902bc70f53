import hashlib
import socket
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohort_audit.errors import InputError
from cohort_audit.provenance.files import MIRROR, fetch, sha256
from cohort_audit.provenance.folder import results_folder, write_results
from cohort_audit.provenance.numbers import row_ids
from cohort_audit.provenance.receipt import RECEIPT, receipt_for
from cohort_audit.provenance.tidy import csv_bytes, rounded
from cohort_audit.settings.record import shareable

DATA = b"HEADER RECORD"
PIN = hashlib.sha256(DATA).hexdigest()


@pytest.fixture
def site(tmp_path, monkeypatch):
    monkeypatch.delenv(MIRROR, raising=False)
    (folder := tmp_path / "site").mkdir()
    (folder / "good.xpt").write_bytes(DATA)
    (folder / "altered.xpt").write_bytes(DATA + b"!")
    (folder / "page.xpt").write_bytes(b"\r\n<!DOCTYPE html><title>Not found</title>")
    with ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    ) as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_file_is_downloaded_once_and_checked_every_time(site, tmp_path):
    path = fetch(f"{site}/good.xpt", PIN, tmp_path / "data")
    (tmp_path / "site/good.xpt").unlink()
    assert fetch(f"{site}/good.xpt", PIN, tmp_path / "data").read_bytes() == DATA
    path.write_bytes(b"x")
    with pytest.raises(InputError, match="Delete or replace"):
        fetch(f"{site}/good.xpt", PIN, tmp_path / "data")


@pytest.mark.parametrize(
    ("name", "cause"), [("altered", "is pinned"), ("page", "web page"), ("absent", "answered 404")]
)
def test_a_bad_download_is_named_and_not_found_by_the_next_run(site, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        fetch(f"{site}/{name}.xpt", PIN, tmp_path / "data")
    assert not (tmp_path / f"data/{name}.xpt").exists()


def test_with_no_network_the_mirror_is_offered_and_used(site, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}/good.xpt"
        with pytest.raises(InputError, match=f"Cannot reach.*{MIRROR}"):
            fetch(url, PIN, tmp_path / "data")
        monkeypatch.setenv(MIRROR, str(tmp_path / "site"))
        assert fetch(url, PIN, tmp_path / "data") == tmp_path / "site/good.xpt"


def results(**files):
    return files | {RECEIPT: receipt_for({}, files, {}, {}, []).dumps()}


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_rerun_drops_its_own_leftovers_and_nothing_else(tmp_path):
    write_results(tmp_path, results(a=b"1", b=b"1"))
    (tmp_path / "notes").write_bytes(b"mine")
    write_results(tmp_path, results(a=b"2"))
    assert contents(tmp_path) == results(a=b"2") | {"notes": b"mine"}


@pytest.mark.parametrize("beside", [{}, {RECEIPT: b'{"shop": "lunch"}'}, results(b=b"1")])
def test_someone_elses_file_is_not_overwritten(tmp_path, beside):
    for name, content in (before := beside | {"a": b"mine"}).items():
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match="choose another folder"):
        write_results(tmp_path, results(a=b"1"))
    assert contents(tmp_path) == before


@pytest.mark.parametrize("edited", ["a", "b"], ids=["to be replaced", "to be dropped"])
def test_a_hand_edit_is_not_lost(tmp_path, edited):
    write_results(tmp_path, results(a=b"1", b=b"1"))
    (tmp_path / edited).write_bytes(b"1, and my remark")
    before = contents(tmp_path)
    with pytest.raises(InputError, match="has been edited"):
        write_results(tmp_path, results(a=b"2"))
    assert contents(tmp_path) == before


def test_one_kind_of_results_does_not_displace_another(tmp_path):
    write_results(tmp_path, results(a=b"1"))
    with pytest.raises(InputError, match="another kind"):
        write_results(tmp_path, results(b=b"1"))
    assert contents(tmp_path) == results(a=b"1")


def audit_of(source, out=None):
    """What the command line does, with the source's bytes standing in for its results."""
    with results_folder(out, source) as folder:
        files = {"a": source.read_bytes()}
        inputs = {"corpus": {shareable(source): sha256(source)}}
        write_results(folder, files | {RECEIPT: receipt_for(inputs, files, {}, {}, []).dumps()})
    return (folder / "a").read_bytes()


@pytest.mark.parametrize("working_directory", [".", "a", "b", "elsewhere"])
def test_a_default_folder_belongs_to_one_source(tmp_path, monkeypatch, working_directory):
    for name in ("a", "b", "elsewhere"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "cohort.csv").write_text(name)
    monkeypatch.chdir(tmp_path / working_directory)
    first, namesake = tmp_path / "a/cohort.csv", tmp_path / "b/cohort.csv"
    audit_of(first)
    first.write_text("corrected")
    assert audit_of(first) == b"corrected"
    with pytest.raises(InputError, match="--out"):
        audit_of(namesake)
    with pytest.raises(InputError, match="--out"), results_folder(None, "cohort"):
        pass
    assert Path("results/cohort/a").read_bytes() == b"corrected"
    assert audit_of(namesake, Path("results/cohort")) == audit_of(namesake) == b"b"


def test_a_full_disk_leaves_the_earlier_results_whole(tmp_path, monkeypatch):
    write_results(tmp_path, results(a=b"1", b=b"1"))
    write = Path.write_bytes

    def until_full(path, content):
        if path.name == "b":
            raise OSError(28, "No space left on device")
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", until_full)
    with pytest.raises(OSError, match="No space"):
        write_results(tmp_path, results(a=b"2", b=b"2"))
    assert contents(tmp_path) == results(a=b"1", b=b"1")


@given(
    st.lists(st.tuples(st.text(max_size=4), st.sampled_from(["a.b", "A b", "a_b"])), max_size=12)
)
def test_ids_are_distinct_and_safe_whatever_the_labels(keys):
    ids = row_ids("table", keys)
    assert len(set(ids)) == len(keys)
    assert all(name.count(".") == 2 and not set(name) & set(" /\\'\"$<>;") for name in ids)


@given(st.text(min_size=1), st.floats(-1e300, 1e300))
def test_no_cell_is_a_formula_and_numbers_keep_ten_digits(text, number):
    frame = rounded(pl.DataFrame({"text": [text], "number": [number]}))
    back = pl.read_csv(csv_bytes(frame), schema=frame.schema).row(0)
    assert back[0] in (text, f"'{text}")
    assert back[0][0] not in "=+-@" or float(back[0]) <= 0
    assert back[1] == pytest.approx(number, rel=1e-9)
