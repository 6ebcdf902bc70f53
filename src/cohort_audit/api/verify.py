"""Verifying a folder of results by its hashes, and by computing its numbers again."""

from collections.abc import Sequence
from pathlib import Path

from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.receipt import DRAWS, NUMBERS, read_receipt
from cohort_audit.provenance.verify import Verification, check_files, find_input

TOLERANCE = 1e-6  # Machines and library versions differ in the last few of ten digits.


def verify(
    results: str | Path,
    inputs: Sequence[str | Path] = (),
    recompute: bool = False,
    tolerance: float = TOLERANCE,
    say: Say = quiet,
) -> Verification:
    """Name whatever differs from the receipt. `inputs` are further places to look for inputs."""
    folder, places = Path(results), [Path(place) for place in inputs]
    if absent := [place for place in places if not place.exists()]:
        raise InputError(f"{absent[0]} does not exist. Name an input file, or a folder of them.")
    found = check_files(folder, places)
    if recompute and not found.changed:
        found.changed.extend(_recomputed(folder, places, tolerance, say))
    return found


def _recomputed(folder: Path, places: list[Path], tolerance: float, say: Say) -> list[str]:
    import polars as pl

    from cohort_audit.api.audit import run_audit
    from cohort_audit.corpus.corpus import Corpus
    from cohort_audit.provenance.explain import Lineage
    from cohort_audit.provenance.numbers import differences
    from cohort_audit.settings.personas import Axis
    from cohort_audit.settings.record import validate
    from cohort_audit.settings.schema import Settings

    receipt = read_receipt(folder)
    if (survey := receipt.settings["reference"]) and survey["file"]:
        if (path := find_input(survey["file"], receipt, folder, places)) is None:
            raise InputError(f"Recomputing needs {survey['file']}. Say where it is with --inputs.")
        survey["file"] = path
    axes = {name: validate(Axis, axis) for name, axis in receipt.axes.items()}
    corpus = Corpus(pl.read_parquet(folder / DRAWS, glob=False), axes)
    again = run_audit(corpus, validate(Settings, receipt.settings), say).numbers
    return [f"{NUMBERS}: {line}" for line in differences(Lineage(folder).numbers, again, tolerance)]
