"""Telling one run's results from another's, and finding them."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cohort_audit.errors import BrokenReceiptError, InputError
from cohort_audit.provenance.folder import RESULTS
from cohort_audit.provenance.receipt import DRAWS, NUMBERS, RECEIPT, read_receipt

NAMING = (NUMBERS, DRAWS)  # The files whose hashes name a run.
_DIGITS = 12


def run_id(hashes: Mapping[str, str]) -> str:
    """A name for a run that depends on what it found, and not on where or when it was written."""
    joined = " ".join(hashes.get(name, "") for name in NAMING)
    return hashlib.sha256(joined.encode()).hexdigest()[:_DIGITS]


def find_run(folder: Path | None, run: str | None) -> Path:
    """The folder of a run, which is the latest in results/ if neither is named."""
    if run is None:
        return folder or _latest()
    others = sorted(path.parent for path in RESULTS.rglob(RECEIPT))
    for candidate in filter(None, [folder, *others]):
        with suppress(InputError, BrokenReceiptError):
            if run_id(read_receipt(candidate).outputs) == run:
                return candidate
    places = f"{folder} or {RESULTS}/" if folder else f"{RESULTS}/"
    raise InputError(
        f"Run {run} is not in {places}. Name its folder with --results. If a later run has "
        "replaced it, copy the command from that run's page."
    )


def _latest() -> Path:
    if not (audits := list(RESULTS.glob(f"*/{NUMBERS}"))):
        raise InputError("There are no results here. Run an audit, or name one with --results.")
    return max(audits, key=lambda path: path.stat().st_mtime).parent
