"""Work on a column's distinct values, which are few however many rows there are."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

import numpy as np
import polars as pl
from numpy.typing import NDArray

from cohort_audit.tabular import MISSING

ROW = " row"  # Users' column names are trimmed, so none can be this.

_TEXT = pl.first().cast(pl.String).str.strip_chars().str.normalize("NFC")
# 2.0, 2,0 and 2.000e+00, but not 2,000.
_DECIMAL = _TEXT.str.extract(r"^(-?\d+(\.\d+([eE][-+]\d+)?|,\d\d?))$").str.replace(",", ".")
_VALUE = _DECIMAL.cast(pl.Float64, strict=False)
_TIDY = (
    pl.when(_VALUE % 1 == 0, _VALUE.abs() < 2**53)
    .then(_VALUE.cast(pl.Int64, strict=False).cast(pl.String))
    .when(~_TEXT.is_in(MISSING))
    .then(_TEXT)
)


def tidy(cells: pl.Series) -> pl.Series:
    """Trimmed text, in which a missing cell is null and 2.0 is 2."""
    return cells.to_frame().lazy().select(_TIDY.alias(cells.name)).collect().to_series()


def spread(cells: pl.Series, convert: Callable[[pl.Series], pl.DataFrame]) -> pl.DataFrame:
    """Convert the tidy distinct values of a categorical column, and give each cell its row."""
    return spread_each([cells], convert)[0]


def spread_each(
    columns: Sequence[pl.Series], convert: Callable[[pl.Series], pl.DataFrame]
) -> list[pl.DataFrame]:
    """`spread` for columns that have their values in common."""
    distinct = pl.concat(cells.unique() for cells in columns).unique()
    known, converted = _codes(distinct), convert(tidy(distinct))
    places = np.zeros(known.max() + 1, dtype=np.uint32)
    places[known] = np.arange(len(known))
    return [converted[pl.Series(places[_codes(cells)])] for cells in columns]


def _codes(cells: pl.Series) -> NDArray[np.uint32]:
    return (cells.to_physical() + 1).fill_null(0).to_numpy()


def numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is not a number."""
    return spread(cells, lambda text: _floats(text).to_frame()).to_series()


def whole_numbers(cells: pl.Series) -> pl.Series:
    """Null where a cell is not a whole number."""
    values = numbers(cells)
    return values.set((values % 1 != 0).fill_null(False), None).cast(pl.Int32, strict=False)


def _floats(text: pl.Series) -> pl.Series:
    # Three digits after a comma may be thousands, so they are not read.
    return text.str.replace(r",(\d{1,2})$", ".${1}").cast(pl.Float64, strict=False)


def group_rows(frame: pl.DataFrame, keys: list[str]) -> tuple[pl.DataFrame, pl.Series]:
    """The distinct combinations of `keys` in order of appearance, and each row's place in them."""
    row = pl.int_range(pl.len(), dtype=pl.UInt32).alias(ROW)
    rows = frame.select(*keys).with_columns(row) if keys else frame.select(row)
    first = rows.select(pl.col(ROW).min().over(keys or pl.lit(0))).to_series()
    opens = first == rows[ROW]
    return rows.filter(opens), (opens.cum_sum() - 1).gather(first)


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quote users' words in a message, briefly."""
    first = [str(name) for name in islice(names, most + 1)]
    shown = [f"'{name if len(name) <= 60 else name[:57] + '...'}'" for name in first[:most]]
    return ", ".join(shown) + (" and more" if len(first) > most else "")


def override(key: str, value: str | list[str]) -> str:
    """A setting as it is typed on a command line."""
    words = [
        word
        if re.fullmatch(r"[A-Za-z][\w.-]*", word, re.ASCII)
        else json.dumps(word, ensure_ascii=False)
        for word in ([value] if isinstance(value, str) else value)
    ]
    typed = words[0] if isinstance(value, str) else f"[{','.join(words)}]"
    return shlex.quote(f"file.{key}={typed}")
