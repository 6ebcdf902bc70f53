"""What a sweep's runs lack, what that may cost, and each one's share of the cap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from cohort_audit.api.generate import store_of
from cohort_audit.api.shared_store import SharedStore
from cohort_audit.generation.experiment import Experiment, Need
from cohort_audit.settings.compose import Config
from cohort_audit.settings.multirun import Run, expand


@dataclass(frozen=True)
class Bill:
    """The draws that a whole sweep lacks, each counted once."""

    calls: int
    local: int  # Draws to sample on this machine.
    cost: float | None  # None where some model's cannot be told.


@dataclass(frozen=True)
class SweepPlan:
    runs: list[Run]
    experiments: list[Experiment]  # One for each run.
    store: SharedStore

    @property
    def shares(self) -> list[float | None]:
        """Each run's cap. Jobs on other machines cannot see each other's spend, so those that must
        pay for draws each get an equal part of `max_cost`."""
        paying = max(1, sum(map(must_pay, self.experiments)))
        return [run.settings.max_cost and run.settings.max_cost / paying for run in self.runs]

    def bill(self) -> Bill:
        lacking = list(self._lacking())
        hosted = [(need, count) for need, count in lacking if need.where]
        costs = [need.cost and need.cost * count / need.missing for need, count in hosted]
        return Bill(
            calls=sum(count for _, count in hosted),
            local=sum(count for need, count in lacking if not need.where),
            cost=None if None in costs else sum(filter(None, costs)),
        )

    def _lacking(self) -> Iterator[tuple[Need, int]]:
        """Each need, with the draws of it that no earlier run asks for."""
        counted: dict[str, int] = {}
        for experiment in self.experiments:
            inventory = self.store.inventory(experiment.settings)
            for need in experiment.needs():
                count = 0
                for request in experiment.requests[need.model]:
                    # Draws are numbered from 1, so a shorter run's are among a longer run's.
                    earlier = counted.get(request.id, 0)
                    counted[request.id] = max(earlier, inventory.count_missing([request]))
                    count += counted[request.id] - earlier
                if count:
                    yield need, count


def plan_sweep(
    overrides: Sequence[str], config: Config | None, store: str | Path | None
) -> SweepPlan:
    runs = expand(overrides, config)
    shared = SharedStore(store_of(runs[0].settings, store), [run.settings for run in runs])
    return SweepPlan(runs, [shared.experiment(run.settings) for run in runs], shared)


def must_pay(experiment: Experiment) -> bool:
    return any(need.where and need.missing for need in experiment.needs())
