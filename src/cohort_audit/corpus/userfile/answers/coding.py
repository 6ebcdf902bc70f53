"""Signs that a file is not coded as its instrument is, where reading on would bias every total."""

import json

import polars as pl

from cohort_audit.corpus.replies import Unreadable, squash
from cohort_audit.corpus.userfile.columns.items import prefixes
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings

_RECURRING = 5  # A value seen this often is a habit of the file, not a slip.
_SLIPS = 0.1  # Answers one code past the scale, for each row, that can still be slips.
_MOST_LABELS = 8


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
    seen += f", with {counts[low]:,} of {sum(counts.values()):,} at {low}" if low in counts else ""
    fitting = sum(counts.get(code, 0) for code in instrument.codes)
    for start in sorted({0, 1} - {low}):
        stop = start + high - low
        rival = sum(counts.get(code, 0) for code in range(start, stop + 1))
        tied = rival == fitting and (low not in counts or start > low)
        # A stray 0 or two among hundreds of answers do not show that the scale starts there.
        slips = counts.get(low, 0) < min(fitting / 100, max(_RECURRING, fitting / 1000))
        if rival > fitting or (fitting > worded and (tied or (start > low and slips))):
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


def check_checklist(tallies: pl.DataFrame, items: list[str], settings: Settings) -> None:
    """Stop if columns that do not name the instrument hold only 0 and 1, as yes and no do."""
    instrument = settings.instrument
    named = any(prefix in squash(items[0]) for prefix in prefixes(settings))
    told = settings.file.first_code is not None or settings.file.items is not None
    if not (named or told) and len(instrument.codes) > 3 and set(tallies["code"]) == {0, 1}:
        raise InputError(
            f"'{items[0]}' and the other items hold only 0 and 1, so they may be a checklist. "
            f"Only if they are the {instrument.label}'s answers, say file.first_code=0."
        )


def check_labels(tallies: pl.DataFrame, codes: set[int], instrument: Instrument) -> None:
    """Stop if an option is spelt in a way that would set aside everyone who chose it."""
    unused = [str(code) for code in instrument.codes if code not in codes]
    text, labels = pl.col("text"), pl.lit(list(instrument.labels), pl.List(pl.String))
    # Words around a code and a known label are chatter, not another option.
    chatter = text.str.contains(r"\d") & text.str.contains_any(labels)
    strange = tallies.filter(pl.col("problem") == Unreadable.NOT_A_CODE.value, ~chatter)
    if unused and (strange["count"] >= _RECURRING).any():
        unknown = strange.head(_MOST_LABELS).select("count", "text").rows()
        counts = ", ".join(f"{count:,} say '{label[:80]}'" for count, label in unknown)
        pairs = (f"{json.dumps(label[:200], ensure_ascii=False)}: CODE" for _, label in unknown)
        raise InputError(
            f"No answer reads as code {' or '.join(unused)}, but {counts}. Give each its code in "
            f"your config, or null to set its rows aside: file: {{labels: {{{', '.join(pairs)}}}}}"
        )
