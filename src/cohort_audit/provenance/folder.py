"""Writing a folder of results, so that a failed run leaves the earlier ones whole."""

import shutil
import tempfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock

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


def _ours(folder: Path, files: Mapping[str, bytes]) -> set[str]:
    """What an earlier run wrote here. Someone else's file is never overwritten."""
    if (folder / RECEIPT).exists():
        with suppress(BrokenReceiptError):
            return set(read_receipt(folder).outputs)
        return set()
    for name, content in files.items():
        if (folder / name).exists() and (folder / name).read_bytes() != content:
            raise InputError(
                f"{folder / name} exists, and no {RECEIPT} says that an audit wrote it. "
                "Move it, or choose another folder with --out."
            )
    return set()


def _alone_in(folder: Path) -> BaseFileLock:
    """Keep two runs from interleaving their files, without leaving a lock among the results."""
    name = zlib.crc32(bytes(folder.resolve()) + bytes(Path.home()))
    return FileLock(Path(tempfile.gettempdir()) / f"cohort-audit-{name}.lock")
