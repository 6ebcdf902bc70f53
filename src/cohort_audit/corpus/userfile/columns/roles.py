"""The role of each of a file's columns. Settings come first, then the usual spellings."""

from dataclasses import dataclass

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.columns.conditions import Conditions, claim_conditions
from cohort_audit.corpus.userfile.columns.header import Header, words
from cohort_audit.corpus.userfile.columns.sources import AnswerSource, claim_answers
from cohort_audit.corpus.userfile.origins import own_columns
from cohort_audit.corpus.userfile.remarks import Remarks, listing, override
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.settings.userfile import AxisAliases
from cohort_audit.tabular import RawTable

_DESIGN = ("model", "framing", "persona", "draw", "refused", "weight")
_SHORTEST_ABBREVIATION = 3


@dataclass(frozen=True)
class Columns:
    """The file's own names for what will be read."""

    roles: dict[str, str]  # Keyed as in `Layout`: model, persona, reply, total and so on.
    items: list[str]  # In a long file, until it is widened, values of the question column.
    wanted: dict[str, list[str]]  # A column, and its values in this instrument's rows.
    axes: dict[str, list[str]]
    flags: dict[str, str]  # An axis's column of yes and no, and the level that yes stands for.
    conditions: Conditions
    companions: dict[str, str]
    unread: list[str]  # Apart from those of `file.ignore`.

    @property
    def traits(self) -> list[str]:
        return [name for names in self.axes.values() for name in names]

    @property
    def answers(self) -> list[str]:
        """The columns that the scores come from."""
        return self.having("answer") or self.items or self.having("reply", "total")[:1]

    @property
    def used(self) -> list[str]:
        named = [*self.roles.values(), *self.answers, *self.wanted, *self.traits]
        return list(dict.fromkeys([*named, *self.conditions.names, *self.companions.values()]))

    def having(self, *roles: str) -> list[str]:
        return [self.roles[role] for role in roles if role in self.roles]


def find_columns(table: RawTable, settings: Settings, remarks: Remarks) -> Columns:
    """Give roles to the columns. If the answers are in doubt, the rest are still found."""
    layout, header = settings.file, Header(table, settings)
    named_axes = layout.axes.keys() | layout.levels.keys() | layout.cuts.keys()
    if strangers := sorted(named_axes - settings.axis.keys()):
        raise InputError(
            f"'{strangers[0]}' is not an axis. Use one of {listing(settings.axis)}, or define it "
            "under `axis` in your config."
        )
    for name in (*layout.ignore, *own_columns(table)):
        header.take(name, "ignore")
    for name in layout.conditions:
        header.take(name, "conditions")
    for role in (*_DESIGN, "reply", "total", "question", "answer"):
        if column := getattr(layout, role):
            header.assign(role, column)
    chosen = {axis: [header.take(name, f"axes.{axis}")] for axis, name in layout.axes.items()}
    companions = {
        key: header.take(name, f"companions.{key}") for key, name in layout.companions.items()
    }

    source = AnswerSource()
    with remarks.deferring():
        source = claim_answers(header, settings)
    if remarks.doubts:
        for role in ("reply", "total", "question", "answer"):
            header.roles.pop(role, None)
    for role in _DESIGN:
        with remarks.deferring():
            header.claim(role)
    header.claim("draw", settings.aliases.maybe_draws)
    ids = [name for name in header.free if words(name)[-1:] == ["id"]]
    if "question" in header.roles and "persona" not in header.roles and len(ids) == 1:
        header.assign("persona", ids[0])  # A wrong guess could not rebuild the questionnaires.

    axes, flags = {}, dict[str, str]()
    for axis in settings.axis:
        flags |= (own := _flags(header, axis, settings))
        if names := [*own, *(chosen.get(axis) or _axis_columns(header, axis, settings))]:
            axes[axis] = [header.take(name, "axes") for name in names]
    traits = [name for names in axes.values() for name in names]
    conditions = claim_conditions(header, traits, settings, remarks)
    unread = [name for name in header.free if name not in source.wanted]
    columns = Columns(
        header.roles, source.items, source.wanted, axes, flags, conditions, companions, unread
    )
    _note(columns, table, remarks)
    return columns


def _axis_columns(header: Header, axis: str, settings: Settings) -> list[str]:
    """Those with one of the axis's titles, or else an abbreviation that holds only its levels."""
    aliases, levels = settings.aliases.axes.get(axis, AxisAliases()), settings.axis[axis].levels
    titles = [squash(title) for title in (axis, settings.axis[axis].label, *aliases.columns)]
    spellings = {squash(o) + title for o in ("", *settings.aliases.owners) for title in titles}
    captions = header.table.captions
    if titled := [name for name, own in header.free.items() if squash(own) in spellings] or [
        name for name in header.free if squash(captions.get(name, "")) in spellings
    ]:
        return titled
    known = {squash(text) for key in levels for text in (key, *aliases.levels.get(key, ()))}
    return [
        name
        for name in header.free
        if len(short := squash(name)) >= _SHORTEST_ABBREVIATION
        and any(title.startswith(short) for title in titles)
        and known.issuperset(map(squash, header.peek([name])[name].drop_nulls()))
    ]


def _flags(header: Header, axis: str, settings: Settings) -> dict[str, str]:
    flags = settings.aliases.axes.get(axis, AxisAliases()).flags
    return {
        name: level
        for level, spellings in flags.items()
        if level in settings.axis[axis].levels
        for spelling in spellings
        for name in header.spelt(spelling)
    }


def _note(columns: Columns, table: RawTable, remarks: Remarks) -> None:
    roles, used = columns.roles, set(columns.used)
    if found := [f"{role} is '{roles[role]}'" for role in _DESIGN if role in roles]:
        remarks.notes.append(f"Columns: {', '.join(found)}.")
    if ignored := [name for name in table.columns if name not in used]:
        remarks.notes.append(f"Columns ignored ({len(ignored):,}): {listing(ignored, 20)}.")
    remarks.notes += [
        f"'{name}' was not used as the rows' weights, since it may be a body weight. To use it, "
        f"add {override('weight', name)}."
        for name in columns.unread
        if squash(name) == "weight" and "weight" not in roles
    ]
