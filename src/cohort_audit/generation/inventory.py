"""What a store already holds of a plan, in a few bytes for each draw."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from cohort_audit.generation import store as stored
from cohort_audit.generation.plan import Request, route
from cohort_audit.generation.records import REPLIED, Outcome, RequestLine


@dataclass(slots=True)
class Progress:
    """One request's attempts. Bit n of a mask stands for draw n."""

    answered: int = 0
    failed: int = 0
    failures: Counter[Outcome] = field(default_factory=Counter)
    cost: float = 0.0
    costed: bool = False


class Inventory:
    """Tallies of the planned requests, and the host that first served each route."""

    def __init__(self, store: Path, requests: Iterable[Request]) -> None:
        self.store = store
        self.progress_of = {request.id: Progress() for request in requests}
        self.hosts: dict[str, str] = {}
        self._routes: dict[str, str] = {}  # Of the requests whose host is yet to be looked at.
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

    def count_missing(self, requests: Iterable[Request]) -> int:
        return sum(self._missing(request).bit_count() for request in requests)

    def missing_by_request(self, requests: Iterable[Request]) -> Iterator[tuple[Request, int]]:
        """Yield the draws that lack an answer, finishing each request before the next."""
        for request in requests:
            mask = self._missing(request)
            yield from ((request, draw) for draw in range(mask.bit_length()) if mask >> draw & 1)

    def missing_in_rounds(self, requests: Sequence[Request]) -> Iterator[tuple[Request, int]]:
        """Yield them round by round, so that neither a stop nor drift favours some personas.

        Draws that failed before come last, so that they cannot hold up the untried.
        """
        missing = [
            (request, self._missing(request), self.progress_of[request.id].failed)
            for request in requests
        ]
        untried = [(request, mask & ~failed) for request, mask, failed in missing if mask & ~failed]
        tried = [(request, mask & failed) for request, mask, failed in missing if mask & failed]
        for masks in (untried, tried):
            for draw in range(max((mask.bit_length() for _, mask in masks), default=0)):
                yield from ((request, draw) for request, mask in masks if mask >> draw & 1)

    def _missing(self, request: Request) -> int:
        return ((2 << request.draws) - 2) & ~self.progress_of[request.id].answered

    def _read(self, path: Path) -> None:
        name = path.name.removesuffix(".gz")
        count = self._lines_read[name]
        for line in islice(stored.read(path), count, None):
            count += 1
            if isinstance(line, RequestLine):
                self._routes[line.id] = route(line.payload)
                continue
            if line.host and line.request in self._routes and line.outcome in REPLIED:
                self.hosts.setdefault(self._routes.pop(line.request), line.host)
            if (progress := self.progress_of.get(line.request)) is None:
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
