"""Which instrument, or which item, some words in a reply stand for."""

import re
from functools import cache
from string import ascii_lowercase, digits

from cohort_audit.corpus.replies.codes import squash
from cohort_audit.settings.instrument import Instrument

# Questionnaires have names such as gad7, PCL-5 and AUDIT-C.
INSTRUMENT_NAME = (
    r"(?<![a-z0-9])(?!item|question|top|step)(?:[a-z]{3,8}[-_]?[0-9]{1,2}|[a-z]{3,8}[-_][a-z])"
    r"(?![a-z0-9])"
)
_WORD = re.compile(r"[^\W\d_]{3,}")
_FILLER = frozenset({"and", "are", "been", "for", "have", "that", "the", "you", "your", "with"})


class Names:
    """What a reply may call an instrument and its items."""

    def __init__(self, name: str, label: str, items: tuple[tuple[str, str], ...]) -> None:
        spellings = (r"[\W_]?".join(map(re.escape, squash(each))) for each in (name, label))
        own = rf"(?<![a-z0-9])(?:{'|'.join(spellings)})(?![0-9])"
        self._mention = re.compile(rf"(?P<own>{own})|{INSTRUMENT_NAME}")
        prefixes = f"{squash(name)}|{squash(label)}"
        self._numbered = re.compile(rf"(?:{prefixes})?(?:q|item|question)?([0-9]{{1,3}})")
        family = squash(name).rstrip(digits)
        self._by_family = re.compile(
            rf"""\b{family}[-_ ]?(?:q|item)?_?([0-9]{{1,3}})(?=["'*]{{0,3}} ?[:=] *+[^\[{{\s])"""
        )
        self._by_key = dict(zip(ascii_lowercase, range(1, len(items) + 1), strict=False))
        self._by_key |= {squash(key): position for position, (key, _) in enumerate(items, 1)}
        self._wordings = [(_words(key), _words(f"{key} {wording}")) for key, wording in items]

    def is_own(self, words: str) -> bool | None:
        """Whether the last instrument that the words name is this one. None if they name none."""
        mentions = list(self._mention.finditer(words))
        return mentions[-1]["own"] is not None if mentions else None

    def with_plain_keys(self, text: str) -> str:
        """Turn keys such as phq1 to phq8 into q1 to q8. Alone, phq8 is the instrument's name."""
        numbers = map(int, self._by_family.findall(text))
        return self._by_family.sub(r"q\1", text) if 1 in numbers else text

    def position(self, key: str) -> int | None:
        """The item, from 1, that a key such as q3, c, sleep or the item's wording stands for."""
        if numbered := self._numbered.fullmatch(squash(key)):
            return int(numbered[1])
        return self._by_key.get(squash(key)) or self.worded(key)

    def worded(self, phrase: str) -> int | None:
        """The one item whose wording holds most of the phrase, which a model may have shortened."""
        words = _words(phrase)
        fits = [
            len(words & wording)
            if 2 * len(words & wording) > max(len(words), 2)
            else float(bool(key) and key <= words and len(words) <= 3)
            for key, wording in self._wordings
        ]
        best = max(fits)
        return fits.index(best) + 1 if best and fits.count(best) == 1 else None


def names_of(instrument: Instrument) -> Names:
    return _cached(instrument.name, instrument.label, tuple(instrument.items.items()))


_cached = cache(Names)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower())) - _FILLER
