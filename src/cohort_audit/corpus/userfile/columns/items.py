"""Which of a file's names are the instrument's items. Position alone never decides."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile
from string import ascii_lowercase

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.columns.header import find_column, unwrapped, words
from cohort_audit.corpus.userfile.remarks import listing, override
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings

_OPENING_WORDS = 3  # Wordings of an item differ in their ends, seldom in their openings.
_FEWEST_BY_KEYWORD = 5  # Fewer columns could hold the keywords by chance.
_SHORTEST_STEM = 5  # A shorter keyword must be a whole word.

Texts = Mapping[str, str]  # Each name, and the text that it is judged by.


@dataclass(frozen=True)
class _Series:
    """Names that share a prefix and are numbered."""

    prefix: str
    numbered: list[tuple[int, str]]

    @property
    def names(self) -> list[str]:
        return [name for _, name in self.numbered]

    def fits(self, lengths: Sequence[int], instrument: Instrument) -> bool:
        numbers = [number for number, _ in self.numbered]
        count = len(numbers)
        return count in lengths and (
            numbers in ([*range(1, count + 1)], [*range(10, 10 * count + 1, 10)])  # As in DPQ010.
            or numbers == [*range(len(instrument.items))]
        )


def find_items(
    names: Sequence[str], captions: Texts, settings: Settings, *, has_total: bool = False
) -> list[str]:
    """The items in order, followed by any that a longer form adds. Empty if there are none."""
    instrument, aliases = settings.instrument, settings.aliases
    spellings = _spellings(names, captions, settings)
    if settings.file.items is not None:
        chosen = _chosen(names, settings.file.items, instrument)
        return _with_later_items(chosen, spellings[0], settings)
    exact = (len(instrument.items),)
    related = aliases.item_prefixes.get(instrument.name, {})
    own = {p: related.get(p, exact) for p in map(squash, (instrument.name, instrument.label))}
    # Q1 to Q9 are taken for a longer form only where a total will be checked against them.
    longer = aliases.longer_forms.get(instrument.name, {}).values() if has_total else ()
    anonymous = dict.fromkeys((*aliases.any_item_prefixes, ""), (*exact, *longer))
    searches: list[Callable[[Texts], list[str]]] = [
        partial(_by_number, lengths=own, instrument=instrument),
        partial(_by_number, lengths=related, instrument=instrument),
        partial(_by_wording, settings=settings),
        partial(_by_keyword, settings=settings),
        partial(_by_number, lengths=anonymous, instrument=instrument),
    ]
    for search in searches:
        doubts = []
        for texts in spellings:
            try:
                if items := search(texts):
                    return items
            except InputError as doubt:
                doubts.append(doubt)
        if doubts:
            raise doubts[0]
    return []


def prefixes(settings: Settings) -> tuple[str, ...]:
    """What a name that belongs to the instrument, or to a longer form, may start with."""
    instrument = settings.instrument
    related = settings.aliases.item_prefixes.get(instrument.name, {})
    return (squash(instrument.name), squash(instrument.label), *related)


def _spellings(names: Sequence[str], captions: Texts, settings: Settings) -> list[Texts]:
    """The ways in which names may spell the items, from the plainest."""
    plain = {name: unwrapped(name, settings) for name in names}
    # As in phq1_score, beside phq1_reason.
    endings = tuple(settings.aliases.columns["answer"])
    scores = {name: text for name, text in plain.items() if squash(text).endswith(endings)}
    own = set(words(" ".join(prefixes(settings))))
    trimmed = {name: _from_own_word(words(text), own) for name, text in plain.items()}
    captioned = {name: captions[name] for name in names if name in captions}
    return [plain, scores, captioned, {name: text for name, text in trimmed.items() if text}]


def _from_own_word(name: list[str], own: set[str]) -> str:
    """baseline_phq9_c is phq 9 3: from the instrument's name on, with a letter as a number."""
    name = list(dropwhile(lambda word: word not in own or word.isdigit(), name))
    if name and len(name[-1]) == 1 and name[-1].isalpha():
        name[-1] = str(ascii_lowercase.index(name[-1]) + 1)
    return " ".join(name)


def _chosen(names: Sequence[str], items: Sequence[str] | str, instrument: Instrument) -> list[str]:
    if isinstance(items, str):
        first, _, last = items.partition("..")
        ends = [
            names.index(find_column(end.strip(), names, "items")) for end in (first, last or first)
        ]
        items = names[ends[0] : ends[1] + 1]
    chosen = [find_column(item, names, "items") for item in items]
    if not len(chosen) == len(set(chosen)) == len(instrument.items):
        raise InputError(
            f"file.items names {len(set(chosen))} columns, but the {instrument.label} has "
            f"{len(instrument.items)} items. Name each once, in order."
        )
    return chosen


def _by_number(
    texts: Texts, lengths: Mapping[str, Sequence[int]], instrument: Instrument
) -> list[str]:
    """The one series with one of these prefixes, and a length that its prefix allows."""
    found = [series for prefix in lengths for series in _series(texts, prefix)]
    fitting = [series for series in found if series.fits(lengths[series.prefix], instrument)]
    if found and len(fitting) != 1:
        raise _unclear(fitting or found, instrument)
    return fitting[0].names if fitting else []


