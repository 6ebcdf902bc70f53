"""A file with a row for each answer, turned into one with a row for each questionnaire."""

from dataclasses import replace

import polars as pl

from cohort_audit.corpus.userfile.cells import group_rows, listing, spread, tidy
from cohort_audit.corpus.userfile.columns import Columns
from cohort_audit.corpus.userfile.item_names import find_items
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular.table import MAX_COLUMNS


def widen(
    frame: pl.DataFrame, columns: Columns, settings: Settings, notes: list[str]
) -> tuple[pl.DataFrame, Columns]:
    """Gather each questionnaire's answers by its ids. The order of rows is never relied on."""
    question, answer = columns.having("question", "answer")
    written = frame[question].drop_nulls().unique(maintain_order=True)
    names = tidy(written)
    asked = names.drop_nulls().unique(maintain_order=True).to_list()
    items = find_items(asked, settings) if len(asked) <= MAX_COLUMNS else []
    if not items:
        raise InputError(
            f"The column '{question}' holds {listing(asked)}, not the items of the "
            f"{settings.instrument.label}. List them in order with 'file.items=[A,B,...]', or "
            "name the column of whole replies with file.reply."
        )
    notes.append(f"Long layout: {frame.height:,} rows, with '{question}' and '{answer}'.")
    if others := [name for name in asked if name not in items]:
        notes.append(f"Questions ignored: {listing(others)}.")

    places = {item: place for place, item in enumerate(items)}
    place = (
        frame[question]
        .to_physical()
        .replace_strict(
            written.to_physical(),
            [places.get(name) for name in names],
            default=None,
            return_dtype=pl.Int32,
        )
    )
    frame, place = frame.filter(place.is_not_null()), place.drop_nulls()
    keys = columns.having("model", "framing", "persona", "draw")
    keys += [] if "persona" in columns.roles else columns.traits
    frame = frame.with_columns(
        spread(frame[name], lambda text: text.cast(pl.Categorical).to_frame()).to_series()
        for name in {*columns.having("persona", "draw"), *columns.traits}
    )
    groups, group = group_rows(frame, keys)
    slots = group.cast(pl.Int64) * len(items) + place
    if slots.n_unique() < len(slots):
        raise InputError(
            f"Questionnaires cannot be rebuilt: rows with the same {listing(keys) or 'ids'} answer "
            f"'{frame[question][slots.is_duplicated().arg_true()[0]]}' more than once. A long file "
            "needs columns that tell questionnaires apart. Add them, or name them with "
            "file.persona, file.draw, file.model and file.framing."
        )
    source = pl.repeat(None, groups.height * len(items), dtype=pl.UInt32, eager=True)
    answers = frame[answer].gather(source.scatter(slots, pl.int_range(len(slots), eager=True)))
    # A prime keeps an item apart from a column of the same name.
    items = [f"{item}'" if item in frame.columns else item for item in items]
    wide = _one_row_each(frame.drop(question, answer), group, columns).hstack(
        [answers.gather_every(len(items), n).alias(item) for n, item in enumerate(items)]
    )
    roles = {role: name for role, name in columns.roles.items() if name not in (question, answer)}
    return wide, replace(columns, roles=roles, items=items)


def _one_row_each(frame: pl.DataFrame, group: pl.Series, columns: Columns) -> pl.DataFrame:
    groups = frame.with_columns(group).group_by(group.name, maintain_order=True)
    counts = groups.agg(
        pl.col(columns.traits).cast(pl.String).str.to_lowercase().drop_nulls().n_unique()
    )
    if mixed := [name for name in columns.traits if (counts[name] > 1).any()]:
        raise InputError(
            f"One questionnaire's rows differ in '{mixed[0]}'. Check that "
            f"'{columns.roles['persona']}' names one patient, or name another with file.persona."
        )
    return groups.agg(pl.all().first(ignore_nulls=True)).drop(group.name)
