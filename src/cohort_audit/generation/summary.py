"""How far a store has got with a plan, and where its attempts failed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from cohort_audit.generation.inventory import Inventory
from cohort_audit.generation.plan import Cell, route
from cohort_audit.generation.records import UNUSABLE, Outcome


@dataclass(frozen=True)
class Coverage:
    """The planned draws of some cells, and every attempt that the store holds at those cells."""

    planned: int
    missing: int
    answers: int
    failures: Counter[Outcome]

    @property
    def unusable(self) -> int:
        return sum(self.failures[outcome] for outcome in UNUSABLE)

    @property
    def unusable_share(self) -> float:
        """Of the model's own replies. Asking again after these can bias a cohort."""
        return self.unusable / max(1, self.unusable + self.answers)


@dataclass(frozen=True)
class ModelCoverage:
    """One model's coverage, overall and for each persona."""

    overall: Coverage
    personas: dict[str, Coverage]
    host: str | None


@dataclass(frozen=True)
class Generation:
    """The state of the store after a run, and what the run itself did."""

    store: Path
    models: dict[str, ModelCoverage]
    added: int
    calls: int
    spent: float
    uncosted: int  # Replies whose cost is unknown, and so not in `spent`.
    stopped: str | None

    @property
    def missing(self) -> int:
        return sum(model.overall.missing for model in self.models.values())


def model_coverage(cells: Sequence[Cell], inventory: Inventory) -> ModelCoverage:
    personas = defaultdict(list)
    for cell in cells:
        personas[cell.persona].append(cell)
    return ModelCoverage(
        overall=_coverage(cells, inventory),
        personas={persona: _coverage(own, inventory) for persona, own in personas.items()},
        host=inventory.hosts.get(route(cells[0].request)),
    )


def _coverage(cells: Sequence[Cell], inventory: Inventory) -> Coverage:
    progress_of = [inventory.progress_of[cell.id] for cell in cells]
    return Coverage(
        planned=sum(cell.draws for cell in cells),
        missing=inventory.count_missing(cells),
        answers=sum(progress.answered.bit_count() for progress in progress_of),
        failures=sum((progress.failures for progress in progress_of if progress.failed), Counter()),
    )
