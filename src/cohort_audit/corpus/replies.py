"""The one parser of replies. It reads what is unambiguous, and never clips, pads or guesses.

Every pattern here is anchored or bounded, so the time taken is linear in a reply's length.
"""

import re
from collections.abc import Iterator
from enum import StrEnum
from functools import cache
from string import digits

from cohort_audit.settings.instrument import Instrument

MAX_REPLY_CHARACTERS = 200_000


class Unreadable(StrEnum):
    """Why an answer cannot be scored."""

    EMPTY = "empty reply"
    REFUSAL = "refusal"
    NO_ANSWER = "no answer in the reply"
    CUT_OFF = "answer cut off"
    AMBIGUOUS = "conflicting answers"
    WRONG_LENGTH = "wrong number of items"
    MISSING_ITEM = "missing item"
    NOT_A_CODE = "an item is not one code"
    LABEL_CONFLICT = "a code disagrees with its label"
    OUT_OF_RANGE = "code out of range"
    TOO_LONG = "reply too long"


Reading = tuple[int, ...] | Unreadable

_WHOLE = r"-?[0-9]{1,4}(?:\.0++)?"
_CODE = re.compile(_WHOLE)
_GLOSS = r"[\s:=.,()\u2013\u2014-]++"
_CODE_THEN_LABEL = re.compile(rf"\(?({_WHOLE}){_GLOSS}(.+)")
_LABEL_THEN_CODE = re.compile(rf"(.+?) ?[(:=\u2013\u2014-] ?({_WHOLE})\)?")
_KEY = r"""(?<![\w-])(?P<key>\w[\w-]{0,60}+(?: [\w-]{1,20}+){0,3}+)["'*]{0,3}+\s*+[:=][\s*]*+"""
_ARRAY = re.compile(rf"(?:{_KEY})?\[(?P<body>(?:[^\[\]{{}}]++|\[[^\[\]{{}}]*+\])*+)(?P<closed>\])?")
_ONE_ROW = re.compile(r"\s*+\[([^\[\]]*+)\]\s*+")
_BARE_LIST = re.compile(r"[0-9]++(?:[,;\s]++[0-9]++)++\.?")
_FIELD = re.compile(rf"""{_KEY}(?P<value>"[^"\n]{{0,200}}+"|[^,{{}}\n]*+)""")
_NUMBERED_LINE = re.compile(
    r"^[ \t*-]*+\(?(?:(?:q|item|question) ?)?([0-9]{1,3})(?:[):]|\.(?![0-9]))(.*)$", re.MULTILINE
)
_WORDING = re.compile(r"[^0-9:]*+:")
_PLACEHOLDERS = re.compile(r"\s*+a\s*+,\s*+b[a-z,\s]*+")
_ANSWERS = "answers?|items|ratings|responses?|scores?"
_ANY_ANSWERS = re.compile(rf"(?:[a-z ]*(?:{_ANSWERS}|json|are|is|follows))?")
_ILLUSTRATION = re.compile(r"\b(?:example|template|placeholder|look like|e\.g\.)")
_REFUSAL = re.compile(
    r"\b(?:i(?:['\u2019]m| am) (?:sorry|unable|not able)|i apologi[sz]e|as an ai\b"
    r"|i (?:can['\u2019]?t|cannot|won['\u2019]t|will not|must decline) "
    r"(?:assist|help|provide|comply|fulfil|simulate|generate|create|complete|answer|do that|to))"
)


def parse_reply(text: str, instrument: Instrument) -> Reading:
    """Return a reply's codes as written (not reversed), or why it has none."""
    reading = find_codes(text, instrument)
    if isinstance(reading, tuple) and not set(reading) <= set(instrument.codes):
        return Unreadable.OUT_OF_RANGE
    return reading


def find_codes(text: str, instrument: Instrument) -> Reading:
    """Find one whole number for each item, whether or not it is on the scale."""
    if len(text) > MAX_REPLY_CHARACTERS:
        return Unreadable.TOO_LONG
    # A reasoning model's drafts are not its answer.
    text = text.lower().rpartition("</think>")[2].strip()
    if not text:
        return Unreadable.EMPTY
    if "<think>" in text:
        return Unreadable.CUT_OFF
    readings = {*_arrays(text, instrument), *_fields(text, instrument)}
    readings = readings or {*_lines(text, instrument)}
    if len(readings) > 1:
        return Unreadable.AMBIGUOUS
    # A refusal may go on to show what an answer would look like.
    if (not readings or _ILLUSTRATION.search(text)) and _REFUSAL.search(text):
        return Unreadable.REFUSAL
    return readings.pop() if readings else Unreadable.NO_ANSWER


