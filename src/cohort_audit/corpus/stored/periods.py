"""Finds where a hosted model began to answer the same requests differently."""

from statistics import NormalDist

import numpy as np
import polars as pl

from cohort_audit.settings.instrument import Instrument
from cohort_audit.stats.arrays import Floats
from cohort_audit.stats.stratified_ranks import z_at_each_cut

# The chance that a model which never changed is split. A false split halves its draws.
FALSE_SPLITS = 0.001
# The draws of one model from one host, apart from their prompt and sampling parameters.
SOURCE = ("family", "host", "served_model")


def with_periods(draws: pl.DataFrame, instrument: Instrument) -> pl.DataFrame:
    """Number from 1, in `period`, the stretches of time within which each source was steady."""
    period = pl.lit(1)
    timed = draws.filter(pl.col("problem").is_null()).drop_nulls("time")
    for source, own in timed.sort("time", "request", "draw").group_by(SOURCE):
        same = pl.all_horizontal(
            pl.col(name).eq_missing(value) for name, value in zip(SOURCE, source, strict=True)
        )
        for start in _changes(own, instrument):
            period += (same & (pl.col("time") >= start).fill_null(True)).cast(pl.Int32)
    return draws.with_columns(period=period)


def z_of_level_and_spread(draws: pl.DataFrame, stratum: str, instrument: Instrument) -> Floats:
    """At each cut, the larger |z| of the totals and of the answers' distances from their mean."""
    items = [pl.col(column).cast(pl.Int64) for column in instrument.columns]
    # Scaled to whole numbers, so that equal distances tie exactly.
    distance = pl.sum_horizontal(
        ((item * pl.len() - item.sum()) ** 2).over(stratum) for item in items
    )
    measures = draws.select("total", distance)
    strata = draws[stratum].to_physical().to_numpy()
    z = [z_at_each_cut(measure.to_numpy(), strata) for measure in measures]
    return np.asarray(np.abs(np.nan_to_num(z)).max(axis=0))


def _changes(draws: pl.DataFrame, instrument: Instrument) -> list[str]:
    """The times at which new periods start, by binary segmentation (Scott and Knott 1974).

    A change is likeliest between two runs, so those few cuts share half of the error rate and all
    cuts share the rest, each by Bonferroni's rule over two measures and two tails.
    """
    z = z_of_level_and_spread(draws, "request", instrument)[:-1]
    between_runs = np.diff(draws["file"].to_numpy()) != 0
    margin = z - np.where(between_runs, _critical(between_runs.sum()), _critical(len(z)))
    if not (margin > 0).any():
        return []
    cut = int(margin.argmax()) + 1
    earlier, later = (_changes(part, instrument) for part in (draws[:cut], draws[cut:]))
    return [*earlier, draws["time"][cut], *later]


def _critical(cuts: int) -> float:
    return -NormalDist().inv_cdf(FALSE_SPLITS / (2 * 2 * 2 * max(cuts, 1)))
