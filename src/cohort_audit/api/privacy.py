"""Keeping patients' ids out of the results that are made to be shared."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import polars as pl

from cohort_audit.analysis.selection import sql_in
from cohort_audit.corpus.corpus import Corpus
from cohort_audit.provenance.numbers import row_ids
from cohort_audit.provenance.receipt import DRAWS, NOTES, RECEIPT
from cohort_audit.provenance.table import FILTER, ID, Table

PSEUDONYM = "persona_number"  # The column of draws.parquet that leads back to the patient.
NOTICE = f"""\
These files are as private as the source that was audited. Leave them out when you share.

  {DRAWS}: every row that was read, with patients' ids, prompts and replies
  {NOTES}: how the source was read, which may quote it
  cohort.csv, if `reweight` wrote one: every row and column of the source

So is any file that `explain --export` writes.

The other files name no patient. Where a table is about one persona it gives a number, which only
the column {PSEUDONYM} of {DRAWS} ties to an id. They do show the source's file name,
its columns, models, framings and demographic groups, and {RECEIPT} repeats your settings.
"""

_QUOTATION = re.compile(r"""(?<!\w)['"“]""")
_NAME_COLUMNS = ("Columns: ", "Items: ")  # Notes that quote only the names of columns in use.
_SQL_CONDITION = re.compile(r" (?:where|by a condition) .*", re.DOTALL)
_NO_LEVEL = {"", "unknown", "everyone"}  # What a persona's name has in place of a level.


class WithoutIds(Mapping[str, Table]):
    """Tables in which a number stands for each persona that its source named."""

    def __init__(self, tables: Mapping[str, Table], corpus: Corpus) -> None:
        self._tables, self._corpus = tables, corpus
        self._done: dict[str, Table] = {}

    def __getitem__(self, name: str) -> Table:
        if name not in self._done:
            self._done[name] = self._without_ids(self._tables[name])
        return self._done[name]

    def __contains__(self, name: object) -> bool:
        return name in self._tables

    def __iter__(self) -> Iterator[str]:
        return iter(self._tables)

    def __len__(self) -> int:
        return len(self._tables)

    def numbered_draws(self) -> pl.DataFrame:
        """The draws with the column that these tables' filters select by."""
        number = pl.col("persona").cast(pl.String).replace_strict(self._numbers)
        return self._corpus.draws.with_columns(number.alias(PSEUDONYM))

    @cached_property
    def _numbers(self) -> dict[str, int]:
        names = self._corpus.draws["persona"].unique(maintain_order=True)
        return {name: number for number, name in enumerate(names, 1)}

    def _without_ids(self, table: Table) -> Table:
        if "persona" not in table.frame.columns:
            return table
        rows = table.frame.to_dicts()
        named = [row for row in rows if row["persona"] and not self._is_cell(row["persona"])]
        if not named:
            return table
        for row in named:
            number = self._numbers[row["persona"]]
            by_id = sql_in("persona", [row["persona"]])
            row[FILTER] = row[FILTER] and row[FILTER].replace(by_id, f'"{PSEUDONYM}" = {number}')
            row["persona"] = f"persona {number}"
        ids = row_ids(table.name, ([row[key] for key in table.keys] for row in rows))
        frame = pl.DataFrame(rows, table.frame.schema).with_columns(pl.Series(ID, ids))
        # Release 0.1.0 keyed these rows by id, so its results cannot be compared with them.
        return replace(table, frame=frame, revision=table.revision + 1)

    def _is_cell(self, persona: str) -> bool:
        """Whether a name is made of demographic levels alone, as in white-men-low-single."""
        levels = "-".join(filter(None, self._levels[persona])).split("-")
        words = persona.removesuffix(" (pooled)").split("-")
        return {*words} - _NO_LEVEL == {*levels} - _NO_LEVEL

    @cached_property
    def _levels(self) -> dict[str, list[str | None]]:
        personas = self._corpus.draws.select("persona", *self._corpus.axes).unique("persona")
        return {name: levels for name, *levels in personas.rows()}


def shareable_notes(notes: tuple[str, ...]) -> tuple[str, ...]:
    """The notes that quote no value, since any value in a file or a condition may be an id."""
    unconditional = (_SQL_CONDITION.sub(f" by a condition (see {NOTES}).", n) for n in notes)
    return tuple(
        n for n in unconditional if n.startswith(_NAME_COLUMNS) or not _QUOTATION.search(n)
    )


def groups_read(corpus: Corpus) -> list[str]:
    """In place of the notes on each axis, which quote the source's values."""
    return [
        f"{axis.label}: {', '.join(level.label for level in axis.levels.values())}."
        for axis in corpus.axes.values()
    ]
