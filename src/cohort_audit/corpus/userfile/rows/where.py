"""Selecting a file's rows by an SQL condition on its own columns."""

import polars as pl

from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import listing
from cohort_audit.errors import InputError
from cohort_audit.tabular import LINE, RawTable
from cohort_audit.tabular.values import cleaned, factorize

_QUOTING = """Put text in single quotes and numbers in none, as in "site = 'A' AND week > 2"."""


def select_rows(table: RawTable, where: str) -> RawTable:
    """Keep the rows for which `where` is true."""
    rows, kept = _evaluate(table, where)
    if not kept.any():
        held = (
            f"'{column.name}' holds {listing(column.unique(maintain_order=True).drop_nulls(), 6)}."
            for column in rows.drop(LINE)
        )
        raise InputError(" ".join([f"No row of {table.name} has {where}.", *held]))
    return table.only(rows[LINE].filter(kept))


def describe_selection(table: RawTable, where: str, columns: Columns) -> str:
    """A note that quotes the condition, unless a value in it might single out a patient."""
    rows, kept = _evaluate(table, where)
    named, ids = _columns_in(table, where), columns.having("persona")
    rows = rows.with_columns(table.collect(pl.col(ids or LINE).hash().alias(" patient")))
    harmless = set(columns.used) - {*ids, *columns.having("reply")}
    singling = any(
        rows.select((pl.col(" patient").n_unique().over(typed) == 1).any()).item()
        for typed, name in named.items()
        if name not in harmless
    )
    condition = f"by a condition on {listing(named.values())}" if singling else f"where {where}"
    return f"Selected {kept.sum():,} of {rows.height:,} rows {condition}."


def _evaluate(table: RawTable, where: str) -> tuple[pl.DataFrame, pl.Series]:
    """The columns that the condition names, under its names for them, and its value in each row."""
    try:
        named = _columns_in(table, where)
        written = (
            pl.col(name).cast(pl.String).cast(pl.Categorical).alias(typed)
            for typed, name in named.items()
        )
        rows = table.collect(pl.col(LINE), *written)
        rows = rows.with_columns(_typed(rows[name]) for name in named)
        kept = rows.with_columns(pl.sql_expr(where).alias(" kept"))[" kept"]
    except pl.exceptions.PolarsError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"Cannot select rows where {where}: {cause}. {_QUOTING}") from error
    if kept.dtype != pl.Boolean:
        raise InputError(f"{where} is not a condition that is true or false. {_QUOTING}")
    return rows, kept.fill_null(False)


def _columns_in(table: RawTable, where: str) -> dict[str, str]:
    """Each name in the condition, with its column. As in SQL, letter case does not count."""
    known = {name.casefold(): name for name in table.columns} | {n: n for n in table.columns}
    named = {}
    for typed in pl.sql_expr(where).meta.root_names():
        if (name := known.get(typed) or known.get(typed.casefold())) is None:
            raise InputError(
                f"{table.name} has no column '{typed}', only {listing(table.columns, 40)}. "
                f"{_QUOTING} Put a name that holds a space or a point in double quotes."
            )
        named[typed] = name
    return named


def _typed(column: pl.Series) -> pl.Series:
    """Numbers, or true and false, if the column holds nothing else. Otherwise text."""
    texts, position = factorize(column)
    texts = cleaned(texts)
    flags = texts.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    readings = (texts.cast(pl.Int64, strict=False), texts.cast(pl.Float64, strict=False), flags)
    return next((each for each in readings if each.count() == texts.count()), texts).gather(
        position
    )
