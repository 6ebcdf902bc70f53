"""Writing a folder of results, so that no run destroys what it did not write."""

import hashlib
import os
import shutil
import tempfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from cohort_audit.errors import BrokenReceiptError, InputError
from cohort_audit.provenance.files import sha256
from cohort_audit.provenance.names import slug
from cohort_audit.provenance.receipt import RECEIPT, Receipt, read_receipt

RESULTS = Path("results")
_OWNER = ".source"  # Not in the receipt, whose bytes must not depend on where files lie.


def write_results(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write every file aside, then move them in and drop the last run's leftovers."""
    folder.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".writing-", dir=folder))
    try:
        for name, content in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(content)
        with _alone_in(folder):
            stale = _replaceable(folder, files) - files.keys()
            for name in sorted(files, key=lambda name: name == RECEIPT):
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)
            for name in stale:
                if (folder / name).resolve().is_relative_to(folder.resolve()):
                    (folder / name).unlink(missing_ok=True)
            (folder / _OWNER).unlink(missing_ok=True)
    finally:
        shutil.rmtree(staging)


def require_writable(folder: Path, names: Collection[str] = ()) -> None:
    """Refuse before the work is done, not after. `names` are files that it will write."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        cause = "read-only" if nearest.is_dir() else "not a folder"
        raise InputError(f"{nearest} is {cause}. Choose another place with --out.")
    if folder.exists():
        with _alone_in(folder):
            _replaceable(folder, dict.fromkeys(names))


@contextmanager
def results_folder(out: Path | None, source: Path | str) -> Iterator[Path]:
    """Where to write the results of a file or store, or of the study with this name.

    Several sources can have one name, so results/NAME belongs to the first that wrote there.
    """
    if isinstance(source, Path):
        name, owner = source.resolve().stem, os.fsencode(source.resolve())
    else:
        name, owner = source, source.encode()
    default, digest = RESULTS / slug(name), hashlib.sha256(owner).hexdigest()
    require_writable(folder := out or default)
    outputs = wrote.outputs if (wrote := _intact_receipt(folder)) else {}
    if isinstance(source, Path) and source.resolve() in [(folder / n).resolve() for n in outputs]:
        raise InputError(f"Writing to {folder} would delete {source}. Choose another --out.")
    earlier = None if out else _intact_receipt(folder)
    if earlier and not _is_owner(folder, earlier, source, digest):
        raise InputError(
            f"{folder} holds results that may not be those of {source}. Choose another folder "
            f"with --out, or replace them with --out {folder}."
        )
    yield folder
    if folder.resolve() == default.resolve():
        (folder / _OWNER).write_text(digest)


def _is_owner(folder: Path, receipt: Receipt, source: Path | str, digest: str) -> bool:
    if (folder / _OWNER).is_file() and (folder / _OWNER).read_text() == digest:
        return True
    # The project has been moved, or another kind of run wrote here, so go by what it read.
    read = receipt.inputs.get("corpus", {})
    if isinstance(source, str):
        return receipt.settings.get("name") == source
    if source.is_file() and list(read.values()) == [sha256(source)]:
        return True
    # A bare name is also what a receipt calls a file outside the working directory.
    paths = [Path(name) for name in read if "/" in name]
    return any(path.resolve().is_relative_to(source.resolve()) for path in paths)


def _replaceable(folder: Path, files: Mapping[str, bytes | None]) -> set[str]:
    """What an earlier run wrote here. To lose anything else by writing `files` is an error."""
    receipt = _intact_receipt(folder)
    written = receipt.outputs if receipt else {}
    for name in sorted({*files, *written} - ({RECEIPT} if receipt else set())):
        path = folder / name
        if not path.exists() or sha256(path) == written.get(name):
            continue
        if path.read_bytes() != files.get(name):
            cause = (
                "has been edited since a run wrote it"
                if name in written
                else f"exists, and no intact {RECEIPT} says that a run wrote it"
            )
            raise InputError(
                f"{path} {cause}. Move or delete it, or choose another folder with --out."
            )
    if written and files and not written.keys() & files.keys():
        raise InputError(
            f"{folder} holds another kind of results. Delete them, or choose another folder "
            "with --out."
        )
    return {RECEIPT, *written}


def _intact_receipt(folder: Path) -> Receipt | None:
    try:
        return read_receipt(folder)
    except (BrokenReceiptError, InputError):
        return None


def _alone_in(folder: Path) -> AbstractContextManager[object]:
    """Keep two runs from interleaving their files, without leaving a lock among the results."""
    from filelock import FileLock

    name = zlib.crc32(bytes(folder.resolve()) + bytes(Path.home()))
    return FileLock(Path(tempfile.gettempdir()) / f"cohort-audit-{name}.lock")
