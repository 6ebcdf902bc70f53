"""The columns that tell a file's runs apart, such as a prompt, a temperature or a visit."""

from dataclasses import dataclass, field

import polars as pl

from cohort_audit.corpus.replies import squash
from cohort_audit.corpus.userfile.columns.header import Header, unwrapped, words
from cohort_audit.corpus.userfile.remarks import Remarks, listing, override
from cohort_audit.settings.schema import Settings

MAX_VALUES = 20  # A column with more is likelier a measurement, such as a body temperature.
LONGEST_NAME = 60  # A longer value is a whole prompt, and is numbered instead of quoted.


@dataclass(frozen=True)
class Conditions:
    """Columns whose values must not be pooled."""

    parameters: list[str] = field(default_factory=list)  # These split a model, as in a store.
    arms: list[str] = field(default_factory=list)  # These split a framing,
    occasions: list[str] = field(default_factory=list)  # and so do these.

    @property
    def names(self) -> list[str]:
        return [*self.parameters, *self.arms, *self.occasions]


def claim_conditions(
    header: Header, traits: list[str], settings: Settings, remarks: Remarks
) -> Conditions:
    """Take the columns of `file.conditions`, and those whose names and values fit the part."""
    aliases = settings.aliases
    told = [header.take(name, "conditions") for name in settings.file.conditions]
    kinds = (aliases.parameters, aliases.conditions, aliases.occasions, aliases.never_split)
    telling = {name: _telling_words(name, settings) for name in (*told, *header.free)}
    parameters, arms, occasions, others = (_named_as(kind, telling) for kind in kinds)
    named = [name for name in header.free if name in {*parameters, *arms, *occasions, *others}]
    counts = _counts(header, named, traits) if named else {}
    kept = [name for name in counts if counts[name] <= MAX_VALUES and name not in others]
    if pooled := [name for name in counts if name not in kept]:
        remarks.warn(
            f"Rows were pooled although they differ in {listing(pooled)}. Keep them apart with "
            f"{override('conditions', [*told, *pooled])}, or select some with --where."
        )
    chosen = [*told, *(header.take(name, "conditions") for name in kept)]
    return Conditions(
        parameters=[name for name in chosen if name in parameters],
        arms=[name for name in chosen if name not in parameters + occasions],
        occasions=[name for name in chosen if name in occasions and name not in parameters],
    )


def _telling_words(name: str, settings: Settings) -> list[str]:
    return [w for w in words(unwrapped(name, settings)) if w not in settings.aliases.qualifiers]


def _named_as(kind: tuple[str, ...], telling: dict[str, list[str]]) -> list[str]:
    """`visit_number` and `study_arm` are; `prompt_tokens` and `drinks_per_week` are not."""
    known = set(map(squash, kind))
    return [n for n, own in telling.items() if own and ("".join(own) in known or set(own) <= known)]


def _counts(header: Header, names: list[str], traits: list[str]) -> dict[str, int]:
    """The number of values of each column that varies, and does not just describe its patient."""
    patient, question = (
        [header.roles[role]] if role in header.roles else [] for role in ("persona", "question")
    )
    text = pl.col(list({*names, *patient, *question, *traits})).cast(pl.String).str.strip_chars()
    long = pl.col(names).cast(pl.String).str.len_chars() > LONGEST_NAME
    rows = header.table.collect(text.hash(), long.name.prefix(" "))
    counts = {}
    for name in names:
        count = rows[name].n_unique()
        # A whole prompt often holds the patient's description, or the question.
        described = [patient, question, traits if rows[f" {name}"].any() else []]
        mirrors = any(
            count == rows.n_unique(keys) == rows.n_unique([name, *keys])
            for keys in filter(None, described)
        )
        every_row_differs = count == rows.height and (not patient or count > MAX_VALUES)
        if count > 1 and not mirrors and not every_row_differs:
            counts[name] = count
    return counts
