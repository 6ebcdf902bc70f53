"""A file with a row for each answer, turned into one with a row for each questionnaire."""

from dataclasses import replace

import polars as pl

from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import Remarks, listing
from cohort_audit.tabular.values import factorize, group_rows


def widen(rows: pl.DataFrame, columns: Columns, remarks: Remarks) -> tuple[pl.DataFrame, Columns]:
    """Gather each questionnaire's answers by its ids. The order of rows is never relied on."""
    question, answer = columns.having("question", "answer")
    remarks.notes.append(f"Long layout: {rows.height:,} rows, with '{question}' and '{answer}'.")
    asked, position = factorize(rows[question])
    if others := [name for name in asked.drop_nulls() if name not in columns.items]:
        remarks.notes.append(f"Questions ignored: {listing(others)}.")
    size = len(columns.items)
    place = asked.replace_strict(columns.items, range(size), default=None).gather(position)
    rows, place = rows.filter(place.is_not_null()), place.drop_nulls()

    keys = questionnaire_keys(columns)
    questionnaires, group = group_rows(rows, keys)
    slots = group.cast(pl.Int64) * size + place
    if slots.n_unique() < len(slots):
        remarks.doubts.append(
            f"Questionnaires cannot be rebuilt: rows with the same {listing(keys) or 'ids'} answer "
            f"'{rows[question][slots.is_duplicated().arg_true()[0]]}' more than once. Name the "
            "columns that tell questionnaires apart with file.persona, file.draw, file.model and "
            "file.conditions. If the file mixes instruments, select one's rows with --where."
        )
        remarks.stop_if_in_doubt()
    source = pl.repeat(None, questionnaires.height * size, dtype=pl.UInt32, eager=True)
    answers = rows[answer].gather(source.scatter(slots, pl.int_range(len(slots), eager=True)))
    # A prime keeps an item apart from a column of the same name.
    items = [f"{item}'" if item in rows.columns else item for item in columns.items]
    wide = _one_row_each(rows.drop(question, answer), group, columns, remarks).hstack(
        [answers.gather_every(size, n).alias(item) for n, item in enumerate(items)]
    )
    roles = {role: name for role, name in columns.roles.items() if name not in (question, answer)}
    return wide, replace(columns, roles=roles, items=items)


def questionnaire_keys(columns: Columns) -> list[str]:
    """The columns on which the rows of one questionnaire agree."""
    keys = [*columns.having("model", "framing", "persona", "draw"), *columns.conditions.names]
    return keys if "persona" in columns.roles else keys + columns.traits


def _one_row_each(
    rows: pl.DataFrame, group: pl.Series, columns: Columns, remarks: Remarks
) -> pl.DataFrame:
    groups = rows.with_columns(group).group_by(group.name, maintain_order=True)
    constant = [*columns.traits, *columns.having("weight")]
    counts = groups.agg(pl.col(constant).cast(pl.String).str.to_lowercase().drop_nulls().n_unique())
    if mixed := [name for name in constant if (counts[name] > 1).any()]:
        remarks.doubts.append(
            f"One questionnaire's rows differ in {listing(mixed)}. Correct the file, or name the "
            "column that tells its patients apart with file.persona."
        )
    return groups.agg(pl.all().first(ignore_nulls=True)).drop(group.name)
