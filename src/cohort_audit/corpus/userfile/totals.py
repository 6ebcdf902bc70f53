"""A file's column of totals: read where it stands alone, and checked where there are items."""

import re
from collections import Counter
from collections.abc import Sequence

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.cells import listing, numbers, override, whole_numbers
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings

_NO_TOTAL = "missing or fractional total"
_OFF_SCALE = "total out of range"


def read_totals(cells: pl.Series, header: Sequence[str], settings: Settings) -> pl.DataFrame:
    """`problem` and `total` for a file with no items."""
    instrument = settings.instrument
    low, high = instrument.totals[0], instrument.totals[-1]
    totals = whole_numbers(cells) - settings.file.shift(instrument) * len(instrument.items)
    if settings.file.total is None and (doubt := _doubt(cells.name, totals, header, settings)):
        raise InputError(
            f"'{cells.name}' may not be a {instrument.label} total ({low} to {high}): {doubt}. If "
            f"it is one, say {override('total', cells.name)}. Otherwise choose its instrument "
            "(instrument=phq9), its lowest code (file.first_code=1) or the items (file.items)."
        )
    total = pl.col("total")
    return totals.to_frame("total").select(
        problem=pl.when(total.is_null())
        .then(pl.lit(_NO_TOTAL))
        .when(~total.is_between(low, high))
        .then(pl.lit(_OFF_SCALE)),
        total=total,
    )


def check_totals(
    cells: pl.Series, scored: pl.DataFrame, extras: list[str], settings: Settings
) -> int:
    """Count the stated totals that equal the sum of the items, or of a longer form's items.

    Any that does not is an error.
    """
    instrument = settings.instrument
    stated, size = numbers(cells), len(instrument.items)
    lengths = {size}
    if not _names_instrument(cells.name, settings):
        lengths |= set(settings.aliases.longer_forms.get(instrument.name, {}).values())
    agrees = [
        pl.sum_horizontal("total", *extras[: length - size]) + offset * length == stated
        for length in lengths
        for offset in {0, settings.file.shift(instrument)}
    ]
    differs = pl.col("problem").is_null() & ~pl.any_horizontal(agrees)
    if len(wrong := scored.select(differs).to_series().arg_true()):
        reversal = " Items must be as answered, not yet reversed." if instrument.reversed else ""
        raise InputError(
            f"'{cells.name}' disagrees with its items in {len(wrong):,} of {scored.height:,} rows: "
            f"data row {wrong[0] + 1} says {stated[wrong[0]]:g}, but its items score "
            f"{scored['total'][wrong[0]]}.{reversal} Correct the file, or trust the items with "
            f"{override('ignore', [*settings.file.ignore, cells.name])}."
        )
    return len(stated.filter(scored["problem"].is_null()).drop_nulls())


def _doubt(name: str, totals: pl.Series, header: Sequence[str], settings: Settings) -> str | None:
    instrument = settings.instrument
    top, code = instrument.totals[-1], instrument.codes[-1]
    # One more item, or codes that start one higher, would reach this far.
    beyond = totals.filter(totals.is_between(top + 1, top + max(len(instrument.items), code)))
    if len(beyond):
        return f"it reaches {beyond.max()!s}"
    spelt_out = _names_instrument(name, settings) and re.search("total|sum|score", squash(name))
    if len(instrument.items) > 1 and not spelt_out and not (totals > code + 1).any():
        return "its values look like answers to single items"
    from_one = totals >= instrument.totals[0] + len(instrument.items)
    if instrument.codes[0] == 0 and settings.file.first_code is None and from_one.all():
        return f"none is below {len(instrument.items)}, as if the codes started at 1"
    if _names_instrument(name, settings):
        return None
    if instrument.name in settings.aliases.longer_forms and any(
        prefix in squash(name) for prefix in settings.aliases.item_prefixes.get(instrument.name, {})
    ):
        return "its name does not say how many items it sums"
    stems = Counter(found[1] for n in header if (found := re.fullmatch(r"(.*\D)\d+", n)))
    if any(count > 2 for stem, count in stems.items() if stem != "column_"):
        return "the file has numbered columns that may be another instrument's items"
    return None


def check_named_instrument(frame: pl.DataFrame, settings: Settings) -> None:
    """Totals cannot show their instrument, so a column that names another must be believed."""
    own = {squash(settings.instrument.name), squash(settings.instrument.label)}
    for column in (c for c in frame if squash(c.name) == "instrument"):
        if others := [
            text for text in column.drop_nulls().unique().sort() if squash(text) not in own
        ]:
            raise InputError(
                f"'{column.name}' says {listing(others)}, and the totals would be read as the "
                f"{settings.instrument.label}'s. Keep one instrument's rows and choose it (as in "
                f"instrument=phq9), or say {override('ignore', [column.name])}."
            )


def _names_instrument(name: str, settings: Settings) -> bool:
    return squash(settings.instrument.name) in squash(name)
