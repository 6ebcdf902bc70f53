"""A user's own file or frame of synthetic patients, read into a `Corpus`."""

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from cohort_audit.corpus.corpus import COMPANION, DETAILS, MAIN, Corpus
from cohort_audit.corpus.replies import read_code
from cohort_audit.corpus.scoring import occurring_axes
from cohort_audit.corpus.userfile.answers import score_answers
from cohort_audit.corpus.userfile.cells import group_rows, listing, whole_numbers
from cohort_audit.corpus.userfile.columns import DESIGN, Columns, assign
from cohort_audit.corpus.userfile.long import widen
from cohort_audit.corpus.userfile.patients import identify
from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.corpus.userfile.weights import weighted
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import sha256
from cohort_audit.settings.schema import Settings
from cohort_audit.tabular import RawTable, from_frame, open_table

if TYPE_CHECKING:
    import pandas as pd

_PEEK = 100  # Rows that help to tell what a column is.
_STRAY_ROWS = 2
_DETAILS = " details"
_MOST_DETAILS = 50
_WORRYING_LOSS = 0.05  # The share of rows set aside past which the rest may be a biased sample.


def read_cohort(source: "Path | pl.DataFrame | pd.DataFrame", settings: Settings) -> Corpus:
    """Read a cohort in file order, or say which setting under `file` would settle a doubt."""
    layout = settings.file
    if isinstance(source, Path):
        table = open_table(
            source, header=layout.header, sheet=layout.sheet, encoding=layout.encoding
        )
    else:
        table = from_frame(source)
    remarks = Remarks(notes=list(table.notes))
    columns = assign(table.collect(pl.all(), limit=_PEEK), settings)
    frame = table.collect(*_cells(table, columns, settings))
    _note_columns(table, frame, columns, remarks)
    if "question" not in columns.roles:
        frame = frame.with_columns(details(table, columns, settings))
    else:
        frame, columns = widen(frame, columns, settings, remarks.notes)

    answers = score_answers(frame, columns, table.columns, settings, remarks)
    _note_losses(answers["problem"], columns, remarks)
    companions = [
        whole_numbers(frame[name]).alias(COMPANION + key)
        for key, name in columns.companions.items()
    ]
    frame = frame.drop(columns.items)
    people, axes = identify(frame, columns, settings, remarks)
    draws = people.select(pl.lit(MAIN).alias("arm"), pl.all()).hstack([*answers, *companions])
    if _DETAILS in frame.columns:
        draws = draws.with_columns(frame[_DETAILS].alias(DETAILS))
    draws = _without_strays(weighted(draws, frame, columns, table.columns, remarks), remarks)
    occurring = occurring_axes(draws, axes)
    return Corpus(
        draws=draws.drop(axes.keys() - occurring.keys()),
        axes=occurring,
        inputs={source.name: sha256(source)} if isinstance(source, Path) else {},
        notes=tuple(remarks.notes),
        caveats=tuple(remarks.caveats),
    )


def details(table: RawTable, columns: Columns, settings: Settings) -> list[pl.Series]:
    """Number the rows by their unread columns, apart from those that differ in every row."""
    known = {*columns.used, *settings.file.ignore}
    if not (names := [name for name in table.columns if name not in known][:_MOST_DETAILS]):
        return []
    unread = table.collect(pl.col(names).cast(pl.String).cast(pl.Categorical))
    telling = [c.name for c in unread if c.n_unique() > 1 and c.drop_nulls().n_unique() < c.count()]
    return [group_rows(unread, telling)[1].alias(_DETAILS)] if telling else []


def _without_strays(draws: pl.DataFrame, remarks: Remarks) -> pl.DataFrame:
    """A row of totals or units would otherwise be reported as a model that never answers."""
    if not draws["problem"].count():
        return draws
    models = draws.group_by("model").agg(rows=pl.len(), invalid=pl.col("problem").count())
    strays = models.filter(pl.col("rows") <= _STRAY_ROWS, rows=pl.col("invalid"))["model"].sort()
    if strays.is_empty():
        return draws
    remarks.notes.append(f"Not counted as a model, having no valid row: {listing(strays)}.")
    return draws.filter(~pl.col("model").is_in(strays.to_list()))


