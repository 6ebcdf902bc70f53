"""Opening a file by its extension."""

from dataclasses import replace
from pathlib import Path

import polars as pl
import polars.selectors as cs

from cohort_audit.errors import InputError
from cohort_audit.tabular.frames import flat_table
from cohort_audit.tabular.records import records
from cohort_audit.tabular.sheets import delimited, workbook
from cohort_audit.tabular.table import LINE, MAX_BYTES, NEEDED, RawTable, reading
from cohort_audit.tabular.values import cleaned

_STATISTICAL = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".xpt": "read_xport"}


def read_table(
    path: Path, *, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> pl.DataFrame:
    """Read a whole file. SPSS and Stata columns hold their codes, not their labels.

    Text is `cleaned`, so a column of numbers casts without error.
    """
    table = open_table(path, header=header, sheet=sheet, encoding=encoding)
    frame = table.collect(pl.exclude(LINE))
    return frame.with_columns(
        map(cleaned, frame.select(cs.string() | cs.categorical() | cs.enum()))
    )


def open_table(
    path: Path, *, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> RawTable:
    """Open a file, leaving its rows on disk where the format allows."""
    if not path.is_file():
        what = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. {NEEDED if path.is_dir() else 'Check the path.'}")
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is over {MAX_BYTES:,} bytes. Split it, or save it as Parquet.")
    path = path.absolute()  # Polars would expand a leading "~".
    with reading(path.name):
        match path.suffix.lower():
            case ".csv" | ".tsv" | ".tab" | ".txt" | ".psv":
                return delimited(path, header, encoding)
            case ".xlsx" | ".xlsm" | ".xls" | ".ods":
                return workbook(path, header, sheet)
            case ".parquet" | ".pq":
                rows = pl.scan_parquet(path, glob=False, hive_partitioning=False)
                return flat_table(rows, path.name)
            case ".jsonl" | ".ndjson" | ".json":
                return records(path, encoding)
            case suffix if suffix in _STATISTICAL:
                return _statistical(path, encoding)
    raise InputError(f"{path.name} is not in a format that can be read. {NEEDED}")


def _statistical(path: Path, encoding: str | None) -> RawTable:
    import pyreadstat

    suffix = path.suffix.lower()
    # A SAS transport file does not say its encoding, and Latin-1 reads any byte.
    encoding = encoding or ("latin1" if suffix == ".xpt" else None)
    with reading(path.name, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        read = getattr(pyreadstat, _STATISTICAL[suffix])
        frame, about = read(path, output_format="polars", encoding=encoding)
    captions = {name: text for name, text in about.column_names_to_labels.items() if text}
    table = flat_table(frame.lazy(), path.name)
    return replace(table, labels=about.variable_value_labels, captions=captions)
