"""The weights of a file's rows."""

import polars as pl

from cohort_audit.corpus.corpus import MAIN, UNCOUNTED, WEIGHT
from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import ignoring
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import LINE
from cohort_audit.tabular.values import numbers


def read_weights(rows: pl.DataFrame, columns: Columns, settings: Settings) -> pl.Series | None:
    """Each row's weight, or None if the file has none."""
    if (name := columns.roles.get("weight")) is None:
        return None
    weights = numbers(rows[name])
    if len(bad := (~(weights.is_finite() & (weights >= 0)).fill_null(False)).arg_true()):
        written = rows[name][bad[0]]
        raise InputError(
            f"'{name}' must hold a number of 0 or more in every row, and does not in {len(bad):,}: "
            f"line {rows[LINE][bad[0]]} {'is blank' if written is None else f'has {written!r}'}. "
            f"Correct the file, or leave the weights out with {ignoring(settings, name)}."
        )
    if not (weights > 0).any():
        raise InputError(
            f"Every weight in '{name}' is 0. Correct the file, or name another column."
        )
    return weights


def weighted(draws: pl.DataFrame, weights: pl.Series | None) -> pl.DataFrame:
    """Add `arm` and `weight`. A row of zero weight stands for nobody, so it is not audited."""
    draws = draws.select(pl.lit(MAIN).alias("arm"), pl.all())
    if weights is None:
        return draws
    # An invalid answer still counts against its model, whatever its weight.
    nobody = (weights == 0) & draws["problem"].is_null()
    return draws.with_columns(
        pl.when(weights > 0).then(weights).alias(WEIGHT),
        arm=pl.when(nobody).then(pl.lit(UNCOUNTED)).otherwise("arm"),
        problem=pl.when(nobody).then(pl.lit("zero weight")).otherwise("problem"),
        total=pl.when(weights > 0).then("total"),
    )
