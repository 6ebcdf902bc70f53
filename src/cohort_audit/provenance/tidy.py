"""The one way that a table becomes CSV, so that two runs give the same bytes."""

import polars as pl
import polars.selectors as cs

DIGITS = 10


def rounded(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep ten significant digits, and turn what is not a finite number into null."""
    numbers = cs.float().as_expr()
    # Through text, because scaling by a power of ten leaves values such as 0.30000000000000004.
    return frame.with_columns(pl.when(numbers.is_finite()).then(numbers)).with_columns(
        numbers.map_batches(_round, return_dtype=pl.Float64)
    )


def csv_bytes(frame: pl.DataFrame) -> bytes:
    """Write CSV in which no text can run as a spreadsheet formula."""
    text = (cs.string() | cs.categorical() | cs.enum()).as_expr().cast(pl.String)
    formula = text.str.contains(r"^[=+\-@\t\r]") & ~text.str.contains(
        r"^-[0-9]+(\.[0-9]+)?(e-?[0-9]+)?$"
    )
    quoted = pl.when(formula).then(text.str.replace("^", "'")).otherwise(text)
    return frame.with_columns(quoted).write_csv().encode()


def _round(column: pl.Series) -> pl.Series:
    # Adding zero turns -0.0 into 0.0.
    values = [x if x is None else float(f"{x:.{DIGITS}g}") + 0.0 for x in column.to_list()]
    return pl.Series(values, dtype=pl.Float64)
