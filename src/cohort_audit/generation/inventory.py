"""What a store already holds of a plan, in a few bytes for each draw."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from cohort_audit.generation import store as stored
from cohort_audit.generation.plan import Cell, route
from cohort_audit.generation.records import REPLIED, CellLine, Outcome


@dataclass(slots=True)
class Progress:
    """One cell's attempts. Bit n of a mask stands for draw n."""

    answered: int = 0
    failed: int = 0
    failures: Counter[Outcome] = field(default_factory=Counter)
    cost: float = 0.0
    costed: bool = False


class Inventory:
    """Tallies of the planned cells, and the host that first served each route."""

    def __init__(self, store: Path, cells: Iterable[Cell]) -> None:
        self.store = store
        self.progress_of = {cell.id: Progress() for cell in cells}
        self.hosts: dict[str, str] = {}
        self._routes: dict[str, str] = {}  # Of the cells whose host is yet to be looked at.
        self._lines_read: Counter[str] = Counter()
        self._finished: set[Path] = set()
        self.refresh()

    def refresh(self) -> None:
        """Take in the lines that were written since the last look."""
        for path in stored.files(self.store):
            if path not in self._finished:
                self._read(path)
            if path.suffix == ".gz":
                self._finished.add(path)

    def count_missing(self, cells: Iterable[Cell]) -> int:
        return sum(self._missing(cell).bit_count() for cell in cells)

    def missing_by_cell(self, cells: Iterable[Cell]) -> Iterator[tuple[Cell, int]]:
        """Yield the draws that lack an answer, finishing each cell before the next."""
        for cell in cells:
            mask = self._missing(cell)
            yield from ((cell, draw) for draw in range(mask.bit_length()) if mask >> draw & 1)

    def missing_in_rounds(self, cells: Sequence[Cell]) -> Iterator[tuple[Cell, int]]:
        """Yield them round by round, so that neither a stop nor drift favours some personas.

        Draws that failed before come last, so that they cannot hold up the untried.
        """
        missing = [(cell, self._missing(cell), self.progress_of[cell.id].failed) for cell in cells]
        untried = [(cell, mask & ~failed) for cell, mask, failed in missing if mask & ~failed]
        tried = [(cell, mask & failed) for cell, mask, failed in missing if mask & failed]
        for masks in (untried, tried):
            for draw in range(max((mask.bit_length() for _, mask in masks), default=0)):
                yield from ((cell, draw) for cell, mask in masks if mask >> draw & 1)

    def _missing(self, cell: Cell) -> int:
        return ((2 << cell.draws) - 2) & ~self.progress_of[cell.id].answered

    def _read(self, path: Path) -> None:
        name = path.name.removesuffix(".gz")
        count = self._lines_read[name]
        for line in islice(stored.read(path), count, None):
            count += 1
            if isinstance(line, CellLine):
                self._routes[line.cell] = route(line.request)
                continue
            if line.host and line.cell in self._routes and line.outcome in REPLIED:
                self.hosts.setdefault(self._routes.pop(line.cell), line.host)
            if (progress := self.progress_of.get(line.cell)) is None:
                continue
            if line.outcome is Outcome.ANSWER:
                progress.answered |= 1 << line.draw
            else:
                progress.failed |= 1 << line.draw
                progress.failures[line.outcome] += 1
            if line.cost is not None:
                progress.cost += line.cost
                progress.costed = True
        self._lines_read[name] = count
