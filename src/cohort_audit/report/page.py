"""The report: one page that needs no other file and makes no request."""

import base64
import gzip
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib.metadata import version
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cohort_audit.corpus.corpus import ALL, UNNAMED
from cohort_audit.provenance.table import COUNT, FILTER, ID, Table
from cohort_audit.provenance.tidy import csv_bytes
from cohort_audit.report import advice, answer, exports, layout, summary, wording
from cohort_audit.settings.schema import Settings

MOST_ROWS = 200  # Of one table on the page. Its CSV has them all.

_TEMPLATES = Environment(
    loader=PackageLoader("cohort_audit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def _packed_csv(frame: pl.DataFrame) -> str:
    """The very bytes of the CSV file, which the page's script unpacks."""
    return base64.b64encode(gzip.compress(csv_bytes(frame), 6, mtime=0)).decode()


_TEMPLATES.filters |= {"packed_csv": _packed_csv, "shortened": exports.shortened}
_TEMPLATES.globals |= {"advice": advice, "answer": answer, "layout": layout, "wording": wording}
_TEMPLATES.globals |= {"ALL": ALL, "UNNAMED": UNNAMED}


@dataclass(frozen=True)
class Context:
    """What the page says besides the tables."""

    settings: Settings
    survey: str | None
    notes: tuple[str, ...]
    caveats: tuple[str, ...]
    inputs: dict[str, dict[str, str]]
    run: str = ""  # See `provenance.runs`.
    steps: list[advice.NextStep] = field(default_factory=list)


class _Numbers:
    """Writes numbers as buttons, and keeps the lineage that a click will show."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._rows: dict[str, dict[str, Any]] = {}
        self.shown: set[str] = set()

    def __call__(self, row: dict[str, Any], measure: str, in_table: bool = False) -> Markup:
        """In a table it comes with its interval, and leaves its unit to the heading."""
        if row[measure] is None:
            return Markup("" if in_table else "undefined")
        unit = self._table_of(row[ID]).measures[measure].unit
        text = exports.figure_text(row[measure], unit) + "%" * (unit == "%" and not in_table)
        interval = exports.cell_text(row, measure, unit).partition(" ")[2] if in_table else ""
        after = Markup(" <small>{}</small>").format(interval) if interval else ""
        return self.button(row, measure, text) + after

    def button(self, row: dict[str, Any], measure: str, text: str) -> Markup:
        self._rows[row[ID]] = row
        button = Markup('<button class="n" data-id="{}.{}">{}</button>')
        return button.format(row[ID], measure, text)

    def find(self, number: str | None) -> tuple[dict[str, Any], str] | None:
        """The row and measure of one number's id."""
        name, _, measure = (number or "").rpartition(".")
        row = name and self._table_of(name).row(id=name)
        return (row, measure) if row else None

    def label(self, row: dict[str, Any], measure: str) -> str:
        table = self._table_of(row[ID])
        return f"{table.measures[measure].label}, in “{table.title}”"

    def lineage(self) -> dict[str, Any]:
        selections: dict[tuple[str, int], int] = {}
        rows = {
            name: (
                selections.setdefault((row[FILTER], row[COUNT]), len(selections)),
                layout.subject_of(self._table_of(name), row),
            )
            for name, row in self._rows.items()
        }
        tables = {
            name: {
                "title": table.title,
                "function": table.function,
                "measures": {key: vars(measure) for key, measure in table.measures.items()},
            }
            for name, table in self._tables.items()
        }
        return {"rows": rows, "selections": list(selections), "tables": tables}

    def _table_of(self, row: str) -> Table:
        return self._tables[row.partition(".")[0]]


def page(
    tables: Mapping[str, Table],
    figures: Mapping[str, bytes],
    claims: pl.DataFrame | None,
    context: Context,
) -> str:
    """Render the report from finished tables and SVG figures."""
    shared = _verdicts(tables, context.settings, linked=True)
    return _TEMPLATES.get_template("report.html").render(
        vars(context) | shared,
        card=_card(shared),
        lead=summary.lead(context.settings, tables),
        figures={name: base64.b64encode(svg).decode() for name, svg in figures.items()},
        claims=claims,
        most_rows=MOST_ROWS,
        version=version("cohort-audit"),
    )


def verdict_card(tables: Mapping[str, Table], settings: Settings) -> list[str]:
    """Each part of the page that states a verdict, as the page has it."""
    return list(_card(_verdicts(tables, settings, linked=True)).values())


def notebook_card(
    tables: Mapping[str, Table],
    settings: Settings,
    caveats: Sequence[str],
    steps: Sequence[advice.NextStep],
) -> str:
    """The answer, the uses, the verdicts and the next step, with no link or script."""
    shared = _verdicts(tables, settings, linked=False)
    return _TEMPLATES.get_template("notebook.html").render(shared, caveats=caveats, steps=steps)


def _card(shared: dict[str, Any]) -> dict[str, Markup]:
    macros: Any = _TEMPLATES.get_template("verdicts.html").make_module(shared)
    parts = {"answer": macros.opening(), "uses": macros.uses(), "matrix": macros.verdict_matrix()}
    return parts | {check: macros.verdicts_of(check) for check in shared["checks"]}


def _verdicts(tables: Mapping[str, Table], settings: Settings, linked: bool) -> dict[str, Any]:
    matrix, threshold = summary.matrix(tables["verdicts"]), settings.instrument.threshold
    # A model's only framing would repeat its overall row.
    rows = Counter(model for model, _ in matrix)
    matrix = {(m, f): own for (m, f), own in matrix.items() if f == ALL or rows[m] > 2}
    return {
        "tables": tables,
        "settings": settings,
        "linked": linked,
        "n": _Numbers(tables),
        "matrix": matrix,
        "checks": list(next(iter(matrix.values()))),
        "brief": answer.brief(tables, threshold),
        "briefs": answer.briefs(tables, threshold),
        "sentences": summary.sentences(tables),
        "interval": wording.interval_label(settings.method.alpha),
    }
