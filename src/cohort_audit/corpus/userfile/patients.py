"""Who answered: the model, framing, persona, draw and levels of each of a file's rows."""

import polars as pl

from cohort_audit.corpus.corpus import ALL, DISTINCT, UNNAMED
from cohort_audit.corpus.userfile.cells import group_rows, listing, override, tidy, whole_numbers
from cohort_audit.corpus.userfile.columns import Columns
from cohort_audit.corpus.userfile.levels import read_axis
from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.errors import InputError
from cohort_audit.settings.personas import Axis
from cohort_audit.settings.schema import Settings

MAX_PERSONAS = 100_000  # With repeated draws. Patients who appear once are pooled, and not counted.
MAX_NAMES = {"model": 500, "framing": 100}

_CELL = ["model", "framing", "persona"]


def identify(
    frame: pl.DataFrame, columns: Columns, settings: Settings, remarks: Remarks
) -> tuple[pl.DataFrame, dict[str, Axis]]:
    """Return the columns that say who each row is, and the axes among them.

    The work is done once for each distinct description of a patient, not for each row.
    """
    written, group = group_rows(frame, [*columns.having(*_CELL), *columns.traits])
    found = {
        name: axis
        for name, sources in columns.axes.items()
        if (axis := read_axis([written[source] for source in sources], name, settings, remarks))
    }
    nobody = pl.repeat(None, written.height, dtype=pl.String, eager=True)
    names = {
        role: tidy(written[columns.roles[role]]) if role in columns.roles else nobody
        for role in _CELL
    }
    people = pl.DataFrame(
        {
            **{role: _names(names[role], role, columns, written, remarks) for role in MAX_NAMES},
            "persona": names["persona"],
            **{name: keys for name, (keys, _) in found.items()},
            "rows": group.value_counts().sort(group.name)["count"],
        }
    )
    people = _personas(people, list(found), columns, settings, remarks)
    if unknown := [
        f"{name} in {n:,}"
        for name in found
        if (n := people.filter(pl.col(name).is_null())["rows"].sum())
    ]:
        remarks.notes.append(f"Rows with no level: {', '.join(unknown)}.")
    draw = _draws(frame, people, group, columns, settings)
    described = people.select(*_CELL, *found, DISTINCT)[group].insert_column(len(_CELL), draw)
    return described, {name: axis for name, (_, axis) in found.items()}


def _names(
    names: pl.Series, role: str, columns: Columns, written: pl.DataFrame, remarks: Remarks
) -> pl.Series:
    if role in columns.roles:
        # Not tidied as numbers are: version 1.0 is a name.
        exact = written[columns.roles[role]].cast(pl.String).str.strip_chars()
        names = exact.zip_with(names.is_not_null(), names)
    if names.n_unique() > MAX_NAMES[role]:
        raise InputError(
            f"'{columns.roles[role]}' names over {MAX_NAMES[role]} {role}s. Split the file, or "
            f"leave the column out with {override('ignore', [columns.roles[role]])}."
        )
    if (names == ALL).any():
        remarks.notes.append(
            f"The {role} '{ALL}' is shown as '({ALL})', since pooled rows use that name."
        )
    return names.replace(ALL, f"({ALL})").fill_null(UNNAMED)


def _personas(
    people: pl.DataFrame, axes: list[str], columns: Columns, settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    """Keep the ids that repeat within a model, and pool the rest by demographics."""
    persona, repeats = pl.col("persona"), pl.col("repeats")
    # Across framings, an id is the same patient only if it has the same traits.
    seen = [pl.col("rows").sum().over(scope) for scope in (_CELL, ["model", "persona", *axes])]
    people = people.with_columns(repeats=persona.is_not_null() & (pl.max_horizontal(seen) > 1))
    if people["repeats"].any():
        people = people.with_columns(repeats.any().over("persona"))
    # Numbered draws make rows repeats of their demographic cell, whatever their ids.
    distinct = "draw" not in columns.roles
    people = people.with_columns((~repeats & distinct).alias(DISTINCT))
    kept = people.filter(repeats)
    for axis in axes:
        mixed = kept.filter(pl.col(axis).drop_nulls().n_unique().over(_CELL) > 1)
        if mixed.height:
            source = columns.roles["persona"]
            raise InputError(
                f"The patient '{mixed['persona'][0]}' has more than one {axis}, so '{source}' does "
                "not name patients. Name the column that does with file.persona, or treat each row "
                f"as a patient with {override('ignore', [*settings.file.ignore, source])}."
            )
    cell = pl.concat_str(
        [pl.col(axis).fill_null("unknown") for axis in axes] or [pl.lit("everyone")], separator="-"
    )
    if kept.is_empty():
        people = people.with_columns(persona=cell)
        remarks.notes.append(
            f"Patients: none is seen twice by one model, so rows are pooled into "
            f"{people['persona'].n_unique():,} demographic cells."
            if "persona" in columns.roles
            else f"Patients: with no id column, each of the {people['persona'].n_unique():,} "
            "demographic cells is one persona, whose draws are numbered."
            if "draw" in columns.roles
            else "Patients: with no id or draw column, each row is a different patient. If "
            "patients were asked repeatedly, set file.persona or file.draw."
        )
        return people

    # A failed call often leaves its demographics blank; the patient's other rows have them.
    for scope in (_CELL, ["persona"]):
        people = people.with_columns(
            pl.when(repeats & (level.drop_nulls().n_unique().over(scope) == 1))
            .then(level.max().over(scope))
            .otherwise(level)
            for level in map(pl.col, axes)
        )
    people = people.with_columns(cell=cell).with_columns(
        persona=pl.when(~repeats)
        .then(pl.col("cell") + " (pooled)")
        # Each model's patients may be numbered from 1 again.
        .when(pl.col("cell").n_unique().over("persona") > 1)
        .then(pl.format("{} ({})", "persona", "cell"))
        .otherwise(persona)
    )
    count = people.filter(repeats)["persona"].n_unique()
    if count > MAX_PERSONAS:
        raise InputError(
            f"Over {MAX_PERSONAS:,} personas have repeated draws. Audit a sample of them."
        )
    pooled = people.filter(~repeats)["rows"].sum()
    remarks.notes.append(
        f"Patients: {count:,} personas with repeated draws"
        + (f", and {pooled:,} other rows pooled into demographic cells." if pooled else ".")
    )
    return people


def _draws(
    frame: pl.DataFrame,
    people: pl.DataFrame,
    group: pl.Series,
    columns: Columns,
    settings: Settings,
) -> pl.Series:
    """The file's own numbers where they are unique within a cell, or else each row's turn."""
    cells = group_rows(people, _CELL)[1].gather(group).to_frame("cell")
    if source := columns.roles.get("draw"):
        draw = whole_numbers(frame[source]).cast(pl.Int64).alias("draw")
        keys = cells["cell"].cast(pl.Int64) * 2**32 + draw
        if not draw.has_nulls() and keys.n_unique() == len(keys):
            return draw
        own = keys.filter(people["repeats"].gather(group)).drop_nulls()
        if extra := len(own) - own.n_unique():
            raise InputError(
                f"{extra:,} rows repeat another's {listing(columns.having(*_CELL, 'draw'))}. "
                "Remove them if they are copies, name the column that tells them apart with "
                "file.framing or file.model, or count them all with "
                f"{override('ignore', [*settings.file.ignore, source])}."
            )
    return cells.select(draw=pl.int_range(1, pl.len() + 1).over("cell")).to_series()
