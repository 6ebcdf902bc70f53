"""One item's answer, and the candidates for a whole answer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache

from cohort_audit.settings.instrument import Instrument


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


Code = int | Unreadable
Reading = tuple[int, ...] | Unreadable


@dataclass(frozen=True)
class Candidate:
    """A stretch of a reply that gives codes for some or all of the items."""

    start: int
    end: int
    reading: Reading
    # Where the items are named or numbered: each one's code, by its position from 1.
    by_position: dict[int, Code] = field(default_factory=dict)
    # False if it is too slight or too loosely labelled to do more than contradict an answer.
    stands_alone: bool = True


_WHOLE = r"-?[0-9]{1,4}(?:\.0++)?"
_CODE = re.compile(_WHOLE)
_GLOSS = r"[\s:=.,()\u2013\u2014-]++"
_CODE_THEN_LABEL = re.compile(rf"\(?({_WHOLE}){_GLOSS}(.+)")
_LABEL_THEN_CODE = re.compile(rf"(.+?) ?[(:=\u2013\u2014-] ?({_WHOLE})\)?")


def read_code(text: str, instrument: Instrument) -> Code:
    """Read one item's answer: a whole number, a label, or both where they agree."""
    text = text.strip("\"'* \t\r\n\xa0").removesuffix(".")
    if _CODE.fullmatch(text):
        return int(float(text))
    if not text:
        return Unreadable.MISSING_ITEM
    labels = codes_by_label(instrument.labels, instrument.codes)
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


def whole_answer(codes: Sequence[Code], instrument: Instrument) -> Reading:
    """The codes if there is one for each item, or else the first thing that is wrong."""
    if len(codes) != len(instrument.items):
        return Unreadable.WRONG_LENGTH
    faults = [code for code in codes if isinstance(code, Unreadable)]
    return faults[0] if faults else tuple(map(int, codes))


def squash(name: str) -> str:
    """Drop case, spaces and punctuation, so that PHQ-8 is phq8."""
    return "".join(filter(str.isalnum, name.casefold()))


@cache
def codes_by_label(labels: tuple[str, ...], codes: tuple[int, ...]) -> dict[str, int]:
    return {
        " ".join(label.lower().split()).removesuffix("."): code
        for label, code in zip(labels, codes, strict=False)
    }
