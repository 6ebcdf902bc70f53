"""Codes or replies, turned into the scored columns and the axes of a `Corpus`."""

from collections.abc import Mapping
from dataclasses import replace

import polars as pl

from cohort_audit.corpus.replies import Unreadable, find_codes
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.personas import Axis


def score(draws: pl.DataFrame, instrument: Instrument) -> pl.DataFrame:
    """Reverse the reversed items, and set `problem` and `total`.

    `draws` holds the item columns as written, and may already give some rows a `problem`.
    """
    low, high = instrument.codes[0], instrument.codes[-1]
    items = [pl.col(column).cast(pl.Int16) for column in instrument.columns]
    known = pl.col("problem") if "problem" in draws.columns else pl.lit(None)
    fault = pl.coalesce(
        known.cast(pl.String),
        pl.when(pl.any_horizontal(item.is_null() for item in items)).then(
            pl.lit(Unreadable.MISSING_ITEM.value)
        ),
    )
    whole = pl.col("problem").is_null()
    on_scale = pl.all_horizontal(item.is_between(low, high) for item in items)
    total = pl.sum_horizontal(item.cast(pl.Int32) for item in items)
    return (
        draws.lazy()
        .with_columns(problem=fault)
        .with_columns(
            pl.when(whole).then(instrument.item_score(name, item)).alias(column)
            for name, column, item in zip(instrument.items, instrument.columns, items, strict=True)
        )
        .with_columns(
            problem=pl.when(whole & ~on_scale)
            .then(pl.lit(Unreadable.OUT_OF_RANGE.value))
            .otherwise("problem"),
            total=pl.when(whole).then(total.clip(instrument.totals[0], instrument.totals[-1])),
        )
        .collect()
    )


def reply_codes(replies: pl.Series, instrument: Instrument) -> pl.DataFrame:
    """The item columns as written and `problem`, one row for each reply, ready for `score`."""
    replies = replies.cast(pl.String).fill_null("")
    distinct = replies.unique()
    blank = (None,) * len(instrument.items)
    readings = (find_codes(text, instrument) for text in distinct)
    table = pl.DataFrame(
        [(*blank, r.value) if isinstance(r, Unreadable) else (*r, None) for r in readings],
        schema={**dict.fromkeys(instrument.columns, pl.Int16), "problem": pl.String},
        orient="row",
    )
    return table[replies.replace_strict(distinct, range(len(distinct))).cast(pl.UInt32)]


def occurring_axes(draws: pl.DataFrame, axes: Mapping[str, Axis]) -> dict[str, Axis]:
    """Keep the axes and levels that occur in `draws`, in their configured order."""
    kept = {}
    for name, axis in axes.items():
        found = set(draws[name].unique()) if name in draws.columns else set()
        if levels := {key: level for key, level in axis.levels.items() if key in found}:
            kept[name] = replace(axis, levels=levels)
    return kept
