"""Which of a file's names are the instrument's items."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.cells import listing, override
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.schema import Settings

_OPENING_WORDS = 3  # Wordings of an item differ in their ends, seldom in their openings.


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


def find_items(names: Sequence[str], settings: Settings) -> list[str]:
    """The items in order, followed by any that a longer form adds. Empty if there are none."""
    instrument, aliases = settings.instrument, settings.aliases
    if settings.file.items is not None:
        return _chosen(names, settings.file.items, instrument)
    exact = (len(instrument.items),)
    own = (squash(instrument.name), squash(instrument.label))
    related = aliases.item_prefixes.get(instrument.name, {})
    anonymous = dict.fromkeys((*aliases.any_item_prefixes, ""), exact)
    return (
        _numbered(names, {prefix: related.get(prefix, exact) for prefix in own}, instrument)
        or _numbered(names, related, instrument)
        or _by_wording(names, instrument)
        or _numbered(names, anonymous, instrument)
    )


def find_column(name: str, names: Sequence[str], setting: str) -> str:
    """The column that a setting names, in any letter case."""
    near = [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
    if len(near) != 1:
        raise InputError(f"file.{setting} names '{name}', but the file has {listing(names, 40)}.")
    return near[0]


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


def _numbered(
    names: Sequence[str], lengths: Mapping[str, Sequence[int]], instrument: Instrument
) -> list[str]:
    """The one series with one of these prefixes, and a length that its prefix allows."""
    found = [series for prefix in lengths for series in _series(names, prefix)]
    fitting = [series for series in found if series.fits(lengths[series.prefix], instrument)]
    if found and len(fitting) != 1:
        raise _unclear(fitting or found, instrument)
    return fitting[0].names if fitting else []


def _series(names: Sequence[str], prefix: str) -> list[_Series]:
    """Names such as phq1 and, only if there are none, names such as phq1_interest."""
    pattern = re.compile(
        rf"{re.escape(prefix)}(?:q|item)?([0-9]{{1,3}})((?!total|sum)[a-z].*)?"
        if prefix
        else "([0-9]{1,3})()"
    )
    groups: dict[bool, list[tuple[int, str]]] = defaultdict(list)
    for name in names:
        if found := pattern.fullmatch(squash(name)):
            groups[bool(found[2])].append((int(found[1]), name))
    for worded in (False, True):
        numbers = {number for number, _ in groups[worded]}
        # Totals such as phq2 and phq9, or phq8_1 read as phq81, make no series.
        if numbers >= {1, 2} or numbers >= {10, 20} or len(numbers & {*range(1, 10)}) > 3:
            return [_Series(prefix, sorted(groups[worded]))]
    return []


def _by_wording(names: Sequence[str], instrument: Instrument) -> list[str]:
    openings = [
        squash("".join(text.split()[:_OPENING_WORDS])) for text in instrument.items.values()
    ]
    if len(set(openings)) < len(openings):
        openings = [squash(text) for text in instrument.items.values()]
    squashed = {name: squash(name) for name in names}
    keys = [(squash(key), squash(instrument.name + key)) for key in instrument.items]
    for matches in (
        [[name for name in names if squashed[name] in key] for key in keys],
        [[name for name in names if opening in squashed[name]] for opening in openings],
    ):
        found = [match[0] for match in matches if len(match) == 1]
        if len(set(found)) == len(instrument.items):
            return found
    return []


def _unclear(found: list[_Series], instrument: Instrument) -> InputError:
    size, names = len(instrument.items), found[0].names
    if len(found) > 1:
        cause = f"The file has several sets of items, from {listing(s.names[0] for s in found)}"
    else:
        cause = f"The file has {len(names)} numbered items ({listing(names)})"
    # With a gap in the numbers, the opening names are not the items.
    opens_well = [number for number, _ in found[0].numbered[:size]] == [*range(1, size + 1)]
    example = override("items", names[:size]) if opens_well else "'file.items=[A,B,...]'"
    return InputError(
        f"{cause}, but the {instrument.label} needs one set of {size}, numbered without gaps or "
        f"repeats. Name its items in order, as in {example}, or choose another instrument, as in "
        "instrument=gad7. If the first row is data, add file.header=false."
    )
