"""A selection of a tally's entries. It carries the SQL for the same draws: their lineage."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from cohort_audit.analysis.tally import Tally
from cohort_audit.corpus.corpus import ALL
from cohort_audit.settings.instrument import Instrument, band_of
from cohort_audit.stats.arrays import Floats, Ints, Mask, divide, sum_by


@dataclass(frozen=True)
class Selection:
    """Some entries of a tally."""

    tally: Tally
    index: Ints
    conditions: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.index)

    @property
    def sql(self) -> str:
        return " AND ".join(self.conditions)

    @property
    def draws(self) -> int:
        return int(self.tally.n[self.index].sum())

    @property
    def distinct(self) -> Mask:
        return self.tally.distinct[self.index]

    def codes(self, column: str) -> Ints:
        return self.tally.codes[column][self.index]

    def values(self, column: str) -> list[str]:
        """The labels that occur, in order."""
        labels = self.tally.labels[column]
        return [labels[code] for code in np.unique(self.codes(column)) if code >= 0]

    def where(self, column: str, *wanted: str) -> "Selection":
        """Keep the entries with one of these labels. The label ALL keeps every entry."""
        if wanted == (ALL,):
            return self
        # The extra last entry is what the code -1, unknown, looks up.
        keep = np.array([*(label in wanted for label in self.tally.labels[column]), False])
        condition = sql_in(column, wanted)
        return Selection(
            self.tally, self.index[keep[self.codes(column)]], (*self.conditions, condition)
        )

    def without(self, column: str, *unwanted: str) -> "Selection":
        if not unwanted:
            return self
        kept = np.setdiff1d(self.index, self.where(column, *unwanted).index, assume_unique=True)
        return Selection(self.tally, kept, (*self.conditions, sql_not_in(column, unwanted)))

    def split(self, column: str, pooled: bool = False) -> Iterator[tuple[str, "Selection"]]:
        """Yield each label with its entries; if `pooled`, ALL with every entry comes first."""
        for label in [ALL] * pooled + self.values(column):
            yield label, self.where(column, label)

    def group_by(self, *columns: str) -> "Partition":
        """Merge the entries that agree on these columns."""
        key = np.zeros(len(self), dtype=np.int64)
        for column in columns:
            key = key * (len(self.tally.labels[column]) + 1) + self.codes(column) + 1
        keys, first, member = np.unique(key, return_index=True, return_inverse=True)
        return Partition(self, keys, first, member)

    def entries(self) -> "Partition":
        """Leave every entry in a part of its own."""
        order = np.arange(len(self))
        return Partition(self, self.index, order, order)

    def pattern_counts(self) -> Floats:
        return np.asarray(self.tally.answers[self.index].sum(axis=0))


@dataclass(frozen=True)
class Partition:
    """Groups of entries, with their draws counted together."""

    selection: Selection
    keys: Ints  # Equal between selections that were grouped by the same columns.
    first: Ints  # One entry of each part.
    member: Ints  # The part of each entry.

    def __len__(self) -> int:
        return len(self.keys)

    def sum(self, by_entry: Floats) -> Floats:
        return sum_by(self.member, by_entry, len(self))

    def codes(self, column: str) -> Ints:
        return self.selection.codes(column)[self.first]

    def labels(self, columns: Sequence[str]) -> list[tuple[str | None, ...]]:
        """Each part's label on each column, or None where it is unknown."""
        known = self.selection.tally.labels
        table = [np.array([*known[column], None])[self.codes(column)] for column in columns]
        return list(zip(*table, strict=True)) if columns else [()] * len(self)

    @cached_property
    def totals(self) -> Floats:
        return np.asarray(self._merge @ self.selection.tally.totals)

    @property
    def weights(self) -> Floats:
        return np.asarray(self._merge @ self.selection.tally.weights)

    @cached_property
    def answers(self) -> csr_array:
        return self._merge @ self.selection.tally.answers

    @cached_property
    def n(self) -> Floats:
        return np.asarray(self.totals.sum(axis=1))

    @property
    def means(self) -> Floats:
        return self.mean_of(self.selection.tally.scale)

    @property
    def variances(self) -> Floats:
        return self.variance_of(self.selection.tally.scale)

    @property
    def bands(self) -> Floats:
        """The draws in each severity band."""
        return by_band(self.totals, self.selection.tally.instrument)

    def mean_of(self, outcome: Floats) -> Floats:
        """The mean of an outcome that is given for each possible total."""
        return np.asarray(self.totals @ outcome / self.n)

    def variance_of(self, outcome: Floats) -> Floats:
        """Its variance between draws, or NaN where there is one draw."""
        spread = self.n * (self.totals @ outcome**2) - (self.totals @ outcome) ** 2
        return divide(spread, self.n * (self.n - 1))

    def paired_with(self, other: "Partition") -> tuple[Ints, Ints]:
        """The positions, here and there, of the parts that both have."""
        _, here, there = np.intersect1d(self.keys, other.keys, True, return_indices=True)
        return here, there

    @cached_property
    def _merge(self) -> csr_array:
        entries = (np.ones(len(self.member)), (self.member, self.selection.index))
        return csr_array(entries, shape=(len(self), len(self.selection.tally.totals)))


def by_band(histogram: Floats, instrument: Instrument) -> Floats:
    """Add up a last axis of totals within each severity band."""
    band = band_of(np.array(instrument.totals), instrument)
    return np.asarray(histogram @ (band[:, None] == np.arange(band[-1] + 1)))


def sql_in(column: str, labels: Sequence[str]) -> str:
    quoted = ", ".join("'" + label.replace("'", "''") + "'" for label in labels)
    return f"{_name(column)} = {quoted}" if len(labels) == 1 else f"{_name(column)} IN ({quoted})"


def sql_not_in(column: str, labels: Sequence[str]) -> str:
    return f"({_name(column)} IS NULL OR NOT {sql_in(column, labels)})"


def _name(column: str) -> str:
    return '"' + column.replace('"', '""') + '"'
