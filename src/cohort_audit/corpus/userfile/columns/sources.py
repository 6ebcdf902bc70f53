"""Where a file keeps its answers: in item columns, a row each, replies, or totals alone."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.scoring import reply_codes
from cohort_audit.corpus.userfile.columns.header import Header, only_one
from cohort_audit.corpus.userfile.columns.items import find_items, prefixes
from cohort_audit.corpus.userfile.columns.totals import (
    Owner,
    check_parts,
    owners,
    surest_totals,
    unknown_total,
)
from cohort_audit.corpus.userfile.remarks import ignoring, listing
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular.table import MAX_COLUMNS
from cohort_audit.tabular.values import canonical

_OURS = (Owner.THIS, Owner.THIS_OR_AN_ITEM)


@dataclass(frozen=True)
class AnswerSource:
    """What is known of the answers, besides the roles `reply`, `total`, `question` and `answer`."""

    items: list[str] = field(default_factory=list)  # Columns or, in a long file, questions.
    # In a file that mixes instruments: a column, and its values in the rows to read.
    wanted: dict[str, list[str]] = field(default_factory=dict)


def claim_answers(header: Header, settings: Settings) -> AnswerSource:
    """Prefer item columns, then a long layout, then replies, then totals."""
    told = set(header.roles)
    told_long = bool(told & {"question", "answer"})
    items = [] if told_long or "reply" in told else _wide_items(header, settings)
    for item in items:
        header.take(item, "items")
    if not items and (told_long or "reply" not in told):
        if source := _long_layout(header, settings, told_long):
            return source
        _claim_reply(header, settings)
    if "total" not in header.roles:
        _claim_total(header, items, settings)
    if "reply" in header.roles:
        return AnswerSource(wanted=_own_rows(header, settings, by_items=True, or_none=True))
    first = items[0] if items else header.roles["total"]
    if any(stem in squash(first) for stem in prefixes(settings)):
        return AnswerSource(items)
    return AnswerSource(items, _own_rows(header, settings, by_items=bool(items)))


def _wide_items(header: Header, settings: Settings) -> list[str]:
    table, chosen = header.table, settings.file.items
    if chosen:
        first = chosen.partition("..")[0] if isinstance(chosen, str) else chosen[0]
        is_column = first.strip().casefold() in map(str.casefold, table.columns)
        # In a long file, file.items names questions.
        is_long = header.candidates("question") and header.candidates("answer") and not is_column
        return [] if is_long else find_items(table.columns, table.captions, settings)
    has_total = "total" in header.roles or bool(surest_totals(header.free, settings)[0])
    try:
        return find_items(list(header.free), table.captions, settings, has_total=has_total)
    except InputError:
        # Whoever names a total has said what to read if the items are unclear.
        if settings.file.total:
            return []
        raise


def _long_layout(header: Header, settings: Settings, told: bool) -> AnswerSource | None:
    """A column's values name the items, or the total, and another column answers them."""
    questions, answers = header.candidates("question"), header.candidates("answer")
    pairs = [(q, others[0]) for q in questions if (others := [a for a in answers if a != q])]
    if not pairs and told:
        raise InputError("A long file needs both file.question and file.answer. Name both.")
    if not pairs or ("total" in header.roles and not told):
        return None
    naming = _naming_instrument(header, [n for n in header.free if n not in questions], settings)
    wanted = _own_rows(header, settings, by_items=True, or_none=True, also=naming)
    asked = {question: _values(header, question, wanted) for question, _ in pairs}
    for question, answer in pairs:
        if len(asked[question]) > MAX_COLUMNS or question in wanted:
            continue
        if items := find_items(asked[question], {}, settings):
            header.assign("question", question)
            header.assign("answer", answer)
            if not wanted and not squash(items[0]).startswith(prefixes(settings)):
                wanted = _own_rows(header, settings, by_items=True)
            return AnswerSource(items, wanted)
    for question, answer in pairs:
        totals, owner = surest_totals(asked[question][:MAX_COLUMNS], settings)
        if owner in _OURS and header.peek([answer])[answer].str.contains(r"^\d+$").any():
            header.assign("total", answer)
            return AnswerSource(wanted=wanted | {header.take(question, "question"): totals})
    if told or not (header.candidates("reply") or surest_totals(header.free, settings)[1] in _OURS):
        question = pairs[0][0]
        raise InputError(
            f"The column '{question}' holds {listing(asked[question])}, not the items or the total "
            f"of the {settings.instrument.label}. Choose their instrument (as in instrument=gad7) "
            "or list its items in order with 'file.items=[A,B,...]'. If each row is a whole "
            f"questionnaire, leave the column out with {ignoring(settings, question)}."
        )
    return None


def _naming_instrument(header: Header, names: list[str], settings: Settings) -> list[str]:
    """The columns that hold the instrument's name, whatever they are called."""
    spelt = r"(?i)^\W*" + r"[\W_]*".join(squash(settings.instrument.name)) + r"\W*$"
    holding = pl.col(names).cast(pl.String).str.contains(spelt).any()
    return [c.name for c in header.table.collect(holding) if c.item()] if names else []


