"""A file's column names, and the roles that they have been given so far."""

import re
from collections.abc import Iterable, Sequence

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.remarks import listing, override
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import RawTable
from cohort_audit.tabular.values import canonical

_PEEK = 100  # Rows that help to tell what a column is.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")


class Header:
    """Hands out each column once."""

    def __init__(self, table: RawTable, settings: Settings) -> None:
        self.table, self._settings = table, settings
        self.roles: dict[str, str] = {}
        # Each column that has no role yet, with its name outside any wrapper.
        self.free = {name: unwrapped(name, settings) for name in table.columns}
        self._spellings = {name: (squash(name), squash(own)) for name, own in self.free.items()}

    def take(self, name: str, setting: str) -> str:
        column = find_column(name, self.table.columns, setting)
        self.free.pop(column, None)
        return column

    def assign(self, role: str, name: str) -> None:
        self.roles[role] = self.take(name, role)

    def spelt(self, spelling: str) -> list[str]:
        """The free columns with this name or, if there are none, with it inside a wrapper."""
        wanted = squash(spelling)
        found = [name for name in self.free if wanted in self._spellings[name]]
        return [name for name in found if self._spellings[name][0] == wanted] or found

    def candidates(self, role: str) -> list[str]:
        """The column that has the role, or else the free ones whose names fit it, best first."""
        if role in self.roles:
            return [self.roles[role]]
        spellings = self._settings.aliases.columns.get(role, ())
        return list(dict.fromkeys(name for each in spellings for name in self.spelt(each)))

    def claim(self, role: str, spellings: Iterable[str] | None = None) -> None:
        """Give the role to the column with its earliest spelling."""
        known = self._settings.aliases.columns.get(role, ()) if spellings is None else spellings
        if role not in self.roles and (found := next(filter(None, map(self.spelt, known)), None)):
            self.assign(role, only_one(found, role))

    def peek(self, names: Sequence[str]) -> pl.DataFrame:
        """The opening rows of some columns, as text."""
        opening = self.table.collect(pl.col(names).cast(pl.String), limit=_PEEK)
        return pl.DataFrame([canonical(column) for column in opening])


def only_one(names: Sequence[str], role: str) -> str:
    if len(names) > 1:
        raise InputError(
            f"The columns {listing(names)} could each be the {role}. Choose one, as in "
            f"{override(role, names[0])}."
        )
    return names[0]


def find_column(name: str, names: Sequence[str], setting: str) -> str:
    """The column that a setting names, in any letter case."""
    near = [name] if name in names else [n for n in names if n.casefold() == name.casefold()]
    if len(near) != 1:
        raise InputError(f"file.{setting} names '{name}', but the file has {listing(names, 40)}.")
    return near[0]


def unwrapped(name: str, settings: Settings) -> str:
    """A nested field's name without its wrappers: `response.body.model` is `model`."""
    wrapper, _, rest = name.partition(".")
    return (
        unwrapped(rest, settings) if rest and wrapper.lower() in settings.aliases.wrappers else name
    )


def words(name: str) -> list[str]:
    """PHQ8_NoInterest is phq, 8, no, interest."""
    return [word.lower() for word in _WORD.findall(name)]
