"""The role of each of a file's columns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl
import polars.selectors as cs

from cohort_audit.corpus.cells import listing, override
from cohort_audit.corpus.item_names import find_column, find_items
from cohort_audit.corpus.replies import squash
from cohort_audit.errors import InputError
from cohort_audit.study.aliases import AxisAliases
from cohort_audit.study.settings import Settings

_DESIGN = ("model", "framing", "persona", "draw", "refused")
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
    """Give roles to the columns of a file, whose first rows are `head`."""
    layout, aliases = settings.file, settings.aliases
    ignored = {find_column(name, head.columns, "ignore") for name in layout.ignore}
    free = [name for name in head.columns if name not in ignored]
    if strangers := sorted((layout.axes.keys() | layout.levels.keys()) - settings.axis.keys()):
        raise InputError(
            f"'{strangers[0]}' is not an axis. Use one of {listing(settings.axis)}, or define it "
            "under `axis` in your config."
        )

    def named(name: str, setting: str) -> str:
        column = find_column(name, head.columns, setting)
        free[:] = [other for other in free if other != column]
        return column

    def claim(role: str, spellings: Iterable[str] | None = None) -> bool:
        if role not in roles and (column := _first(free, spellings or aliases.columns[role], role)):
            roles[role] = named(column, role)
        return role in roles

    roles = {
        role: named(name, role)
        for role in (*_DESIGN, "reply", "total", "question", "answer")
        if (name := getattr(layout, role))
    }
    axes = {axis: [named(name, f"axes.{axis}")] for axis, name in layout.axes.items()}
    companions = {key: named(name, f"companions.{key}") for key, name in layout.companions.items()}

    has_pair = all(_first(free, aliases.columns[role], role) for role in ("question", "answer"))
    items: list[str] = []
    if not roles.keys() & {"reply", "question", "answer"}:
        candidates = free if layout.items is None else head.columns
        # In a long file, file.items names values of the question column.
        if not (has_pair and layout.items and not _names_columns(layout.items, head.columns)):
            items = _wide_items(candidates, settings, has_total="total" in roles)
        free[:] = [name for name in free if name not in items]
    if roles.keys() & {"question", "answer"} or (has_pair and not items and "reply" not in roles):
        if not (claim("question") and claim("answer")):
            raise InputError("A long file needs both file.question and file.answer. Name both.")
    elif not items and not claim("reply"):
        arrays = [
            c.name
            for c in head.select(cs.string())
            if c.name in free and c.str.starts_with("[").any()
        ]
        own = (settings.instrument.name, "items", "answers", "responses", "scores")
        if column := _first(arrays, own, "reply"):
            roles["reply"] = named(column, "reply")
    claim("total", _total_names(settings))
    if not items and not roles.keys() & {"reply", "question", "total"}:
        raise _no_answers(head.columns, settings)
    for role in _DESIGN:
        claim(role)
    for axis in settings.axis:
        if axis not in axes and (found := _axis_columns(free, axis, settings)):
            axes[axis] = [named(name, "axes") for name in found]
    conditions = [name for name in free if squash(name) in map(squash, aliases.conditions)]
    in_order = {axis: axes[axis] for axis in settings.axis if axis in axes}
    return Columns(roles, items, in_order, companions, conditions)


def _wide_items(names: list[str], settings: Settings, has_total: bool) -> list[str]:
    try:
        return find_items(names, settings)
    except InputError:
        # Whoever names a total has said what to read if the items are unclear.
        if has_total and settings.file.items is None:
            return []
        raise


def _names_columns(items: Sequence[str] | str, names: list[str]) -> bool:
    first = items.partition("..")[0] if isinstance(items, str) else items[0]
    return first.strip().casefold() in map(str.casefold, names)


def _first(names: list[str], spellings: Iterable[str], role: str) -> str | None:
    squashed = {name: squash(name) for name in names}
    for spelling in map(squash, spellings):
        found = [name for name in names if squashed[name] == spelling]
        if len(found) > 1:
            raise InputError(
                f"The columns {listing(found)} could each be the {role}. Choose one, as in "
                f"{override(role, found[0])}."
            )
        if found:
            return found[0]
    return None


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
