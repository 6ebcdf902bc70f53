"""A file's demographic values, matched to the levels of an axis."""

import math
import re
import unicodedata
from dataclasses import replace

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.cells import listing, override, spread, tidy
from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.errors import InputError
from cohort_audit.settings.personas import Axis, Level
from cohort_audit.settings.schema import Settings
from cohort_audit.settings.userfile import AxisAliases

MAX_OWN_LEVELS = 50

_OWN = "own_"  # No survey has a level with such a key, so it cannot be anchored by chance.
_DEFERS = "\0"
_FRAME_AXIS = "gender"  # The survey's frame is its adult men and women.
_AMOUNTS = re.compile(r"\([^()]*[0-9][^()]*\)$")  # As in "Low (<$35k)", but not "Woman (trans)".
_NUMBER = r"([0-9]{1,9}(?:[.,][0-9]{1,2}|\.[0-9]+)?)"
_ONWARD = r"(\+|(?:or|and) (?:older|over))"
_SPAN = re.compile(rf"{_NUMBER}(?: ?(?:-|\u2013|to) ?{_NUMBER}| ?{_ONWARD})?(?: years(?: old)?)?")


def read_axis(
    cells: list[pl.Series], name: str, settings: Settings, remarks: Remarks
) -> tuple[pl.Series, Axis] | None:
    """Each row's level key, and the axis with the file's own levels added to it."""
    matcher = _Matcher(name, settings)
    keys = [
        column for column in (matcher.keys(each, remarks) for each in cells) if column is not None
    ]
    if not keys:
        return None
    merged = _merge(keys, name)
    kept = set(merged.unique())
    own = {key: level for key, level in sorted(matcher.own.items()) if key in kept}
    axis = replace(settings.axis[name], levels=settings.axis[name].levels | own)
    spellings = [
        f"{level.label} from {listing(sorted(matcher.spellings[key]), 4)}"
        for key, level in settings.axis[name].levels.items()
        if key in kept
    ]
    sources = listing(key.name for key in keys)
    remarks.notes.append(f"{axis.label} ({sources}): {'; '.join(spellings) or 'no known level'}.")
    if own:
        remarks.warn(
            f"{axis.label}: the survey has no counterpart to "
            f"{listing(level.label for level in own.values())}, kept without an anchor. "
            f"Match a spelling under file.levels.{name}."
        )
    return merged.alias(name), axis


