"""The role of each of a file's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.cells import listing, override
from cohort_audit.corpus.userfile.item_names import find_column, find_items
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.settings.userfile import Aliases, AxisAliases

DESIGN = ("model", "framing", "persona", "draw", "refused", "weight")
_TOTALS = ("{}total", "{}totalscore", "{}score", "{}sum", "total{}", "{}")


@dataclass(frozen=True)
class Columns:
    """The file's own names for what will be read."""

    roles: dict[str, str]  # Keyed as in `Layout`: model, persona, reply, total and so on.
    items: list[str]
    axes: dict[str, list[str]]
    companions: dict[str, str]
    conditions: list[str]

    @property
    def traits(self) -> list[str]:
        return [name for names in self.axes.values() for name in names]

    @property
    def used(self) -> list[str]:
        named = [*self.roles.values(), *self.items, *self.traits, *self.companions.values()]
        return list(dict.fromkeys(named))

    def having(self, *roles: str) -> list[str]:
        return [self.roles[role] for role in roles if role in self.roles]


def assign(head: pl.DataFrame, settings: Settings) -> Columns:
    """Give roles to the columns of a file, whose first rows are `head`. Settings come first."""
    layout = settings.file
    if strangers := sorted((layout.axes.keys() | layout.levels.keys()) - settings.axis.keys()):
        raise InputError(
            f"'{strangers[0]}' is not an axis. Use one of {listing(settings.axis)}, or define it "
            "under `axis` in your config."
        )
    header = _Header(head.columns, settings.aliases)
    for name in layout.ignore:
        header.take(name, "ignore")
    for role in (*DESIGN, "reply", "total", "question", "answer"):
        if name := getattr(layout, role):
            header.roles[role] = header.take(name, role)
    chosen = {axis: [header.take(name, f"axes.{axis}")] for axis, name in layout.axes.items()}
    companions = {
        key: header.take(name, f"companions.{key}") for key, name in layout.companions.items()
    }

    items = _claim_answers(header, head, settings)
    for role in DESIGN:
        header.claim(role)
    axes = {
        axis: [header.take(name, "axes") for name in names]
        for axis in settings.axis
        if (names := chosen.get(axis) or _axis_columns(header.free, axis, settings))
    }
    telling = {squash(name) for name in settings.aliases.conditions}
    conditions = [name for name in header.free if squash(name) in telling]
    return Columns(header.roles, items, axes, companions, conditions)


class _Header:
    """A file's column names, and which of them have no role yet."""

    def __init__(self, names: list[str], aliases: Aliases) -> None:
        self.names, self.free = names, list(names)
        self.roles: dict[str, str] = {}
        self._spellings = aliases.columns

    def take(self, name: str, setting: str) -> str:
        column = find_column(name, self.names, setting)
        self.free = [other for other in self.free if other != column]
        return column

    def find(self, role: str, spellings: Iterable[str] | None = None) -> str | None:
        """The column that has the role, or else the free one with the earliest spelling."""
        if role in self.roles:
            return self.roles[role]
        squashed = {name: squash(name) for name in self.free}
        for spelling in map(squash, self._spellings[role] if spellings is None else spellings):
            found = [name for name in self.free if squashed[name] == spelling]
            if len(found) > 1:
                raise InputError(
                    f"The columns {listing(found)} could each be the {role}. Choose one, as in "
                    f"{override(role, found[0])}."
                )
            if found:
                return found[0]
        return None

    def claim(self, role: str, spellings: Iterable[str] | None = None) -> bool:
        if column := self.find(role, spellings):
            self.roles[role] = self.take(column, role)
        return column is not None


def _claim_answers(header: _Header, head: pl.DataFrame, settings: Settings) -> list[str]:
    """Prefer item columns, then a long layout, then replies, then totals. Return the items."""
    told_long = bool(header.roles.keys() & {"question", "answer"})
    told_reply = "reply" in header.roles
    looks_long = bool(header.find("question") and header.find("answer"))
    items = [] if told_long or told_reply else _wide_items(header, looks_long, settings)
    for item in items:
        header.take(item, "items")
    if told_long or (looks_long and not items and not told_reply):
        if not (header.claim("question") and header.claim("answer")):
            raise InputError("A long file needs both file.question and file.answer. Name both.")
    elif not items and not header.claim("reply"):
        arrays = [c.name for c in head.select(cs.string()) if c.str.starts_with("[").any()]
        own = {squash(settings.instrument.name), "items", "answers", "responses", "scores"}
        header.claim("reply", [name for name in arrays if squash(name) in own])
    header.claim("total", _total_names(settings))
    if not items and not header.roles.keys() & {"reply", "question", "total"}:
        raise _no_answers(header.names, settings)
    return items


def _wide_items(header: _Header, looks_long: bool, settings: Settings) -> list[str]:
    if chosen := settings.file.items:
        # In a long file, file.items names values of the question column.
        is_wide = not looks_long or _names_columns(chosen, header.names)
        return find_items(header.names, settings) if is_wide else []
    try:
        return find_items(header.free, settings)
    except InputError:
        # Whoever names a total has said what to read if the items are unclear.
        if settings.file.total:
            return []
        raise


def _names_columns(items: Sequence[str] | str, names: list[str]) -> bool:
    first = items.partition("..")[0] if isinstance(items, str) else items[0]
    return first.strip().casefold() in map(str.casefold, names)


def _total_names(settings: Settings) -> list[str]:
    """The instrument's own total first. A longer form's total is never this one's."""
    instrument = settings.instrument
    related = settings.aliases.item_prefixes.get(instrument.name, {})
    stems = [instrument.name, instrument.label, *filter(str.isalpha, related), ""]
    return [name for stem in stems for form in _TOTALS if (name := form.format(stem))]


def _axis_columns(names: list[str], axis: str, settings: Settings) -> list[str]:
    aliases = settings.aliases
    titles = (axis, settings.axis[axis].label, *aliases.axes.get(axis, AxisAliases()).columns)
    spellings = {squash(owner + title) for owner in ("", *aliases.owners) for title in titles}
    return [name for name in names if squash(name) in spellings]


def _no_answers(names: list[str], settings: Settings) -> InputError:
    instrument = settings.instrument
    longer = [
        f" Its {form} total cannot be split; audit it with instrument={squash(form)}."
        for form in settings.aliases.longer_forms.get(instrument.name, {})
        if any(squash(name) == total.format(squash(form)) for name in names for total in _TOTALS)
    ]
    return InputError(
        f"No {instrument.label} answers were found among the columns {listing(names)}."
        f"{''.join(longer)} A file needs a row for each questionnaire with items "
        f"({instrument.name}_1 to {instrument.name}_{len(instrument.items)}), a `reply` or a "
        "`total`; or a row for each answer with `id`, `item` and `answer`. Name other columns with "
        "file.items=FIRST..LAST, file.reply, file.total, or file.question and file.answer. If the "
        "first row is data, add file.header=false."
    )
