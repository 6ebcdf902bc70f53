"""What every analysis is given: the draws, the survey and the method."""

import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast

import numpy as np
import polars as pl

from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.tally import tally
from cohort_audit.corpus.corpus import ALL, MAIN, UNNAMED, WEIGHT, Corpus
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.method import Method, OtherSurvey
from cohort_audit.settings.personas import Axis
from cohort_audit.settings.replication import Replication
from cohort_audit.settings.schema import Settings
from cohort_audit.stats.arrays import Floats
from cohort_audit.survey.estimates import Anchor
from cohort_audit.survey.item_sums import MAX_ITEMS
from cohort_audit.survey.lookup import Benchmark, benchmark_for, later_benchmark
from cohort_audit.survey.reference import FEWEST_PRIVATE, Reference

T = TypeVar("T")
P = ParamSpec("P")


class UnsupportedError(Exception):
    """The corpus cannot support an analysis. The message says why, and is reported."""


class TooLittleError(UnsupportedError):
    """A check applies, but these rows cannot settle it."""


@dataclass(frozen=True)
class Group:
    """Everyone, or one level of one axis."""

    axis: str | None
    level: str

    def of(self, selection: Selection) -> Selection:
        return selection.where(self.axis, self.level) if self.axis else selection


EVERYONE = Group(None, ALL)


@dataclass(frozen=True)
class Contrast:
    """A group against a baseline on one axis."""

    axis: str
    group: str
    baseline: str

    @property
    def name(self) -> str:
        return f"{self.group}-{self.baseline}"

    @property
    def groups(self) -> tuple[Group, Group]:
        return Group(self.axis, self.group), Group(self.axis, self.baseline)

    def sides(self, selection: Selection) -> tuple[Selection, Selection]:
        return selection.where(self.axis, self.group), selection.where(self.axis, self.baseline)

    def of(self, selection: Selection) -> Selection:
        return selection.where(self.axis, self.group, self.baseline)


