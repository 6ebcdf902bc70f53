"""Signs that a file is not coded as its instrument is, where reading on would bias every total."""

import json

import polars as pl

from cohort_audit.corpus.replies import Unreadable
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings

_RECURRING = 5  # A value seen this often is a habit of the file, not a slip.
_SLIPS = 0.1  # Cells one code past the scale, for each row, that can still be slips.


def check_coding(tallies: pl.DataFrame, rows: int, settings: Settings, worded: int = 0) -> None:
    """Stop if the `count` of each `code` fits another coding as well as the instrument's.

    A few numbers among many `worded` answers need only fit the instrument.
    """
    instrument = settings.instrument
    counts = dict(tallies.drop_nulls("code").group_by("code").agg(pl.col("count").sum()).rows())
    if settings.file.first_code is not None or not counts:
        return
    low, high = instrument.codes[0], instrument.codes[-1]
    seen = f"The codes run from {min(counts)} to {max(counts)}"
    fitting = sum(counts.get(code, 0) for code in instrument.codes)
    for start in sorted({0, 1} - {low}):
        stop = start + high - low
        rival = sum(counts.get(code, 0) for code in range(start, stop + 1))
        if rival > fitting or (rival == fitting > worded and (low not in counts or start > low)):
            raise InputError(
                f"{seen}, so the file may be coded {start} to {stop}; the {instrument.label} is "
                f"coded {low} to {high}. Say which it is: file.first_code={start} or "
                f"file.first_code={low}."
            )
    if (past := counts.get(high + 1, 0)) >= max(_RECURRING, _SLIPS * rows):
        raise InputError(
            f"{seen}, and {past:,} answers are {high + 1}, but the {instrument.label} stops at "
            f"{high}. If the file uses another scale, describe it as an instrument; or set those "
            f"rows aside with file.first_code={low}."
        )


def check_labels(tallies: pl.DataFrame, codes: set[int], instrument: Instrument) -> None:
    """Stop if one option is spelt in a way that would set aside everyone who chose it."""
    unused = [code for code in instrument.codes if code not in codes]
    cell, labels = pl.col("text"), pl.lit(list(instrument.labels), pl.List(pl.String))
    # Words around a code and a known label are chatter, not another option.
    chatter = cell.str.contains(r"\d") & cell.str.contains_any(labels)
    strange = tallies.filter(pl.col("problem") == Unreadable.NOT_A_CODE.value, ~chatter)
    if unused and tallies["code"].count() and (strange["count"] >= _RECURRING).any():
        text = strange["text"][0]
        raise InputError(
            f"No cell reads as code {unused[0]}, but {strange['count'][0]:,} say '{text[:80]}'. "
            "Give its code in your config, or null to set those rows aside: "
            f"file: {{labels: {{{json.dumps(text[:200], ensure_ascii=False)}: CODE}}}}"
        )
