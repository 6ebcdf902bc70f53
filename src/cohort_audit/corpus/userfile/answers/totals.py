"""A file's column of totals: read where it stands alone, and checked where there are items."""

import polars as pl

from cohort_audit.corpus.userfile.columns.totals import Owner, owner_of
from cohort_audit.corpus.userfile.remarks import Remarks, ignoring, override
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import LINE
from cohort_audit.tabular.values import numbers, whole_numbers

_NO_TOTAL = "missing or fractional total"
_OFF_SCALE = "total out of range"


def read_totals(column: pl.Series, settings: Settings, remarks: Remarks) -> pl.DataFrame:
    """`problem` and `total` for a file with no items."""
    instrument = settings.instrument
    low, high, size = instrument.totals[0], instrument.totals[-1], len(instrument.items)
    totals = whole_numbers(column) - settings.file.shift(instrument) * size
    if settings.file.total is None:
        _check_scale(totals, settings)
    caveat = (
        f"'{column.name}' was read as the {instrument.label} total. The file has no items, so "
        "checks that need them do not apply."
    )
    if instrument.codes[0] == 0 and settings.file.first_code is None and (totals >= size).all():
        caveat += (
            f" No total is below {size}: if the items were coded from 1, add file.first_code=1."
        )
    remarks.warn(caveat)
    total = pl.col("total")
    return totals.to_frame("total").select(
        problem=pl.when(total.is_null())
        .then(pl.lit(_NO_TOTAL))
        .when(~total.is_between(low, high))
        .then(pl.lit(_OFF_SCALE)),
        total=total,
    )


def _check_scale(totals: pl.Series, settings: Settings) -> None:
    """Stop if the values contradict the name."""
    instrument = settings.instrument
    top, code, size = instrument.totals[-1], instrument.codes[-1], len(instrument.items)
    doubt = (
        f"'{totals.name}' may not be a {instrument.label} total ({instrument.totals[0]} to {top})"
    )
    confirm = override("total", totals.name)
    # One more item, or codes that start one higher, would reach this far.
    if len(beyond := totals.filter(totals.is_between(top + 1, top + max(size, code)))):
        raise InputError(
            f"{doubt}: it reaches {beyond.max()!s}. If it sums more items, choose its instrument "
            "and rename it, as in instrument=phq9 and phq9_total. If the items were coded from 1, "
            f"add file.first_code=1. Only if those {len(beyond):,} rows are slips, say {confirm}."
        )
    spelt_out = owner_of(totals.name, settings) == Owner.THIS
    if size > 1 and not spelt_out and totals.count() and not (totals > code + 1).any():
        raise InputError(
            f"{doubt}: its values look like answers to single items. Name the items with "
            f"file.items. Only if it is the sum of all {size}, say {confirm}."
        )


def check_totals(
    column: pl.Series, scored: pl.DataFrame, later: list[str], settings: Settings, remarks: Remarks
) -> None:
    """Compare stated totals with the sum of the items, or with that of a longer form's items.

    A total that disagrees suggests a misreading, and stops the audit. A longer form's total is not
    what is audited, so one that disagrees is a caveat.
    """
    instrument, owner = settings.instrument, owner_of(column.name, settings)
    stated, size = numbers(column), len(instrument.items)
    forms = settings.aliases.longer_forms.get(instrument.name, {}).values()
    lengths = [length for length in (size, *forms) if length <= size + len(later)]
    if owner in (Owner.THIS, Owner.THIS_OR_AN_ITEM):
        lengths = lengths[:1]
    # Null, and so unchecked, where one of a longer form's later items is missing.
    agrees = pl.any_horizontal(
        pl.sum_horizontal("total", *later[: length - size], ignore_nulls=False) + offset * length
        == stated
        for length in lengths
        for offset in {0, settings.file.shift(instrument)}
    )
    agreement = scored.select(pl.when(pl.col("problem").is_null()).then(agrees)).to_series()
    if not len(wrong := (~agreement).arg_true()):
        remarks.notes.append(
            f"Totals: '{column.name}' agrees with the items in {agreement.count():,} rows."
        )
        return
    finding = f"'{column.name}' disagrees with the items in {len(wrong):,} rows of {len(stated):,}"
    line = scored[LINE][wrong[0]]
    if owner == Owner.LONGER_FORM:
        remarks.warn(f"{finding}, first on line {line}. The items were scored.")
        return
    reversal = " Items must be as answered, not yet reversed." if instrument.reversed else ""
    raise InputError(
        f"{finding}: line {line} says {stated[wrong[0]]:g}, but its items score "
        f"{scored['total'][wrong[0]]}.{reversal} Correct the file, or trust the items with "
        f"{ignoring(settings, column.name)}."
    )