@dataclass(frozen=True, eq=False)
class Evidence:
    """A corpus beside its survey. The `require_` methods say why an analysis cannot run."""

    corpus: Corpus
    instrument: Instrument
    benchmark: Benchmark | None
    method: Method
    seed: int
    comparison: OtherSurvey | None = None
    replication: Replication | None = None
    defined_axes: dict[str, Axis] = field(default_factory=dict)  # With the levels that it lacks.
    later: Benchmark | None = None  # The same population in the survey's later cycles.
    memo: dict[object, Any] = field(default_factory=dict)

    @property
    def reference(self) -> Reference | None:
        """None too where a private survey has so few respondents that no figure may be shown."""
        found = self.benchmark and self.benchmark.reference
        return found if found and found.everyone.total.n >= found.fewest else None

    @property
    def has_items(self) -> bool:
        return self.instrument.columns[0] in self.corpus.draws.columns

    @cached_property
    def is_weighted(self) -> bool:
        draws = self.corpus.draws
        return WEIGHT in draws.columns and draws[WEIGHT].drop_nulls().n_unique() > 1

    @property
    def axes(self) -> dict[str, Axis]:
        return self.corpus.axes

    @property
    def usable(self) -> str:
        """SQL for the draws that are analysed."""
        return "total IS NOT NULL" if self.method.out_of_range == "clip" else "problem IS NULL"

    @cached_property
    def every_arm(self) -> Selection:
        draws = self.corpus.draws.drop("reply", "prompt", strict=False)
        usable = draws.filter(pl.sql_expr(self.usable))
        counts = tally(usable, self.instrument, {k: list(a.levels) for k, a in self.axes.items()})
        return Selection(counts, np.arange(len(counts.totals)), (self.usable,))

    @cached_property
    def grid(self) -> Selection:
        """Every persona of the main arm."""
        return self.every_arm.where("arm", MAIN)

    @cached_property
    def comparable(self) -> Selection:
        """The personas that may be compared with the survey."""
        selection = self.grid
        for name, axis in self.axes.items():
            selection = selection.without(
                name, *(k for k, v in axis.levels.items() if not v.in_frame)
            )
        return selection

    @cached_property
    def groups(self) -> list[Group]:
        """Every level whose results are reported."""
        return [
            Group(name, level)
            for name, axis in self.axes.items()
            if not axis.stratify_only
            for level in self.grid.values(name)
        ]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        return [Contrast(name, *pair) for name, axis in self.axes.items() for pair in axis.pairs]

    @cached_property
    def anchored_contrasts(self) -> list[Contrast]:
        return [
            contrast
            for contrast in self.contrasts
            if not self.axes[contrast.axis].stratify_only and all(map(self.anchor, contrast.groups))
        ]

    def anchor(self, group: Group) -> Anchor | None:
        if self.reference is None or group.axis is None:
            return self.reference.everyone if self.reference else None
        level = self.axes[group.axis].levels[group.level]
        if level.no_anchor or not level.in_frame:
            return None
        return self.reference.anchors.get(group.axis, {}).get(group.level)

    def describe(self, subject: Group | Contrast) -> dict[str, str | None]:
        """The columns that tell a reader which group or contrast a row is about."""
        if subject.axis is None:
            return {"axis": None, "label": "Everyone"}
        levels = self.axes[subject.axis].levels
        keys = [subject.level] if isinstance(subject, Group) else [subject.group, subject.baseline]
        return {"axis": subject.axis, "label": " vs ".join(levels[key].label for key in keys)}

    def why_unanchored(self, group: Group) -> str:
        stated = group.axis and self.axes[group.axis].levels[group.level].no_anchor
        return stated or "The survey has no such group."

    def slices(self, selection: Selection) -> Iterator[tuple[str, str, Selection]]:
        """Yield each model overall, then under each named framing, even where it has no cells."""
        for model, framings in self._asked.items():
            own = selection.where("model", model)
            for framing in [ALL, *(name for name in framings if name != UNNAMED)]:
                yield model, framing, own.where("framing", framing)

    @cached_property
    def _asked(self) -> dict[str, list[str]]:
        pairs = self.corpus.draws.lazy().filter(arm=MAIN).select("model", "framing").unique()
        asked: dict[str, list[str]] = {}
        for model, framing in sorted(pairs.collect().rows()):
            asked.setdefault(model, []).append(framing)
        return asked

    def rng(self, selection: Selection, purpose: str = "") -> np.random.Generator:
        """A generator that depends on the seed and these cells' labels, not on other models."""
        labels = str([purpose, selection.values("model"), selection.values("framing")])
        return np.random.default_rng([self.seed, zlib.crc32(labels.encode())])

    def require_usable_draws(self) -> None:
        draws = self.corpus.draws
        if not draws.select((pl.sql_expr(self.usable) & (pl.col("arm") == MAIN)).any()).item():
            causes = draws["problem"].drop_nulls().cast(pl.String).mode().sort()
            raise InputError(
                f"None of the {draws.height:,} rows is a valid {self.instrument.label} answer"
                + (f"; the commonest cause is: {causes[0]}." if causes.len() else ".")
                + " Check the instrument and its coding."
            )

    def require_reference(self) -> Reference:
        if self.benchmark and self.reference is None:
            raise UnsupportedError(
                f"The survey has under {FEWEST_PRIVATE} such respondents, so no figure of it is "
                "shown. If its rows are public, set reference.public=true."
            )
        if self.reference is None:
            raise UnsupportedError(f"There is no survey reference for the {self.instrument.label}.")
        return self.reference

    def require_comparable(self) -> Selection:
        if not self.comparable:
            raise UnsupportedError("No persona has a counterpart in the survey.")
        return self.comparable

    def require_items(self, at_least: int = 2) -> None:
        if not self.has_items:
            raise UnsupportedError("The corpus has totals alone, and this needs the items.")
        if len(self.instrument.items) < at_least:
            raise UnsupportedError(f"This needs an instrument with {at_least} items or more.")
        if len(self.instrument.items) > MAX_ITEMS:
            raise UnsupportedError(f"Item-level analyses take at most {MAX_ITEMS} items.")

    def require_bands(self) -> None:
        if len(self.instrument.bands) < 2:
            raise UnsupportedError(f"The {self.instrument.label} has no severity bands.")

    def require_threshold(self) -> Floats:
        """Return 1 for each possible total that is elevated, and 0 for the others."""
        if self.instrument.threshold is None:
            raise UnsupportedError(f"The {self.instrument.label} has no screening threshold.")
        return (np.array(self.instrument.totals) >= self.instrument.threshold).astype(float)


def evidence_for(corpus: Corpus, settings: Settings, say: Say = quiet) -> Evidence:
    """Set a corpus beside the population that the settings name."""
    return Evidence(
        corpus,
        settings.instrument,
        benchmark_for(settings, say),
        settings.method,
        settings.seed,
        settings.comparison,
        settings.replication,
        defined_axes=settings.axis,
        later=later_benchmark(settings),
    )


class _Remembering(Protocol):
    @property
    def memo(self) -> dict[object, Any]: ...


Owner = TypeVar("Owner", bound=_Remembering)


def once(compute: Callable[Concatenate[Owner, P], T]) -> Callable[Concatenate[Owner, P], T]:
    """Compute something a single time for each first argument and further positional ones."""

    def remembered(owner: Owner, /, *args: P.args, **kwargs: P.kwargs) -> T:
        if (key := (compute, *args)) not in owner.memo:
            owner.memo[key] = compute(owner, *args, **kwargs)
        return cast("T", owner.memo[key])

    return remembered
