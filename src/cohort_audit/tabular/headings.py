"""The rows above a table's data: a title, the header, and further rows of headings."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from cohort_audit.errors import InputError

SAMPLE_ROWS = 60

_NUMBER = re.compile(r"\s*-?\d+([.,]\d+)?\s*")
_UNIT = re.compile(r"\s*(-|\([^\d()]+\)|\[[^\d\[\]]+\])\s*")
_QUALTRICS_IDS = '{"ImportId"'
_FEWEST_CAPTIONS = 3

Fields = Sequence[str | None]


@dataclass(frozen=True)
class Headings:
    """What stands above the data."""

    height: int  # In rows.
    titles: Fields = ()  # Empty where the file has no header.
    captions: Fields = ()  # A second header, in which survey tools write each question.
    repeatable: tuple[str, ...] = ()  # Each row of headings, with its fields run together.
    notes: tuple[str, ...] = ()


def find_headings(rows: Sequence[Fields], header: bool, source: str) -> Headings:
    """Find the headings among a table's opening rows."""
    top = _top(rows, header, source)
    if not header:
        return Headings(top)
    skipped = sum(any(map(has_text, row)) for row in rows[:top])
    notes = [f"Rows skipped above the header: {skipped}."] if skipped else []
    further = _further_headings(rows[top], rows[top + 1 :])
    if further:
        notes.append(f"Further rows of headings, below the header: {len(further)}.")
    # A row of data could look the same as a header of numbers.
    texts = ("".join(filter(None, row)).strip() for row in (rows[top], *further))
    return Headings(
        height=top + 1 + len(further),
        titles=rows[top],
        captions=further[0] if further and not _is_import_ids(further[0]) else (),
        repeatable=tuple(text for text in texts if not text.isdigit()),
        notes=tuple(notes),
    )


def has_text(field: str | None) -> bool:
    return bool(field and field.strip())


def _top(rows: Sequence[Fields], header: bool, source: str) -> int:
    """The first row of the table. A title above it fills far fewer fields than a header."""
    # The first field does not count, since an index column has no name.
    filled = {n: sum(map(has_text, r[1:])) for n, r in enumerate(rows) if any(map(has_text, r))}
    if not filled:
        raise InputError(f"{source} is empty. Check that it was saved whole.")
    enough = 0.75 * sorted(filled.values())[len(filled) // 2] if header else 0
    return next(n for n, count in filled.items() if count >= enough)


def _further_headings(titles: Fields, below: Sequence[Fields]) -> Sequence[Fields]:
    for count, row in enumerate(below[:2], 1):
        if _is_import_ids(row):
            return below[:count]
    if len(below) > 1 and (_is_units(below[0]) or _is_captions(below[0], titles, below[1:])):
        return below[:1]
    return ()


def _is_units(row: Fields) -> bool:
    texts = [field for field in row if field and field.strip()]
    return len(texts) >= _FEWEST_CAPTIONS and all(map(_UNIT.fullmatch, texts))


def _is_import_ids(row: Fields) -> bool:
    return any(field and field.startswith(_QUALTRICS_IDS) for field in row)


def _is_captions(row: Fields, titles: Fields, below: Sequence[Fields]) -> bool:
    """Mostly different texts and no number, which respell a title or head columns of numbers."""
    texts = [field for field in row if field and field.strip()]
    if any(map(_NUMBER.fullmatch, texts)) or len(set(texts)) <= max(2, len(titles) / 2):
        return False
    respelt, over_numbers = False, set()
    for title, caption, *values in zip_longest(titles, row, *below):
        if title and caption and caption.strip():
            respelt |= " " in caption and caption.replace(" ", "").lower() == title.lower()
            filled = [value for value in values if value and value.strip()]
            if filled and all(map(_NUMBER.fullmatch, filled)):
                over_numbers.add(caption)
    return respelt or len(over_numbers) >= _FEWEST_CAPTIONS
