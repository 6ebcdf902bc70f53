"""A table that is open, but whose rows are not yet in memory."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import polars as pl

from cohort_audit.errors import InputError

MAX_BYTES = 2_000_000_000
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000

# How R, pandas, SQL, SAS and Excel write an empty cell. "None" is absent: it can be a label.
MISSING = frozenset({"", ".", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null"}) | {
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NULL!",
}


@dataclass(frozen=True)
class RawTable:
    """Flat columns with unique names. Text formats give every cell as a string."""

    name: str
    rows: pl.LazyFrame
    labels: dict[str, dict[float | str, str]] = field(default_factory=dict)  # SPSS and Stata.
    notes: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        with reading(self.name):
            return self.rows.collect_schema().names()

    def collect(self, *columns: pl.Expr, limit: int = MAX_ROWS + 1) -> pl.DataFrame:
        """Stream the rows through `columns`, so that only the result is held in memory."""
        with reading(self.name):
            frame = self.rows.select(columns).head(limit).collect(engine="streaming")
        if frame.height > MAX_ROWS:
            raise InputError(f"{self.name} has over {MAX_ROWS:,} rows. Split it, say by model.")
        if frame.is_empty():
            raise InputError(f"{self.name} has no rows of data. Check that it was saved whole.")
        return frame


def column_names(header: Sequence[object], source: str) -> list[str]:
    """Name blank columns by position, and mark a repeated name with primes."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{source} has over {MAX_COLUMNS:,} columns. Keep only those you need.")
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = " ".join(str("" if cell is None else cell).split()) or f"column_{position}"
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
                f"{source} has a row with more cells than its header. Put quotes around any "
                "value that holds the separator."
            ) from error
        raise InputError(
            f"Cannot read {source}: {cause}. Check that it is whole, that its quotes are paired, "
            "and that its extension names its format."
        ) from error
