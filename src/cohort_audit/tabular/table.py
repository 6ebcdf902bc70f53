"""A table that is open, but whose rows are not yet in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property

import polars as pl

from cohort_audit.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000

LINE = " line"  # Users' column names are trimmed, so none can be this.
NEEDED = (
    "Save one table, with a header and a row for each respondent, as .csv, .tsv, .xlsx, "
    ".parquet, .jsonl, .sav, .dta or .xpt."
)


@dataclass(frozen=True)
class RawTable:
    """Flat columns with unique names. Text formats give every field as a string.

    `rows` also has `LINE`: the line or sheet row on which each row starts or, in a format that
    has neither, its position from 1.
    """

    name: str
    rows: pl.LazyFrame
    labels: dict[str, dict[float | str, str]] = field(default_factory=dict)  # SPSS and Stata.
    captions: dict[str, str] = field(default_factory=dict)  # Column -> its longer heading.
    notes: tuple[str, ...] = ()

    @cached_property
    def columns(self) -> list[str]:
        with reading(self.name):
            return [name for name in self.rows.collect_schema() if name != LINE]

    def collect(self, *columns: pl.Expr, limit: int = MAX_ROWS + 1) -> pl.DataFrame:
        """Stream the rows through `columns`, so that only the result is held in memory."""
        with reading(self.name):
            frame = self.rows.select(columns).head(limit).collect(engine="streaming")
        if frame.height > MAX_ROWS:
            raise InputError(f"{self.name} has over {MAX_ROWS:,} rows. Split it, say by model.")
        if frame.is_empty():
            raise InputError(f"{self.name} has no rows of data. Check that it was saved whole.")
        return frame

    def labels_of(self, column: str) -> dict[str, str]:
        """A column's value labels, by the `canonical` text of their codes."""
        labels = self.labels.get(column, {})
        return {str(code).removesuffix(".0"): label.strip() for code, label in labels.items()}

    def only(self, lines: pl.Series) -> "RawTable":
        """The rows that start on these lines."""
        return replace(self, rows=self.rows.filter(pl.col(LINE).is_in(lines.implode())))


def check_width(columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(f"{source} has over {MAX_COLUMNS:,} columns. Keep only those you need.")


def column_names(header: Sequence[object], source: str) -> list[str]:
    """Name blank columns by position, and mark a repeated name with primes."""
    check_width(len(header), source)
    names: dict[str, None] = {}
    for position, title in enumerate(header, 1):
        name = " ".join(str("" if title is None else title).split()) or f"column_{position}"
        if name == "*" or (name.startswith("^") and name.endswith("$")):
            name += "'"  # Polars would take it for a pattern.
        while name in names:
            name += "'"
        names[name] = None
    return list(names)


@contextmanager
def reading(source: str, *faults: type[Exception]) -> Iterator[None]:
    """Turn a reader's complaint about a file into advice."""
    faults += (pl.exceptions.PolarsError, UnicodeError)
    try:
        yield
    except faults as error:
        cause = str(error).strip().partition("\n")[0][:200]
        if isinstance(error, UnicodeError) or "utf-8" in cause.lower().replace("utf8", "utf-8"):
            raise InputError(
                f"{source} is not in the expected encoding. Save it as UTF-8 (in Excel, 'CSV "
                "UTF-8'), or name a cohort's encoding: file.encoding=cp1252 (or utf-16)."
            ) from error
        if "more fields" in cause or "n_extra" in cause:
            raise InputError(
                f"{source} has a row with more fields than its header. Put quotes around any "
                "value that holds the separator."
            ) from error
        raise InputError(
            f"Cannot read {source}: {cause}. Check that it is whole, that its quotes are paired, "
            "and that its extension names its format."
        ) from error