def _series(texts: Texts, prefix: str) -> list[_Series]:
    """Names such as phq1 and, only if there are none, names such as phq1_interest."""
    pattern = re.compile(
        rf"{re.escape(prefix)}(?:q|item)?([0-9]{{1,3}})((?!total|sum)[a-z].*)?"
        if prefix
        else "([0-9]{1,3})()"
    )
    groups: dict[bool, list[tuple[int, str]]] = defaultdict(list)
    for name, text in texts.items():
        if found := pattern.fullmatch(squash(text)):
            groups[bool(found[2])].append((int(found[1]), name))
    for worded in (False, True):
        numbers = {number for number, _ in groups[worded]}
        # Totals such as phq2 and phq9, or phq8_1 read as phq81, make no series.
        if numbers >= {1, 2} or numbers >= {10, 20} or len(numbers & {*range(1, 10)}) > 3:
            return [_Series(prefix, sorted(groups[worded]))]
    return []


def _by_wording(texts: Texts, settings: Settings) -> list[str]:
    """Names that are the items' keys, or that hold the opening of their wording."""
    instrument = settings.instrument
    openings = [
        squash("".join(text.split()[:_OPENING_WORDS])) for text in instrument.items.values()
    ]
    if len(set(openings)) < len(openings):
        openings = [squash(text) for text in instrument.items.values()]
    squashed = {name: squash(text) for name, text in texts.items()}
    keys = [(squash(key), squash(instrument.name + key)) for key in instrument.items]
    items = _one_each([[name for name in texts if squashed[name] in key] for key in keys])
    items = items or _one_each([[n for n in texts if start in squashed[n]] for start in openings])
    return items and _with_later_items(items, texts, settings)


def _by_keyword(texts: Texts, settings: Settings) -> list[str]:
    """Names such as PHQ8_NoInterest or score_sleep, which each hold a keyword of one item."""
    aliases, own = settings.aliases, prefixes(settings)
    keywords = aliases.item_keywords.get(settings.instrument.name, ())
    if len(keywords := keywords[: len(settings.instrument.items)]) < _FEWEST_BY_KEYWORD:
        return []
    neutral = {*aliases.any_item_prefixes, *aliases.columns["answer"], *words(" ".join(own))}
    split = {name: words(text) for name, text in texts.items()}
    families: dict[str, list[str]] = defaultdict(list)
    for name in (name for name in texts if neutral.intersection(split[name][:1])):
        families[split[name][0]].append(name)
    for family in (*families.values(), texts):
        items = _one_each([[n for n in family if _holds(split[n], each)] for each in keywords])
        # Other instruments ask about the same symptoms, and their names share a word: bdi_sleep.
        if items and set.intersection(*(set(split[item]) for item in items)) <= neutral:
            return _with_later_items(items, texts, settings)
    return []


def _with_later_items(items: list[str], texts: Texts, settings: Settings) -> list[str]:
    """Add the names that follow the items, while they read as a longer form's next item."""
    aliases, instrument = settings.aliases, settings.instrument.name
    keywords = aliases.item_keywords.get(instrument, ())
    longest = max(aliases.longer_forms.get(instrument, {}).values(), default=0)
    names, items = list(texts), list(items)
    for name in names[max(map(names.index, items)) + 1 :]:
        count = len(items)
        numbered_next = words(name) == [*words(items[-1])[:-1], str(count + 1)]
        worded_next = count < len(keywords) and _holds(words(texts[name]), keywords[count])
        if count >= longest or not (numbered_next or worded_next):
            break
        items.append(name)
    return items


def _holds(name: list[str], keywords: Sequence[str]) -> bool:
    whole = "".join(name)
    return any(key in (whole if len(key) >= _SHORTEST_STEM else name) for key in keywords)


def _one_each(matches: list[list[str]]) -> list[str]:
    """The names, if each item has exactly one and no two items share it."""
    found = [match[0] for match in matches if len(match) == 1]
    return found if len(set(found)) == len(matches) else []


def _unclear(found: list[_Series], instrument: Instrument) -> InputError:
    size, names = len(instrument.items), found[0].names
    if len(found) > 1:
        cause = f"The file has several sets of items, from {listing(s.names[0] for s in found)}"
    else:
        cause = f"The file has {len(names)} numbered items ({listing(names)})"
    # With a gap in the numbers, or many more of them, the opening names are not the items.
    numbers = [number for number, _ in found[0].numbered]
    opens_well = numbers[:size] == [*range(1, size + 1)] and len(numbers) <= size + 2
    example = override("items", names[:size]) if opens_well else "'file.items=[A,B,...]'"
    return InputError(
        f"{cause}, but the {instrument.label} needs one set of {size}, numbered without gaps or "
        f"repeats. If its items are among them, name those in order, as in {example}. Otherwise "
        "choose another instrument, as in instrument=gad7. If the first row is data, add "
        "file.header=false."
    )
