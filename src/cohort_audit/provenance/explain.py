"""One number, traced to the draws, files, settings and function behind it."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from cohort_audit.errors import BrokenReceiptError, InputError
from cohort_audit.provenance.files import sha256
from cohort_audit.provenance.numbers import SCHEMA, nearest
from cohort_audit.provenance.receipt import DRAWS, NUMBERS, read_receipt
from cohort_audit.provenance.table import FILTER, ID
from cohort_audit.provenance.tidy import csv_bytes

_TEXT = ("prompt", "reply")


@dataclass(frozen=True)
class Draws:
    """The rows of draws.parquet behind a number."""

    filter: str
    count: int
    sha256: str  # Of those rows as CSV, without prompts and replies.
    _rows: pl.LazyFrame

    def frame(self) -> pl.DataFrame:
        """The rows, with their prompts and raw replies where the source had them."""
        return self._rows.collect()


@dataclass(frozen=True)
class Explanation:
    id: str
    value: float | None
    low: float | None
    high: float | None
    unit: str
    reason: str | None  # Why the value is missing.
    table: str
    definition: str
    function: str
    draws: Draws | None
    corpus_files: dict[str, str]
    survey_files: dict[str, str]
    settings: dict[str, Any]


class Lineage:
    """A folder of results, opened for questions. Each file is checked before it is believed."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._receipt = folder, read_receipt(folder)
        self._filters: dict[str, dict[str, str | None]] = {}
        self._draws: dict[str, Draws] = {}

    @cached_property
    def numbers(self) -> pl.DataFrame:
        return pl.read_csv(self._checked(NUMBERS).read_bytes(), schema=SCHEMA)

    def explain(self, number: str) -> Explanation:
        ids = self.numbers["id"]
        if (position := ids.index_of(number)) is None:
            near = "".join(f"\n  {name}" for name in nearest(number, ids.to_list()))
            hint = f"Did you mean one of these?{near}" if near else f"{NUMBERS} lists them all."
            raise InputError(f"{self._folder} has no number '{number}'. {hint}")
        row, _, measure = number.rpartition(".")
        name = row.split(".")[0]
        table, settings = self._receipt.tables[name], self._receipt.settings
        uses = table["measures"][measure]["uses"]
        condition = self._filter(name, row) if uses in ("draws", "both") else None
        return Explanation(
            **self.numbers.row(position, named=True),
            table=table["title"],
            definition=table["measures"][measure]["definition"],
            function=table["function"],
            draws=self._selected(condition) if condition else None,
            corpus_files=self._receipt.inputs["corpus"] if condition else {},
            survey_files=self._receipt.inputs["survey"] if uses in ("survey", "both") else {},
            settings={
                "instrument": settings["instrument"]["name"],
                "reference": settings["reference"] and settings["reference"]["name"],
                "seed": settings["seed"],
                "method": settings["method"],
            },
        )

    def _filter(self, table: str, row: str) -> str | None:
        if table not in self._filters:
            content = self._checked(f"tables/{table}.csv").read_bytes()
            rows = pl.read_csv(content, infer_schema=False)
            self._filters[table] = dict(rows.select(ID, FILTER).rows())
        return self._filters[table][row]

    def _selected(self, condition: str) -> Draws:
        if condition not in self._draws:
            rows = self._all_draws.filter(pl.sql_expr(condition))
            answers = rows.drop(_TEXT, strict=False).collect()
            digest = hashlib.sha256(csv_bytes(answers)).hexdigest()
            self._draws[condition] = Draws(condition, answers.height, digest, rows)
        return self._draws[condition]

    @cached_property
    def _all_draws(self) -> pl.LazyFrame:
        return pl.scan_parquet(self._checked(DRAWS), glob=False)

    def _checked(self, name: str) -> Path:
        path = self._folder / name
        if not path.is_file() or sha256(path) != self._receipt.outputs.get(name):
            raise BrokenReceiptError(f"{name} is missing or has changed; audit into a new folder")
        return path


def explain(number: str, results: str | Path) -> Explanation:
    """Trace the number with this id in a folder of results."""
    return Lineage(Path(results)).explain(number)
