"""`personas` and `reweight`."""

from pathlib import Path
from typing import Annotated

import typer

from cohort_audit.cli.console import ConfigFile, Overrides, progress, tell
from cohort_audit.errors import InputError


def personas(
    n: Annotated[int, typer.Argument(help="How many people to draw.", metavar="N")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A new .csv or .parquet file.")],
    overrides: Overrides = None,
    oversample: Annotated[
        list[str] | None,
        typer.Option(
            metavar="GROUP=TIMES",
            help="Draw a group more often, as in asian=4 or ill=3, and write weights that undo it.",
        ),
    ] = None,
    config: ConfigFile = None,
) -> None:
    """Draw people from the survey, with their answers and a profile for any prompt."""
    from cohort_audit.api.personas import write_personas

    factors, notes = dict(map(_factor, oversample or ())), list[str]()
    with progress() as say:
        write_personas(out, n, overrides or (), factors, config, say, notes.append)
    for note in notes:
        tell(note)
    tell("Their answers are right by construction, and are no credit to a model.")
    tell(f"Personas: {out}")


def _factor(text: str) -> tuple[str, float]:
    group, _, times = text.rpartition("=")
    try:
        return group, float(times)
    except ValueError:
        raise InputError(
            f"--oversample {text!r} is not a group and a factor. Write them as in asian=4."
        ) from None
