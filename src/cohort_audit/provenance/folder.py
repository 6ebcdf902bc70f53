"""Writing a folder of results, so that a failed run leaves the earlier ones whole."""

import os
import shutil
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from cohort_audit.errors import BrokenReceiptError, InputError
from cohort_audit.provenance.receipt import RECEIPT, read_receipt


def write_results(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write every file aside, then move them in and drop the last run's leftovers."""
    folder.mkdir(parents=True, exist_ok=True)
    staging = Path(tempfile.mkdtemp(prefix=".writing-", dir=folder))
    try:
        for name, content in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            (staging / name).write_bytes(content)
        with _alone_in(folder):
            stale = _ours(folder, files) - files.keys()
            for name in sorted(files, key=lambda name: name == RECEIPT):
                (folder / name).parent.mkdir(exist_ok=True)
                (staging / name).replace(folder / name)
            for name in stale:
                if (folder / name).resolve().is_relative_to(folder.resolve()):
                    (folder / name).unlink(missing_ok=True)
    finally:
        shutil.rmtree(staging)


def require_writable(folder: Path) -> None:
    """Refuse before the work is done, not after."""
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        cause = "read-only" if nearest.is_dir() else "not a folder"
        raise InputError(f"{nearest} is {cause}. Choose another place with --out.")


def _ours(folder: Path, files: Mapping[str, bytes]) -> set[str]:
    """What an earlier run wrote here. Someone else's file is never overwritten."""
    ours: set[str] = set()
    with suppress(BrokenReceiptError, InputError):
        ours = {RECEIPT, *read_receipt(folder).outputs}
    for name in sorted(files.keys() - ours):
        if (folder / name).exists() and (folder / name).read_bytes() != files[name]:
            raise InputError(
                f"{folder / name} exists, and no intact {RECEIPT} says that a run wrote it. "
                "Move or delete it, or choose another folder with --out."
            )
    return ours


def _alone_in(folder: Path) -> AbstractContextManager[object]:
    """Keep two runs from interleaving their files, without leaving a lock among the results."""
    from filelock import FileLock

    name = zlib.crc32(bytes(folder.resolve()) + bytes(Path.home()))
    return FileLock(Path(tempfile.gettempdir()) / f"cohort-audit-{name}.lock")
