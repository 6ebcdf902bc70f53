"""Typed frames, from polars or pandas, made flat."""

from typing import TYPE_CHECKING

import polars as pl
import polars.selectors as cs

from cohort_audit.errors import InputError
from cohort_audit.tabular.table import LINE, RawTable, column_names

if TYPE_CHECKING:
    import pandas as pd

# Finding empty rows reads every column, which a wide Parquet file cannot afford.
_NARROW = 200


def from_frame(frame: "pl.DataFrame | pd.DataFrame", name: str = "The frame") -> RawTable:
    """Wrap a frame. Nested fields become columns (`persona.age`), and lists become text."""
    if isinstance(frame, pl.DataFrame):
        return flat_table(frame.lazy(), name)
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"Pass a path, or a polars or pandas frame, not {type(frame).__name__}.")
    if levels := [level for level in frame.index.names if level and level not in frame.columns]:
        frame = frame.reset_index(levels)
    names = column_names(list(frame.columns), name)
    columns = [_from_pandas(frame.iloc[:, n]).alias(title) for n, title in enumerate(names)]
    return flat_table(pl.DataFrame(columns).lazy(), name)


def flat_table(rows: pl.LazyFrame, name: str) -> RawTable:
    while nested := rows.select(cs.struct()).collect_schema().names():
        rows = rows.unnest(nested, separator=".")
    schema = rows.collect_schema()
    columns = (
        _as_text(pl.nth(n)) if dtype.is_nested() else pl.nth(n)
        for n, dtype in enumerate(schema.dtypes())
    )
    if not (names := column_names(schema.names(), name)):
        raise InputError(f"{name} has no columns. Pass a table with a row for each respondent.")
    rows = rows.select(column.alias(title) for column, title in zip(columns, names, strict=True))
    rows = rows.with_columns(cs.float().fill_nan(None)).with_row_index(LINE, 1)
    if len(names) <= _NARROW:
        rows = rows.filter(pl.any_horizontal(False, pl.exclude(LINE).is_not_null()))
    return RawTable(name, rows)


def _as_text(lists: pl.Expr) -> pl.Expr:
    encoded = pl.struct(lists.alias("v")).struct.json_encode()
    return pl.when(lists.is_not_null()).then(encoded.str.strip_prefix('{"v":').str.head(-1))


def _from_pandas(column: "pd.Series") -> pl.Series:
    # polars.from_pandas needs pyarrow for anything but plain numbers.
    values = column.to_numpy()
    if values.dtype.kind in "iufb":
        return pl.Series(values, nan_to_null=True)
    pairs = zip(values, column.isna().to_numpy(), strict=True)
    return pl.Series([None if absent else str(value) for value, absent in pairs], dtype=pl.String)
