"""What a field's text means: a missing value, a number, or text."""

import numpy as np
import polars as pl

# How R, pandas, SQL, SAS and Excel write a missing value. "None" is absent: it can be a label.
_MISSING = [
    *("", ".", "NA", "N/A", "n/a", "<NA>", "NaN", "nan", "NULL", "null"),
    *("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NULL!"),
]
FLAGS = dict.fromkeys(("true", "yes", "y", "t", "1"), True)
FLAGS |= dict.fromkeys(("false", "no", "n", "f", "0"), False)
_WITH_COMMA = r"^-?\d+,\d+([eE][-+]?\d+)?$"
_MAY_BE_THOUSANDS = r"^-?[1-9]\d{0,2},\d{3}$"
_FLOAT = r"^-?\d+(\.\d+|(\.\d+)?[eE][-+]\d+)$"  # With no sign, 12e3 may be an id.
_FULL_WIDTH = "^[\uff10-\uff19\uff0e]+$"


def cleaned(column: pl.Series) -> pl.Series:
    """Trimmed text, with null for a missing value and a point for a decimal comma.

    1,250 is left as it is, unless another value in its column can only have a decimal comma.
    """
    text = column.cast(pl.String).str.strip_chars().str.normalize("NFC")
    text = text.set(text.is_in(_MISSING).fill_null(False), None)
    text = text.str.normalize("NFKC").zip_with(text.str.contains(_FULL_WIDTH), text)
    commas = text.str.contains(_WITH_COMMA).fill_null(False)
    if text.filter(commas).str.contains(_MAY_BE_THOUSANDS).all():
        return text
    return text.str.replace(",", ".", literal=True).zip_with(commas, text)


def canonical(column: pl.Series) -> pl.Series:
    """`cleaned`, with one spelling for each whole number: 2.0 and 2.000e+00 are 2."""
    text = cleaned(column)
    value = text.cast(pl.Float64, strict=False)
    whole = text.str.contains(_FLOAT) & (value % 1 == 0) & (value.abs() < 2**53)
    return value.cast(pl.Int64, strict=False).cast(pl.String).zip_with(whole.fill_null(False), text)


def factorize(column: pl.Series) -> tuple[pl.Series, pl.Series]:
    """A column's distinct values as text, and each row's position among them.

    Distinct values are few however many rows there are, so text is read once for each.
    """
    column = column.cast(pl.Categorical)
    distinct = column.unique(maintain_order=True)
    known, codes = ((each.to_physical() + 1).fill_null(0).to_numpy() for each in (distinct, column))
    positions = np.zeros(known.max(initial=0) + 1, dtype=np.uint32)
    positions[known] = np.arange(len(known))
    return distinct.cast(pl.String), pl.Series(positions[codes])


def numbers(column: pl.Series) -> pl.Series:
    """A cleaned column as floats, with null for any text."""
    texts, position = factorize(column)
    return texts.cast(pl.Float64, strict=False).gather(position)


def whole_numbers(column: pl.Series) -> pl.Series:
    """A cleaned column as integers, with null for any text or fraction."""
    values = numbers(column)
    return values.set((values % 1 != 0).fill_null(False), None).cast(pl.Int32, strict=False)


def group_rows(frame: pl.DataFrame, keys: list[str]) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct combinations of `keys` in order of appearance, and each row's place in them."""
    row = pl.int_range(frame.height, dtype=pl.UInt32, eager=True).alias(" row")
    rows = row.to_frame().hstack([frame[key] for key in keys])
    first = rows.select(pl.col(row.name).min().over(keys or pl.lit(0))).to_series()
    opens = first == row
    return rows.filter(opens), (opens.cum_sum() - 1).gather(first)