class _Matcher:
    """Finds the level for each spelling, and makes one where there is none."""

    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._axis = name, settings.axis[name]
        aliases = settings.aliases.axes.get(name, AxisAliases())
        levels = self._axis.levels
        self._bands = {key: band for key, band in aliases.bands.items() if key in levels}
        self._bottom = min((start for start, _ in self._bands.values()), default=-math.inf)
        self._under = f"Under {self._bottom:g}"
        self._given = {
            _folded(text): key for text, key in settings.file.levels.get(name, {}).items()
        }
        if strangers := sorted(set(self._given.values()) - levels.keys()):
            raise InputError(f"'{strangers[0]}' is not a level of {name}. Use {listing(levels)}.")
        pairs = [(text, _DEFERS) for text in aliases.deferring]
        pairs += [(text, key) for key in levels for text in aliases.levels.get(key, ())]
        pairs += [
            (t, key) for key, level in levels.items() for t in (level.listed, level.label, key) if t
        ]
        self._known = {_plain(text): key for text, key in pairs}
        self._own_keys: dict[str, str] = {}
        self.own: dict[str, Level] = {}
        self.spellings: dict[str, set[str]] = {}

    def keys(self, cells: pl.Series, remarks: Remarks) -> pl.Series | None:
        texts = sorted(tidy(cells.unique()).drop_nulls().unique())
        digits = 1 if self._bands else 2  # Ages are numbers, and 99 can be a code.
        coded = all(len(text) <= digits and text.isdigit() for text in texts)
        found = {text: self._match(text, banded=not coded) for text in texts}
        strange = [text for text in texts if found[text] is None]
        if coded and strange and len(strange) == len(texts):
            example = ",".join(
                f"{t}:{key}" for t, key in zip(texts, self._axis.levels, strict=False)
            )
            raise InputError(
                f"'{cells.name}' holds the codes {listing(texts)}, which could mean anything. Say "
                f"what they mean, as in 'file.levels.{self._name}={{{example}}}', or leave the "
                f"column out with {override('ignore', [cells.name])}."
            )
        if len({_folded(self._label(text)) for text in strange}) > MAX_OWN_LEVELS:
            remarks.warn(
                f"'{cells.name}' was not used: it has over {MAX_OWN_LEVELS} values that are not "
                f"levels of {self._name}, such as {listing(strange, 3)}. Group them into "
                f"{listing(self._axis.levels)}."
            )
            return None
        if (
            strange
            and len(strange) == len(texts)
            and not self._bands
            and all(map(_has_amount, texts))
        ):
            remarks.warn(
                f"'{cells.name}' was not used: {listing(strange, 3)} are not levels of "
                f"{self._name}. Match them to {listing(self._axis.levels)} under "
                f"file.levels.{self._name}."
            )
            return None
        keys = {text: found[text] or self._own_key(self._label(text)) for text in texts}
        for text, key in keys.items():
            self.spellings.setdefault(key, set()).add(text)
        return (
            spread(cells, lambda tidied: tidied.replace(keys).to_frame()).to_series()
            if keys
            else None
        )

    def _match(self, text: str, banded: bool) -> str | None:
        text = text.strip('"')
        key = (
            self._given.get(_folded(text))
            or self._known.get(_plain(text))
            or self._known.get(_plain(_AMOUNTS.sub("", text)))
        )
        if key or not banded or not (span := _span(text)):
            return key
        top = max((stop for _, stop in self._bands.values()), default=0)
        for key, (start, stop) in self._bands.items():
            if start <= span[0] < stop and (
                span[1] < stop or (span[1] == math.inf and stop == top)
            ):
                return key
        return None

    def _label(self, text: str) -> str:
        """Numbers below the lowest band share one level, such as "Under 18"."""
        return self._under if (span := _span(text)) and span[1] < self._bottom else text

    def _own_key(self, label: str) -> str:
        if _folded(label) not in self._own_keys:
            key = _OWN + "_".join(re.findall("[a-z0-9]+", label.lower()))[:40]
            while key in self.own or key in self._axis.levels:
                key += "_"
            self._own_keys[_folded(label)] = key
            self.own[key] = Level(
                label=label,
                no_anchor="The survey has no such group.",
                in_frame=self._name != _FRAME_AXIS and label != self._under,
            )
        return self._own_keys[_folded(label)]


def _merge(keys: list[pl.Series], axis: str) -> pl.Series:
    """One level from several columns, such as sex and gender, where they leave no doubt."""
    deferring = [column for column in keys if (column == _DEFERS).any()]
    others = [column for column in keys if not (column == _DEFERS).any()]
    for other in others[1:]:
        if (others[0] != other).any():
            fuller = max(others, key=pl.Series.n_unique)
            raise InputError(
                f"Both '{others[0].name}' and '{other.name}' give the {axis}, and they differ in "
                f"some rows. Choose one, as in {override(f'axes.{axis}', fuller.name)}."
            )
    ranked = [column.replace(_DEFERS, None) for column in deferring] + others
    return pl.select(pl.coalesce(ranked)).to_series()


def _has_amount(text: str) -> bool:
    return any(map(str.isdigit, text))


def _span(text: str) -> tuple[float, float] | None:
    if not (found := _SPAN.fullmatch(text.lower())):
        return None
    start, stop = (float(n.replace(",", ".")) for n in (found[1], found[2] or found[1]))
    return start, math.inf if found[3] else stop


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())


def _plain(text: str) -> str:
    """Punctuation counts only beside digits, where "<35" is not ">35"."""
    text = _folded(text)
    return text if any(map(str.isdigit, text)) else squash(text) or text
