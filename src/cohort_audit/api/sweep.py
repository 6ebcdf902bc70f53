"""Generating and auditing many runs on one store, and comparing them."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from cohort_audit.api.audit import run_audit
from cohort_audit.api.generate import experiment_on, store_of
from cohort_audit.api.results import Audit
from cohort_audit.corpus.corpus import ALL, MAIN
from cohort_audit.corpus.generations import read_store
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.folder import require_writable, write_results
from cohort_audit.provenance.numbers import row_ids
from cohort_audit.provenance.receipt import RECEIPT, receipt_for
from cohort_audit.provenance.tidy import csv_bytes, rounded
from cohort_audit.report.figures.style import saved
from cohort_audit.report.figures.sweep import sweep_figure
from cohort_audit.report.summary import HEADLINES, headlines_of
from cohort_audit.settings.compose import Config
from cohort_audit.settings.multirun import Run, expand, launch, launcher_of
from cohort_audit.settings.record import shareable

_TABLE = "comparison.csv"
_FIGURES = {"png": "comparison.png", "svg": "comparison.svg"}


@dataclass(frozen=True)
class RunResult:
    """What a job hands back. Its audit is on the disk."""

    rows: list[dict[str, Any]]
    added: int = 0
    spent: float = 0
    shortfall: str | None = None
    turned_down: bool = False  # Its draws could not be collected without the user's help.


@dataclass(frozen=True)
class Sweep:
    """A row for each run and model, and where the table, the figure and the audits are."""

    comparison: pl.DataFrame
    folder: Path
    added: int
    spent: float
    shortfalls: dict[str, str]  # Run -> why it lacks draws or has no audit.


def sweep(
    *overrides: str,
    store: str | Path | None = None,
    out: str | Path = "results/sweep",
    config: Config | None = None,
    say: Say = quiet,
    warn: Say = warnings.warn,
) -> Sweep:
    """Cross the overrides that list several values, such as "temperature=0,0.5,1".

    Each run collects what the store lacks and is audited. `max_cost` caps the sweep as a whole.
    """
    runs, shared = prepare(overrides, config, store)
    require_writable(folder := Path(out), [_TABLE, *_FIGURES.values()])
    cautions, paying = [], 0
    for run in runs:
        experiment = experiment_on(run.settings, shared)
        cautions += experiment.check()
        paying += any(need.where and need.missing for need in experiment.needs())
    for caution in dict.fromkeys(cautions):
        warn(caution)

    launcher = launcher_of(overrides)
    say(f"Waiting for {len(runs)} runs on the {launcher} launcher")
    # Only jobs in this process can reach the caller's display.
    heard = say if launcher == "basic" else quiet
    names = row_ids("run", [[run.label] for run in runs])
    jobs = [
        partial(_job, run, shared.resolve(), folder.resolve() / name, max(1, paying), heard)
        for run, name in zip(runs, names, strict=True)
    ]
    results = launch(jobs, overrides, folder / ".hydra")

    shortfalls = {
        run.label: result.shortfall
        for run, result in zip(runs, results, strict=True)
        if result.shortfall
    }
    if all(result.turned_down for result in results):
        raise InputError(results[0].shortfall)
    rows = [row for result in results for row in result.rows]
    floats = dict.fromkeys(HEADLINES, pl.Float64)
    comparison = rounded(pl.DataFrame(rows, schema_overrides=floats, infer_schema_length=None))
    if rows:
        _save(comparison, folder)
    if rows and "temperature" in runs[0].swept:  # Only the runs together show whether it mattered.
        for caveat in read_store(shared, runs[0].settings).caveats:
            warn(caveat)
    added, spent = sum(r.added for r in results), sum(r.spent for r in results)
    return Sweep(comparison, folder, added, spent, shortfalls)


def prepare(
    overrides: Sequence[str], config: Config | None, store: str | Path | None
) -> tuple[list[Run], Path]:
    """The runs, and the store that they share."""
    runs = expand(overrides, config)
    return runs, store_of(runs[0].settings, store)


def _save(comparison: pl.DataFrame, folder: Path) -> None:
    images = saved(sweep_figure(comparison), list(_FIGURES))
    files = {_TABLE: csv_bytes(comparison)} | {_FIGURES[kind]: images[kind] for kind in _FIGURES}
    # Each run's own receipt has its inputs and settings.
    write_results(folder, files | {RECEIPT: receipt_for({}, files, {}, {}, []).dumps()})


def _job(run: Run, store: Path, folder: Path, sharers: int, say: Say) -> RunResult:
    def step(text: str) -> None:
        say(f"[{run.label}] {text}")

    settings = run.settings
    # Jobs on other machines cannot see each other's spend, so each has an equal part of the cap.
    capped = replace(settings, max_cost=settings.max_cost and settings.max_cost / sharers)
    try:
        generation = experiment_on(capped, store).collect(step)
    except InputError as error:
        return RunResult([], shortfall=str(error), turned_down=True)
    advice = generation.stopped or "Rerun to try them again."
    shortfall = f"Draws missing: {generation.missing:,}. {advice}" if generation.missing else None
    result = RunResult([], generation.added, generation.spent, shortfall)
    try:
        corpus = read_store(store, settings, planned=True)
        audit = run_audit(corpus.found_in(shareable(store) + "/"), settings, step)
        audit.save(folder, step)
    except InputError as error:
        return replace(result, shortfall=f"{shortfall or ''} Not audited: {error}".lstrip())
    return replace(result, rows=list(_rows(run, audit, folder.name)))


def _rows(run: Run, audit: Audit, folder: str) -> Iterator[dict[str, Any]]:
    main = audit.corpus.draws.filter(arm=MAIN)
    for (model,), own in main.group_by("model", maintain_order=True):
        verdicts = audit.findings["verdicts"].rows(model=model, framing=ALL)
        yield {
            "run": run.label,
            "model": model,
            **{f"with_{key}": value for key, value in run.swept.items()},
            "draws": len(own),
            "valid": own["problem"].null_count(),
            **headlines_of(model, audit.findings),
            **{verdict["check"]: verdict["verdict"] for verdict in verdicts},
            "folder": folder,
        }
