"""A file's items, replies or totals, turned into scored columns."""

from dataclasses import replace

import polars as pl

from cohort_audit.corpus.corpus import COMPANION
from cohort_audit.corpus.replies import Unreadable, read_code, squash
from cohort_audit.corpus.scoring import reply_codes, score
from cohort_audit.corpus.userfile.answers.coding import check_checklist, check_coding, check_labels
from cohort_audit.corpus.userfile.answers.envelopes import unpacked
from cohort_audit.corpus.userfile.answers.totals import check_totals, read_totals
from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import Remarks, ignoring, listing
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import LINE
from cohort_audit.tabular.values import FLAGS, factorize, whole_numbers

_REFUSED = FLAGS | {"refused": True, "refusal": True, "answered": False}


def score_answers(
    rows: pl.DataFrame, columns: Columns, settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    """Each row's `problem` and `total`, its items where the file has any, and its companions."""
    if not columns.answers:
        return pl.DataFrame()  # Their place is already in doubt.
    refused = _refusals(rows, columns, settings, remarks)
    problem = pl.when(refused).then(pl.lit(Unreadable.REFUSAL.value)).otherwise("problem")
    if columns.items or "reply" in columns.roles:
        scored = _scored(rows, columns, problem, settings, remarks)
    else:
        totals = read_totals(rows[columns.roles["total"]], settings, remarks)
        scored = totals.with_columns(
            problem=problem, total=pl.when(problem.is_null()).then("total")
        )
    if not scored["problem"].has_nulls():
        raise _none_valid(scored["problem"], columns, remarks)
    return scored.with_columns(
        whole_numbers(rows[name]).alias(COMPANION + key) for key, name in columns.companions.items()
    )


def _scored(
    rows: pl.DataFrame, columns: Columns, problem: pl.Expr, settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    instrument = settings.instrument
    if columns.items:
        written = _from_items(rows, columns.items, settings, remarks)
    else:
        written = _from_replies(unpacked(rows[columns.roles["reply"]]), settings, remarks)
    codes = _as_written(settings).codes
    remarks.notes.append(
        f"Coding: {codes[0]} to {codes[-1]}"
        + ("." if codes == instrument.codes else f", shifted to start at {instrument.codes[0]}.")
        + (f" Reversed here: {listing(instrument.reversed)}." if instrument.reversed else "")
    )
    later = [name for name in written.columns if name.startswith("item_")][len(instrument.items) :]
    scored = score(written.with_columns(problem=problem), instrument)
    if total := columns.roles.get("total"):
        check_totals(rows[total], scored.with_columns(rows[LINE]), later, settings, remarks)
    return scored.drop(later)


def _from_items(
    rows: pl.DataFrame, items: list[str], settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    size = len(settings.instrument.items)
    tallies, read = [], []
    for name in items:
        texts, position = factorize(rows[name])
        meanings = _meanings(texts, settings)
        tallies.append(meanings.with_columns(text=texts, count=position.unique_counts()))
        read.append(meanings[position])
    counts = pl.concat(tallies[:size]).group_by("text", "code", "problem").sum()
    counts = counts.sort("count", "text", descending=True)
    numeric = pl.col("text").cast(pl.Float64, strict=False).is_not_null()
    coded = counts.filter(numeric, ~pl.col("text").is_in(list(settings.file.labels)))
    worded = counts.filter(~numeric).drop_nulls("code")["count"].sum()
    with remarks.deferring():
        check_labels(counts.filter(~numeric), set(counts["code"]), settings.instrument)
    check_coding(coded, rows.height, settings, int(worded))
    check_checklist(coded, items, settings)

    remarks.notes.append(f"Items: {listing(items[:size], 20)}.")
    if len(items) > size:
        remarks.warn(f"{_shortened(len(items), settings)} Left out: {listing(items[size:])}.")
    codes = pl.DataFrame([item["code"].alias(f"item_{n}") for n, item in enumerate(read, 1)])
    return codes.with_columns(problem=pl.coalesce(item["problem"] for item in read[:size]))


def _meanings(texts: pl.Series, settings: Settings) -> pl.DataFrame:
    """The `code` on the instrument's scale, or else the `problem`, of each text."""
    as_written, shift = _as_written(settings), settings.file.shift(settings.instrument)
    own = settings.aliases.answer_codes(settings.instrument, settings.file)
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
        # Only a reply or a column that names the longer form is one: it may be a miscount.
        named = replies.str.contains("(?i)" + "[-_ ]?".join(squash(form)))
        named |= squash(form) in squash(replies.name)
        retry = (named & codes["problem"].is_not_null()).fill_null(False)
        if not retry.any():
            continue
        added = {f"item_{n + 1}": "" for n in range(len(instrument.items), size)}
        longer = replace(instrument, name=squash(form), label=form, items=instrument.items | added)
        reread = reply_codes(replies.set(~retry, None), longer)
        if (taken := reread["problem"].is_null()).any():
            codes = reread.with_columns(
                reread[c.name].zip_with(taken, c) for c in codes if c.name in reread
            )
            remarks.warn(_shortened(size, settings))
    codes = codes.with_columns(pl.exclude("problem") - settings.file.shift(settings.instrument))
    tallies = pl.concat(codes[name].alias("code").value_counts() for name in instrument.columns)
    check_coding(tallies, codes.height, settings)
    return codes.with_columns(reply=replies)


def _refusals(
    rows: pl.DataFrame, columns: Columns, settings: Settings, remarks: Remarks
) -> pl.Series | bool:
    """The rows that are flagged as refusals, whose items some tools fill with zeros."""
    if (name := columns.roles.get("refused")) is None:
        return False
    texts, position = factorize(rows[name])
    flags = texts.str.to_lowercase().replace_strict(_REFUSED, default=None, return_dtype=pl.Boolean)
    if len(strange := texts.filter(flags.is_null()).drop_nulls()):
        remarks.doubts.append(
            f"'{name}' should say whether a row is a refusal, but holds {listing(strange)}. "
            f"Write true or false, or leave it out with {ignoring(settings, name)}."
        )
    return flags.gather(position)


def _none_valid(problems: pl.Series, columns: Columns, remarks: Remarks) -> InputError:
    causes = problems.value_counts().sort("count", "problem", descending=True).rows()
    reasons = "; ".join(f"{cause}: {count:,}" for cause, count in causes)
    return InputError(
        f"No row holds a valid answer in {listing(columns.answers, 3)} ({reasons}). Check the "
        "instrument, file.first_code and file.labels, or leave a column out with file.ignore. "
        "A file with a row for each item needs file.question, file.answer and an id for each "
        "questionnaire. The file was read like this:\n" + "\n".join(remarks.notes)
    )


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
