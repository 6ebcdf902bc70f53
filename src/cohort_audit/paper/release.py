"""The paper's released corpus and temperature control, fetched, checked and read."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from cohort_audit.corpus.corpus import Corpus
from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.paper.temperature_log import read_control_log
from cohort_audit.provenance.files import Say, download, locate, quiet, sha256, write_whole
from cohort_audit.settings.instrument import Instrument, breaks_gateway
from cohort_audit.settings.publication import Release, ReleasedFile
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import open_table

_NOT_THE_RELEASE = "is not the paper's release"


def read_release(settings: Settings, local: Path | None, say: Say = quiet) -> Corpus:
    """Read the release, downloading what is missing; or read `local` and download nothing.

    A fetched file must be as documented. A local one that is not is read with a caveat.
    """
    release = settings.release
    if release is None or release.instrument != settings.instrument.name:
        raise InputError(
            f"This study has no release for the {settings.instrument.label}. Run `reproduce paper` "
            "with its own instrument, or `audit FILE`."
        )
    path = local or _obtain(release.corpus, settings.data, say)
    log = (
        locate(release.control.name, local.parent)
        if local
        else _obtain(release.control, settings.data, say)
    )

    say(f"Reading {path.name}")
    corpus = _read_corpus(path, release, settings)
    files = [(path, release.corpus, corpus.draws)]
    notes = [f"There is no temperature control: {release.control.name} is not beside the corpus."]
    if log:
        control = read_control_log(log, release, settings.instrument)
        files.append((log, release.control, control))
        corpus = replace(corpus, draws=_with_control(corpus, control))
        notes = [f"Temperature control: {control.height:,} draws kept from {log.name}."]

    inputs, strangers = {}, []
    for source, documented, draws in files:
        inputs[source.name] = digest = sha256(source)
        fault = _file_fault(source, documented, settings.data) or _content_fault(
            draws, documented, settings.instrument
        )
        if fault and not local:
            raise _refusal(source, fault)
        if fault:
            strangers.append(f"{source.name} {_NOT_THE_RELEASE}: {fault}. It is analysed as it is.")
            continue
        notes.append(f"{source.name} has the documented size and invariants. SHA-256: {digest}.")
        if not local and not (record := _record(documented, settings.data)).exists():
            write_whole(record, f"{digest}  {documented.name}\n".encode())
    return replace(
        corpus,
        inputs=inputs,
        notes=(*strangers, *corpus.notes, *notes),
        caveats=(*strangers, *release.terms, *corpus.caveats),
    )


def _obtain(documented: ReleasedFile, folder: Path, say: Say) -> Path:
    if path := locate(documented.name, folder):
        if fault := _file_fault(path, documented, folder):
            raise _refusal(path, fault)
        return path
    # Held apart until it is checked, so that a bad download is never found by the next run.
    arrived = folder / f"unchecked-{documented.name}"
    write_whole(arrived, download(documented.url, say))
    if fault := _file_fault(arrived, documented, folder):
        raise _refusal(arrived, fault)
    return arrived.replace(folder / documented.name)


def _read_corpus(path: Path, release: Release, settings: Settings) -> Corpus:
    layout = settings.file
    names = open_table(
        path, header=layout.header, sheet=layout.sheet, encoding=layout.encoding
    ).columns
    companions = {key: name for key, name in release.companions.items() if name in names}
    ignore = () if _file_fault(path, release.corpus, settings.data) else release.ignore
    layout = replace(
        layout, companions=companions | layout.companions, ignore=layout.ignore + ignore
    )
    return read_cohort(path, replace(settings, file=layout))


def _with_control(corpus: Corpus, control: pl.DataFrame) -> pl.DataFrame:
    traits = corpus.draws.select("persona", *corpus.axes).unique("persona")
    described = control.join(traits, on="persona", how="left", maintain_order="left")
    shared = [name for name in corpus.draws.columns if name in described.columns]
    return pl.concat([corpus.draws, described.select(shared)], how="diagonal")


def _record(documented: ReleasedFile, folder: Path) -> Path:
    return folder / f"{documented.name}.sha256"


def _file_fault(path: Path, documented: ReleasedFile, folder: Path) -> str | None:
    size = path.stat().st_size
    if size < 2 * documented.size:  # Line ends and multibyte characters could explain the rest.
        size = len(path.read_text("utf-8", errors="replace"))
    if size != documented.size:
        return f"its size is {size:,}, not {documented.size:,}"
    record = _record(documented, folder)
    pin = documented.sha256 or (record.exists() and record.read_text().partition(" ")[0])
    if pin and (digest := sha256(path)) != pin:
        origin = "pinned" if documented.sha256 else f"recorded in {record.name}"
        return f"its SHA-256 is {digest}, but {pin} is {origin}"
    return None


def _content_fault(
    draws: pl.DataFrame, documented: ReleasedFile, instrument: Instrument
) -> str | None:
    found = _invariants(draws, instrument)
    faults = [
        f"{name.replace('_', ' ')} is {found.get(name, 'unknown')}, not {expected}"
        for name, expected in documented.invariants.items()
        if found.get(name) != expected
    ]
    return "; ".join(faults) or None


def _invariants(draws: pl.DataFrame, instrument: Instrument) -> dict[str, int]:
    cells = draws.group_by("arm", "model", "framing", "persona").len()["len"].to_list()
    scored = draws.drop_nulls("total")
    elevated = scored.filter(pl.col("total") >= instrument.threshold)
    found = {
        "rows": draws.height,
        "scored": scored.height,
        "largest_framing": max(draws["framing"].unique_counts(), default=0),
        "cells": len(cells),
        "largest_cell": max(cells, default=0),
        "elevated": elevated.height,
        "top_band": scored.filter(pl.col("total") >= max(instrument.bands, default=0)).height,
    }
    if instrument.gateway and set(instrument.columns) <= set(draws.columns):
        sums = scored.select(instrument.columns).to_numpy().sum(axis=1)
        violations = breaks_gateway(elevated.select(instrument.columns).to_numpy(), instrument)
        found["above_scale"] = int((sums > instrument.totals[-1]).sum())
        found["gateway_violations"] = int(violations.sum())
    return found


def _refusal(path: Path, fault: str) -> InputError:
    return InputError(
        f"{path} {_NOT_THE_RELEASE}: {fault}. Delete it and rerun, or analyse a copy of the corpus "
        "as it is with --corpus FILE."
    )
