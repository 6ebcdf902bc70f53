"""`sweep`: generate, audit and compare several runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cohort_audit.cli import console
from cohort_audit.cli.console import ConfigFile, plain, progress, split_study, tell
from cohort_audit.cli.generate import BaseUrl, DryRun, ModelName, Store, resumable, show_needs

if TYPE_CHECKING:
    from cohort_audit.api.sweep import Sweep

_SHOWN = {
    "valid": ("valid", "count"),
    "mean": ("mean", "points"),
    "residual": ("residual", "points"),
    "sd": ("SD", "points"),
    "flip": ("flip %", "%"),
}


def sweep(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            help="A study, then overrides. Those with several values are crossed: "
            "temperature=0,0.5,1 model=a,b. Add hydra/launcher=joblib or submitit_slurm.",
            metavar="[STUDY] [KEY=A,B]...",
        ),
    ] = None,
    model: ModelName = None,
    base_url: BaseUrl = None,
    store: Store = None,
    out: Annotated[Path, typer.Option(help="Where to write.")] = Path("results/sweep"),
    dry_run: DryRun = False,
    config: ConfigFile = None,
) -> None:
    """Generate, audit and compare runs over models, temperatures, framings or cohorts."""
    from cohort_audit.api import sweep as api
    from cohort_audit.api.generate import experiment_on, naming
    from cohort_audit.generation.meter import dollars

    study, given = split_study(words)
    overrides = [*naming(study, model, base_url), *given]
    if dry_run:
        runs, shared = api.prepare(overrides, config, store)
        for run in runs:
            tell(f"[{run.label}]")
            show_needs(experiment_on(run.settings, shared))
        tell("\nA draw that several runs need is bought once. The runs share max_cost equally.")
        return
    with resumable(), progress() as say:
        result = api.sweep(*overrides, store=store, out=out, config=config, say=say, warn=tell)
    if not result.comparison.is_empty():
        _show_comparison(result)
    for label, shortfall in result.shortfalls.items():
        tell(f"[{label}] {shortfall}")
    spent = f", for {dollars(result.spent)}" if result.spent else ""
    tell(f"Draws added: {result.added:,}{spent}.")
    if result.shortfalls:
        raise typer.Exit(1)


def _show_comparison(result: "Sweep") -> None:
    from rich import box
    from rich.table import Column, Table

    from cohort_audit.report.exports import figure_text

    labels = ["run"] if result.comparison["run"].is_unique().all() else ["run", "model"]
    grid = Table(
        *(Column(label, overflow="fold") for label in labels),
        *(Column(heading, justify="right", no_wrap=True) for heading, _ in _SHOWN.values()),
        box=box.SIMPLE_HEAD,
    )
    for row in result.comparison.to_dicts():
        figures = (figure_text(row[column], unit) for column, (_, unit) in _SHOWN.items())
        grid.add_row(*(plain(row[label]) for label in labels), *figures)
    console.out.print(grid)
    tell(f"Table and figure: {result.folder / 'comparison.csv'}, .png and .svg")
