"""Opening a file by its extension."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import polars.selectors as cs

from cohort_audit.errors import InputError
from cohort_audit.tabular.frames import flat_table
from cohort_audit.tabular.sheets import delimited, workbook
from cohort_audit.tabular.table import MAX_BYTES, MISSING, RawTable, reading

MAX_NESTING = 20

_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))
_NEEDED = (
    "Save one table, with a header and a row for each respondent, as .csv, .tsv, .xlsx, "
    ".parquet, .jsonl, .sav, .dta or .xpt."
)
_STATISTICAL = {".sav": "read_sav", ".zsav": "read_sav", ".dta": "read_dta", ".xpt": "read_xport"}


def read_table(
    path: Path, *, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> pl.DataFrame:
    """Read a whole file. SPSS and Stata columns hold their codes, not their labels.

    Text is trimmed, cells such as `NA` are null, and decimal commas become points, so a numeric
    column casts cleanly. A column whose commas might mark thousands is left as it is.
    """
    table = open_table(path, header=header, sheet=sheet, encoding=encoding)
    text = (cs.string() | cs.categorical() | cs.enum()).cast(pl.String).str.strip_chars()
    frame = table.collect(pl.all()).with_columns(pl.when(~text.is_in(MISSING)).then(text))
    return frame.with_columns(
        column.str.replace(",", ".", literal=True)
        for column in frame.select(cs.string())
        if _has_decimal_commas(column)
    )


def open_table(
    path: Path, *, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> RawTable:
    """Open a file, leaving its rows on disk where the format allows."""
    if not path.is_file():
        what = "is a folder, not a table" if path.is_dir() else "does not exist"
        raise InputError(f"{path} {what}. {_NEEDED if path.is_dir() else 'Check the path.'}")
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
                return _records(path, encoding)
            case suffix if suffix in _STATISTICAL:
                return _statistical(path, encoding)
    raise InputError(f"{path.name} is not in a format that can be read. {_NEEDED}")


def _records(path: Path, encoding: str | None) -> RawTable:
    content = path.read_text(encoding or "utf-8-sig").strip().encode()
    is_list = content.startswith(b"[")
    has_lines = path.suffix.lower() != ".json" or content.partition(b"\n")[2].startswith(b"{")
    if not is_list and not has_lines:
        raise InputError(f"{path.name} is nested JSON, not a list of records. {_NEEDED}")
    if _nesting(content) > MAX_NESTING:
        raise InputError(
            f"{path.name} is nested over {MAX_NESTING} deep, or its brackets are not paired. "
            "Keep only whole records, with the fields that you need."
        )
    try:
        records = (pl.read_json if is_list else pl.read_ndjson)(content, infer_schema_length=None)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"Cannot read {path.name} as records ({str(error)[:120]}). It must be whole, strict "
            "JSON, with null in place of NaN, and each key must hold one kind of value."
        ) from error
    return flat_table(records.lazy(), path.name)


def _nesting(content: bytes) -> int:
    """The depth of JSON text, found first because polars takes minutes over deep records."""
    unescaped = content.replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = np.frombuffer(unescaped.translate(None, _NOT_STRUCTURE), np.uint8)
    quotes = marks == ord('"')
    brackets = marks[~(quotes | np.logical_xor.accumulate(quotes))]
    return int(np.where(np.isin(brackets, list(b"[{")), 1, -1).cumsum().max(initial=0))


def _statistical(path: Path, encoding: str | None) -> RawTable:
    import pyreadstat

    suffix = path.suffix.lower()
    # A SAS transport file does not say its encoding, and Latin-1 reads any byte.
    encoding = encoding or ("latin1" if suffix == ".xpt" else None)
    with reading(path.name, pyreadstat.ReadstatError, pyreadstat.PyreadstatError):
        read = getattr(pyreadstat, _STATISTICAL[suffix])
        frame, about = read(path, output_format="polars", encoding=encoding)
    return replace(flat_table(frame.lazy(), path.name), labels=about.variable_value_labels)


def _has_decimal_commas(column: pl.Series) -> bool:
    commas = column.filter(column.str.contains(",", literal=True))
    return (
        not commas.str.contains(r"^-?[1-9]\d{0,2},\d{3}$").all()
        and column.str.contains(r"^-?\d+(,\d+)?([eE][-+]?\d+)?$").all()
    )
