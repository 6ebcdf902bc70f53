"""Candidates that say which item each code is for: lines, tables and keyed objects."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from cohort_audit.corpus.replies.codes import Candidate, Code, Unreadable, whole_answer
from cohort_audit.corpus.replies.glosses import glossed_code
from cohort_audit.corpus.replies.names import INSTRUMENT_NAME, Names
from cohort_audit.settings.instrument import Instrument

_SCORE = "(?:answer|score|response|rating|value|code|label)"
_ITEM = re.compile(r"(?:item|question|q|symptom)?_?(?:id|no|number|name|text)?")
# A line, with any lines below it that only give its answer.
_LINE = re.compile(rf"^[^\n]++(?:\n\n?[ \t*>-]*+{_SCORE}\**+:[^\n]*+)*+", re.MULTILINE)
_NUMBERED = re.compile(
    r"[\s*#>|\u2022-]*+\(?(?P<key>(?:(?:q|item|question) ?)?[0-9]{1,3}|[a-z](?=[.)]| ?\|))"
    r"\**+(?:[):]|\.(?![0-9])| *+\|| [\u2013\u2014-] )(?P<rest>.*+)",
    re.DOTALL,
)
_WORDED = re.compile(
    r"[\s*#>|\u2022-]*+(?P<key>[^:|=]{1,400})(?:[:|=]| [\u2013\u2014-] )(?P<rest>.*+)", re.DOTALL
)
_FIELD = re.compile(
    r"""(?:(?P<quoted>"[^"\n]{1,400}+"|'[^'\n]{1,400}+')|(?<![\w-])(?P<bare>\w[\w-]{0,60}+))"""
    r"""\**+ ?[:=] *+(?P<value>"[^"\n]{0,400}+"|[^,;{}\n]*+)"""
)
_INNERMOST_OBJECT = re.compile(r'(?:"(?P<key>[^"\n]{1,400}+)"\s*+:\s*+)?\{(?P<body>[^{}]*+)\}')
_TABLE = re.compile(
    r"^ *+(?P<head>\|[^\n]*+)\n *+\|[ :|\r-]++(?P<rows>(?:\n *+\|[^\n]*+)++)", re.MULTILINE
)
_SECTION = re.compile(
    rf"(?P<name>{INSTRUMENT_NAME})(?:"
    r"""\w{0,20}+["']?\s*+:\s*+(?P<nested>\{(?:[^{}]++|\{[^{}]*+\})*+|\[\s*+\{[^\[\]]*+)"""
    r"|(?: [a-z()]{1,20}+){0,4}+[)*:\r ]*+\n)"
)


@dataclass(frozen=True)
class Entry:
    """One item's place in a reply. Its code is None if it only names or discusses the item."""

    start: int
    end: int
    position: int
    code: Code | None


def itemised(text: str, instrument: Instrument, names: Names) -> Iterator[Candidate]:
    """Each pass through the items, whole or partial, that is not under another instrument."""
    text = _without_other_sections(text, names)
    for entries_of in (_lines, _objects, _table_columns):
        for one_pass in _passes(entries_of(text, instrument, names)):
            if codes := {e.position: e.code for e in one_pass if e.code is not None}:
                in_order = [codes.get(n, Unreadable.WRONG_LENGTH) for n in range(1, len(codes) + 1)]
                yield Candidate(
                    one_pass[0].start,
                    one_pass[-1].end,
                    whole_answer(in_order, instrument),
                    by_position=codes,
                    # A few such entries are commentary on an answer; most of them are an answer.
                    stands_alone=2 * len(codes) > len(instrument.items),
                )


def _without_other_sections(text: str, names: Names) -> str:
    """Blank what lies in another instrument's object, or under its heading."""
    parts, position, foreign = [], 0, False
    for section in _SECTION.finditer(text):
        own = names.is_own(section["name"])
        parts.append((text[position : section.start()], foreign))
        parts.append((section[0], not own))
        position, foreign = section.end(), not own and not section["nested"]
    parts.append((text[position:], foreign))
    return "".join("\n" * len(part) if blank else part for part, blank in parts)


def _passes(entries: Iterable[Entry]) -> Iterator[list[Entry]]:
    """Begin a new pass where an item comes up again, or where the first follows a stray few."""
    current: dict[int, Entry] = {}
    for entry in entries:
        if entry.position in current or (entry.position == 1 and _is_preamble(current.values())):
            yield list(current.values())
            current = {}
        current[entry.position] = entry
    yield list(current.values())


def _is_preamble(entries: Iterable[Entry]) -> bool:
    return all(entry.code is None for entry in entries)


def _lines(text: str, instrument: Instrument, names: Names) -> Iterator[Entry]:
    text = _TABLE.sub(
        lambda table: "\n" * len(table[0]) if _item_columns(table, instrument, names) else table[0],
        text,
    )
    for line in _LINE.finditer(text):
        fields = [
            (field, position)
            for field in _FIELD.finditer(text, *line.span())
            if (position := names.position(field["quoted"] or field["bare"])) is not None
            and not field["value"].startswith("[")
        ]
        numbered = _NUMBERED.match(line[0])
        keyed = [field for field, _ in fields if field["quoted"]]
        if (keyed and not numbered) or (len(fields) > 1 and _all_numbers(fields)):
            for field, position in fields:
                yield Entry(*field.span(), position, glossed_code(field["value"], instrument))
        elif found := numbered or _WORDED.match(line[0]):
            position = names.position(found["key"])
            if position is None or found["rest"].lstrip(" *").startswith("total"):
                continue
            code = glossed_code(found["rest"], instrument)
            wording = _WORDED.match(found["rest"]) if numbered else None
            if (
                code is not None
                and wording
                and names.worded(wording["key"]) not in (None, position)
            ):
                code = Unreadable.AMBIGUOUS  # Its number is one item's and its words another's.
            yield Entry(*line.span(), position, code)


def _all_numbers(fields: list[tuple[re.Match[str], int]]) -> bool:
    return all(field["value"][:1].isdigit() for field, _ in fields)


def _objects(text: str, instrument: Instrument, names: Names) -> Iterator[Entry]:
    """Objects such as {"item": 3, "score": 1}, or "sleep": {"score": 1}."""
    for found in _INNERMOST_OBJECT.finditer(text):
        fields = [
            (f["bare"] or f["quoted"][1:-1], f["value"]) for f in _FIELD.finditer(found["body"])
        ]
        scores = [value for key, value in fields if re.fullmatch(_SCORE, key)]
        keys = [found["key"] or "", *(value for key, value in fields if _ITEM.fullmatch(key))]
        positions = {position for key in keys if (position := names.position(key)) is not None}
        if scores and positions:
            agreed = len(positions) == 1
            code = glossed_code(" | ".join(scores), instrument) if agreed else Unreadable.AMBIGUOUS
            yield Entry(*found.span(), min(positions), code)


def _table_columns(text: str, instrument: Instrument, names: Names) -> Iterator[Entry]:
    """A Markdown table that has a column for each item."""
    for table in _TABLE.finditer(text):
        positions = _item_columns(table, instrument, names)
        for row in table["rows"].strip().splitlines():
            for position, value in zip(positions, row.strip().split("|"), strict=False):
                if position is not None:
                    yield Entry(*table.span(), position, glossed_code(value, instrument))


def _item_columns(table: re.Match[str], instrument: Instrument, names: Names) -> list[int | None]:
    """Each column's item, or nothing if the table's columns are not the items."""
    positions = [names.position(heading) for heading in table["head"].split("|")]
    every_item = set(positions) >= set(range(1, len(instrument.items) + 1))
    return positions if every_item and 0 not in positions else []