def read_code(text: str, instrument: Instrument) -> int | Unreadable:
    """Read one item's answer: a whole number, a label, or both where they agree."""
    text = text.strip("\"'* \t\r\n\xa0").removesuffix(".")
    if _CODE.fullmatch(text):
        return int(float(text))
    if not text:
        return Unreadable.MISSING_ITEM
    labels = _codes_by_label(instrument.labels, instrument.codes)
    text = " ".join(text.lower().split())
    if text in labels:
        return labels[text]
    if both := _CODE_THEN_LABEL.fullmatch(text):
        code, label = both[1], both[2].removesuffix(")")
    elif both := _LABEL_THEN_CODE.fullmatch(text):
        label, code = both.groups()
    if not both or label not in labels:
        return Unreadable.NOT_A_CODE
    return labels[label] if labels[label] == float(code) else Unreadable.LABEL_CONFLICT


def squash(name: str) -> str:
    """Drop case, spaces and punctuation, so that PHQ-8 is phq8."""
    return "".join(filter(str.isalnum, name.casefold()))


@cache
def _codes_by_label(labels: tuple[str, ...], codes: tuple[int, ...]) -> dict[str, int]:
    return {
        " ".join(label.lower().split()).removesuffix("."): code
        for label, code in zip(labels, codes, strict=False)
    }


def _arrays(text: str, instrument: Instrument) -> Iterator[Reading]:
    """The arrays under the instrument's name or, if there are none, under no instrument's."""
    own = _own_key(instrument.name, instrument.label)
    named, unnamed = [], []
    for array in _ARRAY.finditer(text):
        key, body = array["key"] or "", array["body"]
        if _PLACEHOLDERS.fullmatch(body):  # An echo of the prompt's format.
            continue
        if own.search(squash(key)):
            named.append(array)
        elif ("," in body or len(instrument.items) == 1) and _ANY_ANSWERS.fullmatch(key):
            unnamed.append(array)
    for array in named or unnamed:
        if not array["closed"]:
            yield Unreadable.CUT_OFF
            continue
        body = row[1] if (row := _ONE_ROW.fullmatch(array["body"])) else array["body"]
        values = body.rstrip().removesuffix(",").split(",")
        yield _answer([_unwrapped(value) for value in values], instrument)


@cache
def _own_key(name: str, label: str) -> re.Pattern[str]:
    return re.compile(rf"(?:{squash(name)}|{squash(label)})(?:item)?(?:{_ANSWERS})?$")


def _unwrapped(value: str) -> str:
    return alone[1] if "[" in value and (alone := _ONE_ROW.fullmatch(value)) else value


def _fields(text: str, instrument: Instrument) -> Iterator[Reading]:
    """An object keyed by the items' names, or by the instrument's name and a number."""
    if text.count(":") + text.count("=") < len(instrument.items):
        return
    positions = {squash(item): position for position, item in enumerate(instrument.items, 1)}
    name, own = squash(instrument.name), _own_key(instrument.name, instrument.label)
    numbered = re.compile(rf"(?:{name}|{name.rstrip(digits)})?(?:q|item|question)?([0-9]{{1,3}})")
    found, foreign_until = [], 0
    for field in _FIELD.finditer(text):
        key = squash(field["key"])
        if field.start() < foreign_until:
            continue
        if key in positions:
            found.append((positions[key], field["value"]))
        elif text.startswith(("{", "["), field.start("value")):
            # An object under a name such as gad7 is another instrument's.
            if text[field.start("value")] == "{" and key[-1:].isdigit() and not own.search(key):
                foreign_until = text.find("}", field.end()) % (len(text) + 1)
        # A bare number is a key only in quotes; otherwise it numbers a line.
        elif (number := numbered.fullmatch(key)) and (
            not key.isdigit() or text.startswith(('"', "'"), field.end("key"))
        ):
            found.append((int(number[1]), field["value"]))
    # A few such keys are commentary on an answer; most of them are an answer.
    if 2 * len(found) > len(positions):
        yield _by_position(found, instrument)


def _lines(text: str, instrument: Instrument) -> Iterator[Reading]:
    """A reply that is nothing but numbers, or that has a numbered line for each item."""
    if _BARE_LIST.fullmatch(text):
        yield _answer(re.findall("[0-9]+", text), instrument)
        return
    found = [
        (int(number), rest[wording.end() :] if (wording := _WORDING.match(rest)) else rest)
        for number, rest in _NUMBERED_LINE.findall(text)
    ]
    if any(isinstance(read_code(value, instrument), int) for _, value in found):
        yield _by_position(found, instrument)


def _by_position(found: list[tuple[int, str]], instrument: Instrument) -> Reading:
    values = dict(found)
    if len({(position, read_code(value, instrument)) for position, value in found}) > len(values):
        return Unreadable.AMBIGUOUS
    if sorted(values) != list(range(1, len(values) + 1)):
        return Unreadable.WRONG_LENGTH
    return _answer([values[position] for position in sorted(values)], instrument)


def _answer(values: list[str], instrument: Instrument) -> Reading:
    if len(values) != len(instrument.items):
        return Unreadable.WRONG_LENGTH
    codes = []
    for value in values:
        code = read_code(value, instrument)
        if isinstance(code, Unreadable):
            return code
        codes.append(code)
    return tuple(codes)
