"""What the unread columns show: which rows may be copies, and runs that were pooled unawares."""

from collections import Counter
from itertools import pairwise

import numpy as np
import polars as pl

from cohort_audit.corpus.corpus import DETAILS, DISTINCT, FILE_LINE
from cohort_audit.corpus.userfile.columns.header import words
from cohort_audit.corpus.userfile.columns.items import prefixes
from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import Remarks, listing, override
from cohort_audit.settings.schema import Settings
from cohort_audit.stats.arrays import Floats, Ints
from cohort_audit.tabular import RawTable
from cohort_audit.tabular.values import group_rows

MAX_VALUES = 20_000_000  # Of unread columns, held as hashes of eight bytes.
MAX_DETAILS = 50

_BLANK = pl.Series([""]).hash()
_MOST_GROUPS = 50
_SMALLEST_GROUP = 3
_SHARP = 0.1  # Two equal groups explain this share of variance when two thirds of an SD apart.
_WIDE = 0.08  # And their means must span this share of the scale: two points of the PHQ-8.
_FALSE_ALARM = 0.01  # For all of a file's columns together.
_FEWEST_NUMBERED = 3


def with_details(
    draws: pl.DataFrame,
    rows: pl.DataFrame,
    table: RawTable,
    columns: Columns,
    settings: Settings,
    remarks: Remarks,
) -> pl.DataFrame:
    """Add `details`, and warn of any unread column that splits the scores sharply."""
    names = columns.unread[: max(1, MAX_VALUES // draws.height)]
    if len(names) < len(columns.unread):
        remarks.notes.append(
            f"Only the first {len(names):,} ignored columns were searched for copies and runs."
        )
    unread = []
    if names:
        text = pl.col(names).cast(pl.String).str.strip_chars()
        unread = table.only(draws[FILE_LINE]).collect(text.fill_null("").hash()).get_columns()
    draw_numbers = [rows[name].hash() for name in columns.having("draw")]
    _warn_of_splits([*unread, *draw_numbers], draws, columns, settings, remarks)
    if "draw" not in columns.roles:
        _warn_of_visits(unread, draws, remarks)

    # An age in years, or an income in dollars, says more than the level that was read from it.
    amounts = [
        rows[name].cast(pl.String).fill_null("").hash()
        for axis, sources in columns.axes.items()
        for name in sources
        if rows[name].unique().cast(pl.String).str.contains(r"\d").any()
        and rows[name].n_unique() > (draws[axis].n_unique() if axis in draws.columns else 0)
    ]
    details = [column for column in (*amounts, *unread[:MAX_DETAILS]) if _repeats(column)]
    if not details:
        return draws
    _, group = group_rows(pl.DataFrame(details), [column.name for column in details])
    return draws.with_columns(group.alias(DETAILS))


def _repeats(column: pl.Series) -> bool:
    """Whether a column varies, and is not a counter or a timestamp that differs in every row."""
    filled = column.filter(column != _BLANK)
    return column.n_unique() > 1 and filled.n_unique() < len(filled)


def _warn_of_visits(unread: list[pl.Series], draws: pl.DataFrame, remarks: Remarks) -> None:
    """A column of few values that tells each patient's rows apart may name visits, not draws."""
    repeated = ~draws[DISTINCT]
    if not unread or not repeated.any():
        return
    series = group_rows(draws.filter(repeated), ["model", "framing", "persona"])[1]
    if (most := series.unique_counts().max()) == 1:
        return
    for column in (column.filter(repeated) for column in unread):
        if column.n_unique() == most and pl.DataFrame([series, column]).n_unique() == len(series):
            remarks.warn(
                f"Each patient's rows were taken for repeated draws, although they differ in "
                f"'{column.name}'. If they are, say {override('draw', column.name)}. If they are "
                f"visits or conditions, say {override('conditions', [column.name])}."
            )
            return


def _warn_of_splits(
    unread: list[pl.Series],
    draws: pl.DataFrame,
    columns: Columns,
    settings: Settings,
    remarks: Remarks,
) -> None:
    valid = draws["problem"].is_null()
    varying = [c for c in _not_scores(unread, settings) if 1 < c.n_unique() <= _MOST_GROUPS]
    if not varying:
        return
    total = pl.col("total").cast(pl.Float64)
    scores = draws.filter(valid).select(
        total, residual=total - total.mean().over("model", "framing")
    )
    totals, residuals = (column.to_numpy() for column in scores)
    axes = [draws[axis] for axis in columns.axes if axis in draws.columns]
    found = []
    for column in varying:
        groups = column.filter(valid).rank("dense").to_numpy().astype(np.intp) - 1
        share, chance = _explained(residuals, groups)
        if share < _SHARP or chance > _FALSE_ALARM / len(varying):
            continue
        restates_axis = any(
            pl.DataFrame([a, column.alias(" ")]).n_unique() == a.n_unique() for a in axes
        )
        sizes = np.bincount(groups)
        means = (np.bincount(groups, totals) / sizes)[sizes >= _SMALLEST_GROUP]
        wide = np.ptp(means) >= _WIDE * len(settings.instrument.totals)
        if wide and not restates_axis and not _is_band_of(totals, groups):
            found.append((share, column.name, means.min(), means.max()))
    if found:
        (_, name, least, most), *others = sorted(found, reverse=True)
        also = f" So does each of {listing((other[1] for other in others), 5)}." if others else ""
        remarks.warn(
            f"'{name}' splits the scores sharply, and its rows were pooled: their mean totals run "
            f"from {least:.1f} to {most:.1f}.{also} If it tells runs apart, add "
            f"{override('conditions', [*settings.file.conditions, name])}, "
            "or select one with --where."
        )


def _explained(values: Floats, groups: Ints) -> tuple[float, float]:
    """One-way analysis of variance, over the groups of at least `_SMALLEST_GROUP` rows.

    Returns eta squared, SS(between) / SS(total), and the p-value of
    F = (SS(between) / (k - 1)) / (SS(within) / (n - k)), for n rows in k groups.
    """
    from scipy.special import betainc

    counted = np.bincount(groups)[groups] >= _SMALLEST_GROUP
    values, groups = values[counted], groups[counted]
    sizes = np.bincount(groups)
    if (k := np.count_nonzero(sizes)) < 2 or not values.std():
        return 0.0, 1.0
    centred = values - values.mean()
    between = (np.bincount(groups, centred)[sizes > 0] ** 2 / sizes[sizes > 0]).sum()
    share = min(1.0, float(between / (centred**2).sum()))
    # The upper tail of F, written in eta squared so that it holds when SS(within) is zero.
    return share, float(betainc((len(values) - k) / 2, (k - 1) / 2, 1 - share))


def _is_band_of(totals: Floats, groups: Ints) -> bool:
    """Whether the groups are ranges of the total that meet, as severity bands do."""
    ranges = sorted(
        (own.min(), own.max()) for own in (totals[groups == g] for g in np.unique(groups))
    )
    gaps = [later[0] - earlier[1] for earlier, later in pairwise(ranges)]
    return bool(0 < min(gaps) <= 2)


def _not_scores(unread: list[pl.Series], settings: Settings) -> list[pl.Series]:
    """Leave out what is bound to follow the total: its own labels, and other questionnaires."""
    split = {column.name: words(column.name) for column in unread}
    numbered = Counter(
        name[0] for name in split.values() if name[1:] and any(map(str.isdigit, name))
    )
    scales = {word for word, count in numbered.items() if count >= _FEWEST_NUMBERED}
    scales |= {word for word in words(" ".join(prefixes(settings))) if word.isalpha()}
    totals = set(settings.aliases.total_words)
    return [
        column
        for column in unread
        if not scales.intersection(split[column.name][:1]) and not totals & {*split[column.name]}
    ]
