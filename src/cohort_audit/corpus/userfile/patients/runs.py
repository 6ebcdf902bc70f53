"""The model and framing of each row, named so that unlike runs are never pooled."""

import polars as pl

from cohort_audit.corpus.corpus import ALL, UNCOUNTED, UNNAMED
from cohort_audit.corpus.userfile.columns.conditions import LONGEST_NAME
from cohort_audit.corpus.userfile.columns.roles import Columns
from cohort_audit.corpus.userfile.remarks import Remarks, ignoring, listing
from cohort_audit.errors import InputError
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular.values import factorize

MAX_NAMES = {"model": 500, "framing": 100}

_STRAY_ROWS = 2


def name_runs(
    written: pl.DataFrame, columns: Columns, settings: Settings, remarks: Remarks
) -> pl.DataFrame:
    """The `model` and `framing` of each row. As in a store, parameters split a model."""
    splitting = _splitting(written, columns)
    if splitting:
        remarks.notes.append(
            f"Rows that differ in {listing(splitting)} are kept apart. To pool them, add "
            f"{ignoring(settings, *splitting)}."
        )
    parameters = [name for name in splitting if name in columns.conditions.parameters]
    others = [name for name in splitting if name not in parameters]

    model = pl.col(columns.roles["model"]) if "model" in columns.roles else pl.lit(None)
    model = model.cast(pl.String).fill_null(UNNAMED)
    if parameters:
        stated = [_label(written[name], titled=True) for name in parameters]
        model = pl.format("{} ({})", model, pl.concat_str(stated, separator=", "))
    parts = [written[name].cast(pl.String) for name in columns.having("framing")]
    parts += [_label(written[name], titled=len(parts) + len(others) > 1) for name in others]
    framing = pl.concat_str(parts, separator=", ", ignore_nulls=True) if parts else pl.lit("")
    runs = written.with_columns(model=model, framing=framing.replace("", UNNAMED)).select(
        *MAX_NAMES
    )

    for role, most in MAX_NAMES.items():
        if runs[role].n_unique() > most:
            sources = [*columns.having(role), *(parameters if role == "model" else others)]
            raise InputError(
                f"The values of {listing(sources)} make over {most} {role}s. Select some rows with "
                "--where, or leave a column out with file.ignore."
            )
        if (runs[role] == ALL).any():
            remarks.notes.append(
                f"The {role} '{ALL}' is shown as '({ALL})', since pooled rows use that name."
            )
    return runs.select(pl.all().replace(ALL, f"({ALL})"))


def without_stray_models(draws: pl.DataFrame) -> pl.DataFrame:
    """A footer or a shifted row would be reported as a model that never answers, under a name
    that may be a patient's id. Such rows stay among those set aside, outside the audit."""
    if not draws["problem"].count():
        return draws
    stray = ((pl.len() <= _STRAY_ROWS) & pl.col("problem").is_not_null().all()).over("model")
    return draws.with_columns(
        arm=pl.when(stray).then(pl.lit(UNCOUNTED)).otherwise("arm"),
        model=pl.when(stray).then(pl.lit(UNNAMED)).otherwise("model"),
    )


def _splitting(written: pl.DataFrame, columns: Columns) -> list[str]:
    """The conditions that tell apart rows which the columns before them do not."""
    keys, splitting = columns.having("model", "framing"), list[str]()
    for name in columns.conditions.names:
        before = written.n_unique([*keys, *splitting]) if keys or splitting else 1
        if written.n_unique([*keys, *splitting, name]) > before:
            splitting.append(name)
    return splitting


def _label(column: pl.Series, titled: bool) -> pl.Series:
    """`clinical`, or `week 2`. Whole prompts may describe a patient, so they are only numbered."""
    texts, position = factorize(column)
    if (texts.str.len_chars() > LONGEST_NAME).any():
        texts = pl.int_range(1, len(texts) + 1, eager=True).cast(pl.String)
    if titled or texts.has_nulls() or texts.cast(pl.Float64, strict=False).count():
        texts = f"{column.name} " + texts.fill_null("blank")
    return texts.gather(position)