def _cells(table: RawTable, columns: Columns, settings: Settings) -> list[pl.Expr]:
    """Each needed column as text, held in four bytes a cell, with SPSS and Stata labels applied."""
    cells = []
    for name in dict.fromkeys([*columns.used, *columns.conditions]):
        text = pl.col(name).cast(pl.String)
        labels = table.labels.get(name, {})
        if name in (*columns.items, *columns.having("answer")):
            labels = labels if _labels_decide(name, labels, settings) else {}
        elif name not in (*columns.traits, *columns.having("model", "framing", "question")):
            labels = {}
        if labels:
            text = text.replace(
                {form: label for code, label in labels.items() for form in _forms(code)}
            )
        cells.append(text if name == columns.roles.get("reply") else text.cast(pl.Categorical))
    return cells


def _labels_decide(column: str, labels: dict[float | str, str], settings: Settings) -> bool:
    """An item's value labels settle its coding if they are all known. Otherwise its codes do,
    provided that no known label contradicts them."""
    instrument, own = settings.instrument, settings.file.labels
    read = {
        code: own[label] if label in own else read_code(label, instrument)
        for code, label in labels.items()
        if not label.strip().isdigit()
    }
    if set(read.values()) >= set(instrument.codes):
        return True
    shift = settings.file.shift(instrument)
    for code, meant in read.items():
        if isinstance(meant, int) and str(meant + shift) not in _forms(code):
            unknown = [labels[key] for key, value in read.items() if not isinstance(value, int)]
            raise InputError(
                f"'{column}' labels {code} as '{labels[code]}', which the {instrument.label} codes "
                f"{meant}, and not all its labels are known ({listing(unknown)}). Give their codes "
                "under file.labels, or the file's lowest code as file.first_code."
            )
    return False


def _forms(code: float | str) -> set[str]:
    return {code} if isinstance(code, str) else {str(float(code)), str(code).removesuffix(".0")}


def _note_columns(table: RawTable, frame: pl.DataFrame, columns: Columns, remarks: Remarks) -> None:
    if found := [f"{role} is '{columns.roles[role]}'" for role in DESIGN if role in columns.roles]:
        remarks.notes.append(f"Columns: {', '.join(found)}.")
    used = set(columns.used)
    if ignored := [name for name in table.columns if name not in used]:
        remarks.notes.append(f"Columns ignored ({len(ignored):,}): {listing(ignored, 20)}.")
    if varying := [name for name in columns.conditions if frame[name].drop_nulls().n_unique() > 1]:
        remarks.warn(
            f"Rows were pooled, unweighted, although they differ in {listing(varying)}. "
            "To keep conditions apart, name their column with file.framing."
        )


def _note_losses(problems: pl.Series, columns: Columns, remarks: Remarks) -> None:
    causes = problems.drop_nulls().value_counts().sort("count", "problem", descending=True).rows()
    reasons = "; ".join(f"{cause}: {count:,}" for cause, count in causes)
    rows, kept = len(problems), problems.null_count()
    if not kept:
        sources = columns.items or columns.having("reply", "total")[:1]
        raise InputError(
            f"No row holds a valid answer in {listing(sources, 3)} ({reasons}). Check the "
            "instrument, file.first_code and file.labels, or leave a column out with file.ignore. "
            "A file with a row for each item needs file.question, file.answer and an id for each "
            "questionnaire. The file was read like this:\n" + "\n".join(remarks.notes)
        )
    summary = f"Rows: {rows:,} read, {kept:,} kept, {rows - kept:,} set aside"
    summary += f" ({reasons})." if causes else "."
    if rows - kept > _WORRYING_LOSS * rows:
        remarks.warn(f"{summary} The rest may not be a fair sample.")
    else:
        remarks.notes.append(summary)