def _own_rows(
    header: Header,
    settings: Settings,
    *,
    by_items: bool,
    or_none: bool = False,
    also: Sequence[str] = (),
) -> dict[str, list[str]]:
    """Numbered items and bare totals cannot show their instrument, so a column that does counts."""
    instrument = settings.instrument
    longer = settings.aliases.longer_forms.get(instrument.name, {}) if by_items else {}
    for column in (*header.candidates("instrument"), *also):
        values = _values(header, column, {})
        for form in (instrument.name, instrument.label, *longer):
            if own := [value for value in values if squash(form) in squash(value)]:
                return {column: own}
        if values and not or_none:
            raise InputError(
                f"'{column}' says {listing(values)}, and the answers would be read as the "
                f"{instrument.label}'s. Choose their instrument, as in instrument=phq9. If they "
                f"are the {instrument.label}'s, select its rows with --where and add "
                f"{ignoring(settings, column)}."
            )
    return {}


def _values(header: Header, column: str, wanted: dict[str, list[str]]) -> list[str]:
    """A column's distinct values, in the wanted rows."""
    names = list(dict.fromkeys([column, *wanted]))
    written = header.table.collect(pl.col(names).cast(pl.String).cast(pl.Categorical))
    distinct = pl.DataFrame([canonical(each) for each in written.unique(maintain_order=True)])
    distinct = distinct.with_columns(pl.col(n).replace(header.table.labels_of(n)) for n in names)
    for name, values in wanted.items():
        distinct = distinct.filter(pl.col(name).is_in(values))
    return distinct[column].drop_nulls().unique(maintain_order=True).to_list()


def _claim_reply(header: Header, settings: Settings) -> None:
    """Prefer a list that is named for the answers. Other text may be a story beside a total."""
    aliases = settings.aliases
    stems, nouns = ("|".join(map(re.escape, each)) for each in (prefixes(settings), aliases.lists))
    named = [
        n for n, own in header.free.items() if re.fullmatch(f"({stems})?({nouns})*", squash(own))
    ]
    lists = [c.name for c in header.peek(named) if c.str.starts_with("[").any()] if named else []
    if own := [name for name in lists if re.match(stems, squash(header.free[name]))] or lists:
        header.assign("reply", only_one(own, "reply"))
    elif surest_totals(header.free, settings)[1] != Owner.THIS and "total" not in header.roles:
        header.claim("reply", _filled(header, header.candidates("reply")))
    else:
        header.claim("reply", _readable(header, header.candidates("reply"), settings))


def _filled(header: Header, names: list[str]) -> list[str]:
    """A failed call's `response` is null, beside the other calls' `response.body`."""
    return sorted(names, key=lambda name: not header.peek([name])[name].count())


def _readable(header: Header, names: list[str], settings: Settings) -> list[str]:
    def has_answers(name: str) -> bool:
        codes = reply_codes(header.peek([name])[name], settings.instrument)
        return codes["problem"].has_nulls()

    return list(filter(has_answers, names))


def _claim_total(header: Header, items: list[str], settings: Settings) -> None:
    """Beside other answers a total is only checked. Alone, it must be known to be ours."""
    alone = not items and "reply" not in header.roles
    # A longer form's total can be checked only against that form's items.
    checkable = alone or len(items) > len(settings.instrument.items)
    found = owners(header.free, settings)
    names = [name for name in found if checkable or found[name] != Owner.LONGER_FORM]
    totals, owner = surest_totals(names, settings)
    if alone and owner is None:
        raise _no_answers(header, settings)
    if alone and owner is not None and owner not in _OURS:
        raise unknown_total(totals[0], owner, header, settings)
    if alone:
        check_parts(totals[0], header, settings)
    if totals:
        header.assign("total", only_one(totals, "total") if alone else totals[0])


def _no_answers(header: Header, settings: Settings) -> InputError:
    instrument, names = settings.instrument, header.table.columns
    with suppress(InputError):
        first = header.peek(names[:1]).to_series().drop_nulls().unique(maintain_order=True)
        if find_items(first.to_list(), {}, settings) and not first.str.contains(r"^\d+$").all():
            return InputError(
                f"The items are rows, named in '{names[0]}'. If each other column is a "
                "questionnaire, transpose the table. If one column holds all the answers, name "
                "the two with file.question and file.answer."
            )
    return InputError(
        f"No {instrument.label} answers were found among the columns {listing(names)}. A file "
        f"needs a row for each questionnaire with items ({instrument.name}_1 to "
        f"{instrument.name}_{len(instrument.items)}), a `reply` or a `{instrument.name}_total`; or "
        "a row for each answer with `id`, `item` and `answer`. Name other columns with "
        "file.items=FIRST..LAST, file.reply, file.total, or file.question and file.answer. If the "
        "first row is data, add file.header=false."
    )
