"""A file's items, replies or totals, turned into scored columns."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import polars as pl

from cohort_audit.corpus.replies import Unreadable, read_code, squash
from cohort_audit.corpus.scoring import reply_codes, score
from cohort_audit.corpus.userfile.cells import listing, override, spread, spread_each, tidy
from cohort_audit.corpus.userfile.coding import check_coding, check_labels
from cohort_audit.corpus.userfile.columns import Columns
from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.corpus.userfile.totals import check_named_instrument, check_totals, read_totals
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings

_TRUE = ("true", "yes", "y", "t", "1", "refused", "refusal")
_FALSE = ("false", "no", "n", "f", "0", "answered")


def score_answers(
    frame: pl.DataFrame,
    columns: Columns,
    header: Sequence[str],
    settings: Settings,
    remarks: Remarks,
) -> pl.DataFrame:
    """The item columns where the file has any, `problem` and `total`, for each row."""
    instrument, total = settings.instrument, columns.roles.get("total")
    if columns.items:
        written = _from_items(frame, columns.items, settings, remarks)
    elif "reply" in columns.roles:
        written = _from_replies(frame[columns.roles["reply"]], settings, remarks)
    else:
        check_named_instrument(frame, settings)
        totals = read_totals(frame[columns.roles["total"]], header, settings)
        remarks.warn(
            f"'{total}' was read as the {instrument.label} total. The file has no items, so checks "
            "that need them do not apply."
        )
        totals = _with_refusals(totals, frame, columns)
        return totals.with_columns(pl.when(pl.col("problem").is_null()).then("total"))

    codes = _as_written(settings).codes
    remarks.notes.append(
        f"Coding: {codes[0]} to {codes[-1]}"
        + ("." if codes == instrument.codes else f", shifted to start at {instrument.codes[0]}.")
        + (f" Reversed here: {listing(instrument.reversed)}." if instrument.reversed else "")
    )
    extras = [name for name in written.columns if name.startswith("item_")][len(instrument.items) :]
    scored = score(_with_refusals(written, frame, columns), instrument)
    if total:
        checked = check_totals(frame[total], scored, extras, settings)
        remarks.notes.append(f"Totals: '{total}' agrees with the items in {checked:,} rows.")
    return scored.drop(extras)


def _from_items(
    frame: pl.DataFrame, items: list[str], settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    size = len(settings.instrument.items)
    read = partial(_read_cells, settings=settings)
    counted = [frame[name].alias("cell").value_counts() for name in items[:size]]
    tallies = pl.concat(counted).select(text=pl.col("cell").cast(pl.String), count="count")
    tallies = tallies.with_columns(tidy(tallies["text"])).group_by("text").sum()
    tallies = tallies.hstack(read(tallies["text"])).sort("count", "text", descending=True)
    numeric = pl.col("text").cast(pl.Float64, strict=False).is_not_null()
    settled = pl.col("text").is_in(list(settings.file.labels))
    worded = tallies.filter(~numeric).drop_nulls("code")["count"].sum()
    check_coding(tallies.filter(numeric & ~settled), frame.height, settings, int(worded))
    check_labels(tallies.filter(~numeric), set(tallies["code"]), settings.instrument)

    remarks.notes.append(f"Items: {listing(items[:size], 20)}.")
    if len(odd := tallies.filter(pl.col("problem") != Unreadable.MISSING_ITEM.value)["text"]):
        remarks.notes.append(f"Cells that could not be read include {listing(odd, 3)}.")
    if len(items) > size:
        remarks.warn(f"{_shortened(len(items), settings)} Left out: {listing(items[size:])}.")
    cells = spread_each([frame[name] for name in items], read)
    codes = pl.DataFrame([cell["code"].alias(f"item_{n}") for n, cell in enumerate(cells, 1)])
    return codes.with_columns(problem=pl.coalesce(cell["problem"] for cell in cells[:size]))


def _read_cells(texts: pl.Series, settings: Settings) -> pl.DataFrame:
    """The `code` on the instrument's scale, or else the `problem`, of each cell."""
    as_written, shift = _as_written(settings), settings.file.shift(settings.instrument)
    own = {text.casefold(): code for text, code in settings.file.labels.items()}
    rows: list[tuple[int | None, str | None]] = []
    for text in texts.fill_null(""):
        if text.casefold() in own:
            code = own[text.casefold()]
            rows.append((code, Unreadable.MISSING_ITEM.value if code is None else None))
        elif isinstance(reading := read_code(text, as_written), int):
            rows.append((reading - shift, None))
        else:
            rows.append((None, reading.value))
    return pl.DataFrame(rows, {"code": pl.Int16, "problem": pl.Enum(Unreadable)}, orient="row")


def _from_replies(replies: pl.Series, settings: Settings, remarks: Remarks) -> pl.DataFrame:
    instrument = _as_written(settings)
    remarks.notes.append(f"Items: read from the replies in '{replies.name}'.")
    codes = reply_codes(replies, instrument)
    for form, size in settings.aliases.longer_forms.get(instrument.name, {}).items():
        # Only a reply that names the longer form is one; a long array alone may be a miscount.
        named = replies.str.contains("(?i)" + "[-_ ]?".join(squash(form)))
        retry = (named & codes["problem"].is_not_null()).fill_null(False)
        if not retry.any():
            continue
        added = {f"item_{n + 1}": "" for n in range(len(instrument.items), size)}
        longer = replace(instrument, name=squash(form), label=form, items=instrument.items | added)
        again = reply_codes(replies.set(~retry, None), longer)
        if (taken := again["problem"].is_null()).any():
            codes = again.with_columns(
                again[c.name].zip_with(taken, c) for c in codes if c.name in again
            )
            remarks.warn(_shortened(size, settings))
    codes = codes.with_columns(pl.exclude("problem") - settings.file.shift(settings.instrument))
    tallies = pl.concat(codes[name].alias("code").value_counts() for name in instrument.columns)
    check_coding(tallies, codes.height, settings)
    return codes.with_columns(reply=replies)


def _with_refusals(answers: pl.DataFrame, frame: pl.DataFrame, columns: Columns) -> pl.DataFrame:
    """Set aside flagged rows, whose items some tools fill with zeros."""
    if "refused" not in columns.roles:
        return answers
    cells = frame[columns.roles["refused"]]
    written = tidy(cells.unique()).drop_nulls().str.to_lowercase()
    if strange := sorted(set(written) - {*_TRUE, *_FALSE}):
        raise InputError(
            f"'{cells.name}' should say whether a row is a refusal, but holds {listing(strange)}. "
            f"Write true or false, or leave it out with {override('ignore', [cells.name])}."
        )
    flags = spread(cells, lambda text: text.str.to_lowercase().is_in(_TRUE).to_frame())
    refusal = pl.when(flags.to_series()).then(pl.lit(Unreadable.REFUSAL.value))
    return answers.with_columns(problem=refusal.otherwise("problem"))


def _as_written(settings: Settings) -> Instrument:
    """The instrument with the file's own codes."""
    instrument = settings.instrument
    codes = tuple(code + settings.file.shift(instrument) for code in instrument.codes)
    return replace(instrument, codes=codes, bands=(), threshold=None)


def _shortened(length: int, settings: Settings) -> str:
    instrument = settings.instrument
    forms = settings.aliases.longer_forms.get(instrument.name, {})
    fitting = [(size, form) for form, size in forms.items() if size <= length]
    source = max(fitting)[1] if fitting else f"set of {length} items"
    return f"A {source} was scored as a {instrument.label}, from its opening items."
