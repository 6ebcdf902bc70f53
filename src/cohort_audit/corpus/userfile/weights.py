"""The weights of a file's rows."""

import polars as pl

from cohort_audit.corpus.corpus import UNCOUNTED, WEIGHT
from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.cells import numbers, override
from cohort_audit.corpus.userfile.columns import Columns
from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.errors import InputError


def weighted(
    draws: pl.DataFrame, frame: pl.DataFrame, columns: Columns, header: list[str], remarks: Remarks
) -> pl.DataFrame:
    """Add `weight`. A row of zero weight stands for nobody, so it is not an invalid answer."""
    if "weight" not in columns.roles:
        remarks.notes += [
            f"'{name}' was not used as the rows' weights, since it may be a body weight. To use "
            f"it, add {override('weight', name)}."
            for name in header
            if squash(name) == "weight"
        ]
        return draws
    written = frame[columns.roles["weight"]]
    weights = numbers(written)
    if len(bad := (~(weights.is_finite() & (weights >= 0)).fill_null(False)).arg_true()):
        raise InputError(
            f"'{written.name}' must hold a number of 0 or more in every row, but {len(bad):,} do "
            f"not: data row {bad[0] + 1} has '{written[bad[0]] or ''}'. Correct the file, or leave "
            f"the weights out with {override('ignore', [written.name])}."
        )
    nobody = (weights == 0) & draws["problem"].is_null()
    return draws.with_columns(
        pl.when(weights > 0).then(weights).alias(WEIGHT),
        arm=pl.when(nobody).then(pl.lit(UNCOUNTED)).otherwise("arm"),
        problem=pl.when(nobody).then(pl.lit("zero weight")).otherwise("problem"),
        total=pl.when(weights > 0).then("total"),
    )
