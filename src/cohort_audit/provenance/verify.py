"""Checking results, and whichever of their inputs are at hand, against the receipt."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cohort_audit.bundled import RECEIPTS
from cohort_audit.errors import BrokenReceiptError
from cohort_audit.provenance.files import locate, sha256
from cohort_audit.provenance.receipt import BUNDLED, Receipt, read_receipt


@dataclass(frozen=True)
class Verification:
    changed: list[str] = field(default_factory=list)  # One sentence for each fault.
    intact: list[str] = field(default_factory=list)
    not_at_hand: list[str] = field(default_factory=list)  # Inputs that could not be checked.
    # What recomputing could not compare, since the results are an earlier release's.
    earlier_method: list[str] = field(default_factory=list)  # Tables, checked by hash alone.
    new_tables: list[str] = field(default_factory=list)
    revised_verdicts: list[str] = field(default_factory=list)  # Where today's method differs.


def check_files(folder: Path, places: Sequence[Path] = ()) -> Verification:
    try:
        receipt = read_receipt(folder)
    except BrokenReceiptError as error:
        return Verification(changed=[str(error)])
    found = Verification()
    files: list[tuple[str, Path | None, str]] = [
        (name, folder / name, digest) for name, digest in receipt.outputs.items()
    ]
    for inputs in receipt.inputs.values():
        files += [(n, find_input(n, receipt, folder, places), d) for n, d in inputs.items()]
    for name, path, digest in files:
        if path is None:
            found.not_at_hand.append(name)
        elif not path.is_file():
            found.changed.append(f"{path} is missing")
        elif sha256(path) != digest:
            found.changed.append(f"{path} has changed")
        else:
            found.intact.append(name)
    return found


def find_input(name: str, receipt: Receipt, folder: Path, places: Sequence[Path]) -> Path | None:
    """A receipt has no absolute paths, so look where a run would, and beside the results."""
    if name.startswith(BUNDLED):
        return RECEIPTS / name.removeprefix(BUNDLED)
    base = Path(name).name
    candidates = [
        *(path for place in places for path in (place, place / name, place / base)),
        locate(name, Path(receipt.settings["data"])),
        *(near / name for near in (Path(), *folder.resolve().parents[:2])),
    ]
    found = [path for path in candidates if path and path.name == base and path.is_file()]
    # A user's file is known by name alone, so an unrelated namesake must not hide the real one.
    if not places and (digest := receipt.inputs["corpus"].get(name)):
        found.sort(key=lambda path: sha256(path) != digest)
    return found[0] if found else None
