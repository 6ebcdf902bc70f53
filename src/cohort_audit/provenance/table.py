"""A table of results that knows where each of its numbers came from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import polars as pl

# Columns that every table has after its keys and measures.
ID = "id"  # The row's part of a number's id; the measure's name completes it.
REASON = "reason"  # Why a measure in this row is null.
FILTER = "draws_filter"  # SQL that selects the row's draws from draws.parquet.
COUNT = "draws"  # How many those are.

Unit = Literal["points", "%", "pp", "count", "ratio", "p"]  # pp: percentage points.
Uses = Literal["draws", "survey", "both", "settings"]


@dataclass(frozen=True)
class Measure:
    """One numeric column: its heading, its estimand and what it is computed from."""

    label: str
    definition: str
    unit: Unit = "points"
    uses: Uses = "draws"


@dataclass(frozen=True)
class Table:
    """A tidy frame: keys, then measures (with `_low` and `_high` where they have an interval)."""

    name: str
    title: str
    function: str
    keys: tuple[str, ...]
    measures: dict[str, Measure]
    frame: pl.DataFrame
    unsupported: str | None = None  # Why the corpus cannot give this table, which is then empty.
    revision: int = 1  # Raised whenever the same draws and settings would give other rows.

    def rows(self, **wanted: object) -> list[dict[str, Any]]:
        """The rows that have these values."""
        if (columns := tuple(wanted)) not in self._indexes:
            # An empty table lacks the columns that only its rows would have brought.
            if self._rows and (unknown := set(columns) - set(self.frame.columns)):
                raise KeyError(f"The table {self.name} has no column {min(unknown)!r}.")
            index = self._indexes[columns] = {}
            for row in self._rows:
                index.setdefault(tuple(map(row.get, columns)), []).append(row)
        return list(self._indexes[columns].get(tuple(wanted.values()), ()))

    def row(self, **wanted: object) -> dict[str, Any] | None:
        return next(iter(self.rows(**wanted)), None)

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        return self.frame.to_dicts()

    @cached_property
    def _indexes(self) -> dict[tuple[str, ...], dict[tuple[object, ...], list[dict[str, Any]]]]:
        return {}
