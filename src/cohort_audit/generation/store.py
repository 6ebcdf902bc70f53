"""The store of generations: append-only JSON Lines, one file for each writer."""

import gzip
import json
import os
import uuid
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cohort_audit.generation.plan import Cell

FORMAT = 1


def records(store: Path) -> Iterator[dict[str, Any]]:
    """Yield every whole line of the store."""
    for path in sorted(store.glob("*.jsonl*")):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rb") as lines:
            yield from (json.loads(line) for line in lines if line.endswith(b"\n"))


class Writer:
    """Appends attempts to a file of its own, and compresses it on a clean exit."""

    def __init__(self, store: Path, name: str) -> None:
        store.mkdir(parents=True, exist_ok=True)
        self._path = store / f"{name}-{uuid.uuid4().hex[:8]}.jsonl"
        self._file = self._path.open("xb")
        self._described: set[str] = set()

    def append(self, cell: Cell, setup: dict[str, Any], attempts: Iterable[dict[str, Any]]) -> None:
        lines = []
        if cell.id not in self._described:
            self._described.add(cell.id)
            lines.append({"type": "cell", "cell": cell.id, **asdict(cell), "setup": setup})
        lines += [
            {"type": "attempt", "key": cell.key(attempt["draw"]), "cell": cell.id, **attempt}
            for attempt in attempts
        ]
        text = "".join(
            json.dumps({"format": FORMAT, **line}, separators=(",", ":")) + "\n" for line in lines
        )
        self._file.write(text.encode())
        self._file.flush()
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()
        self._path.with_suffix(".jsonl.gz").write_bytes(gzip.compress(self._path.read_bytes(), mtime=0))
        self._path.unlink()
