"""Which of a file's names is a total, and whose."""

import re
from collections.abc import Iterable
from enum import IntEnum

import numpy as np
import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.columns.header import Header, unwrapped
from cohort_audit.corpus.userfile.columns.items import prefixes
from cohort_audit.corpus.userfile.remarks import override
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings

_FEWEST_SUMMED = 3
_FEWEST_ROWS = 5  # In fewer, some columns may well add up by chance.
# As in "PHQ-8 total (0-24)", and LOINC's "Generalized ... 7 item (GAD-7) total score [Reported]".
_GLOSSES = re.compile(r"^[^()]+(?=\([A-Z]+-?\w+\) total)|\(\d+ ?- ?\d+\)$|\[Reported[^\]]*\]$")


class Owner(IntEnum):
    """Whose total a name says it is, from the surest to the least sure."""

    THIS = 0  # phq8_total, sum_phq8, or its LOINC code
    THIS_OR_AN_ITEM = 1  # phq8, which may also be the eighth item
    LONGER_FORM = 2  # phq9_total
    FAMILY = 3  # phq_total
    UNKNOWN = 4  # total, score


def owners(names: Iterable[str], settings: Settings) -> dict[str, Owner]:
    """The names that are totals, apart from those of unrelated instruments, and whose each is."""
    instrument, aliases, own = settings.instrument, settings.aliases, prefixes(settings)
    total = f"{_any_of(aliases.total_words)}{{0,3}}"
    patterns = [
        (Owner.THIS, _any_of(aliases.total_codes.get(instrument.name, ()))),
        (Owner.THIS_OR_AN_ITEM, _any_of(own[:2])),
        (Owner.THIS, total + _any_of(own[:2]) + total),
        (Owner.LONGER_FORM, total + _any_of(aliases.longer_forms.get(instrument.name, {})) + total),
        (Owner.FAMILY, total + _any_of(filter(str.isalpha, own[2:])) + total),
        (Owner.UNKNOWN, total),
    ]
    # The first group that matches is the owner's.
    pattern = re.compile("|".join(f"({each})" for _, each in patterns))
    texts = {name: squash(_GLOSSES.sub("", unwrapped(name, settings))) for name in names}
    matches = {name: pattern.fullmatch(text) for name, text in texts.items() if text}
    return {name: patterns[m.lastindex - 1][0] for name, m in matches.items() if m and m.lastindex}


def owner_of(name: str, settings: Settings) -> Owner | None:
    return owners([name], settings).get(name)


def surest_totals(names: Iterable[str], settings: Settings) -> tuple[list[str], Owner | None]:
    """The names that say most surely that they hold this instrument's total."""
    found = owners(names, settings)
    surest = min(found.values(), default=None)
    return [name for name, owner in found.items() if owner == surest], surest


def _any_of(names: Iterable[str]) -> str:
    return f"(?:{'|'.join(map(squash, names)) or '(?!)'})"


def unknown_total(name: str, owner: Owner, header: Header, settings: Settings) -> InputError:
    """Say why a total is not scored. Offer to score it only if nothing speaks against that."""
    instrument = settings.instrument
    label, size = instrument.label, len(instrument.items)
    if owner == Owner.LONGER_FORM:
        forms = map(squash, settings.aliases.longer_forms[instrument.name])
        return InputError(
            f"'{name}' is the total of a longer form, and cannot be split into a {label} total. "
            f"Audit it with instrument={next(form for form in forms if form in squash(name))}."
        )
    opening = header.peek(list(header.free)).cast(pl.Float64, strict=False)
    parts = _parts_of(name, opening)
    if len(parts) == size:
        advice = f"It is the sum of '{parts[0]}' to '{parts[-1]}'. If those are the {label}'s "
        advice += "items, name them in its order with 'file.items=[A,B,...]'."
    elif parts:
        advice = f"It is the sum of {len(parts)} columns, '{parts[0]}' to '{parts[-1]}', and the "
        advice += f"{label} has {size} items. Name those in order with 'file.items=[A,B,...]', or "
        advice += "choose the instrument, as in instrument=phq9."
    elif (opening[name] > instrument.totals[-1]).any():
        advice = f"It passes {instrument.totals[-1]}, the highest {label} total. Choose or "
        advice += "describe its instrument, and name the column after it, as in phq9_total."
    elif size > 1 and not (opening[name] > instrument.codes[-1] + 1).any():
        advice = "Its values look like answers to single items. A file with a row for each "
        advice += "answer needs file.question and file.answer."
    else:
        advice = f"Only if it is the sum of the {label}'s {size} items, say "
        advice += f"{override('total', name)}. If it is another's, add that too: instrument=phq9."
    return InputError(f"'{name}' is not known to be a {label} total. {advice}")


def check_parts(name: str, header: Header, settings: Settings) -> None:
    """Stop if a total that is named as ours adds up more columns than we have items."""
    opening = header.peek(list(header.free)).cast(pl.Float64, strict=False)
    instrument = settings.instrument
    if opening.height >= _FEWEST_ROWS and len(_parts_of(name, opening)) > len(instrument.items):
        raise unknown_total(name, Owner.UNKNOWN, header, settings)


def _parts_of(name: str, opening: pl.DataFrame) -> list[str]:
    """The shortest run of neighbouring columns whose sum is this one in most rows."""
    opening = opening.drop_nulls(name)
    others = [column.name for column in opening if column.count() and column.name != name]
    if not others or opening[name].n_unique() < 2:
        return []
    sums = np.nancumsum(np.c_[np.zeros(opening.height), opening.select(others).to_numpy()], axis=1)
    total = opening[name].to_numpy()[:, None]
    for length in range(_FEWEST_SUMMED, min(len(others), 200) + 1):
        agreeing = (sums[:, length:] - sums[:, :-length] == total).mean(axis=0)
        if agreeing.max() >= 0.9:
            return others[(start := int(agreeing.argmax())) : start + length]
    return []
