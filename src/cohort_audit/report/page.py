"""The report: one page that needs no other file and makes no request."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from cohort_audit.provenance.table import COUNT, FILTER, ID, Table
from cohort_audit.report import exports, summary
from cohort_audit.settings.schema import Settings

MOST_ROWS = 200  # Of one table on the page. Its CSV has them all.

_TEMPLATES = Environment(
    loader=PackageLoader("cohort_audit.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass(frozen=True)
class Context:
    """What the page says besides the tables."""

    settings: Settings
    survey: str | None
    notes: tuple[str, ...]
    caveats: tuple[str, ...]
    inputs: dict[str, dict[str, str]]


class _Numbers:
    """Writes numbers as buttons, and keeps the lineage that a click will show."""

    def __init__(self, tables: Mapping[str, Table]) -> None:
        self._tables = tables
        self._selections: dict[tuple[str, int], int] = {}
        self.shown: set[str] = set()

    def __call__(self, row: dict[str, Any], measure: str, interval: bool = False) -> Markup:
        unit = self._tables[row[ID].partition(".")[0]].measures[measure].unit
        if row[measure] is None:
            return Markup("" if interval else "undefined")
        text = exports.figure_text(row[measure], unit) + "%" * (unit == "%")
        selection = self._selections.setdefault((row[FILTER], row[COUNT]), len(self._selections))
        return Markup('<button class="n" data-id="{}.{}" data-draws="{}">{}</button>').format(
            row[ID], measure, selection, exports.cell_text(row, measure, unit) if interval else text
        )

    def lineage(self) -> dict[str, Any]:
        return {
            "selections": list(self._selections),
            "tables": {
                name: {
                    "function": table.function,
                    "measures": {key: vars(measure) for key, measure in table.measures.items()},
                }
                for name, table in self._tables.items()
            },
        }


def page(
    tables: Mapping[str, Table],
    figures: Mapping[str, bytes],
    claims: pl.DataFrame | None,
    context: Context,
) -> str:
    """Render the report from finished tables and SVG figures."""
    return _TEMPLATES.get_template("report.html").render(
        **vars(context),
        **_verdicts(tables),
        tables=tables,
        figures={name: base64.b64encode(svg).decode() for name, svg in figures.items()},
        claims=None if claims is None else claims.to_dicts(),
        n=_Numbers(tables),
        exports=exports,
        most_rows=MOST_ROWS,
    )


def verdict_card(tables: Mapping[str, Table]) -> str:
    """The verdict matrix and its sentences alone, for a notebook."""
    return _TEMPLATES.get_template("verdicts.html").render(_verdicts(tables))


def _verdicts(tables: Mapping[str, Table]) -> dict[str, Any]:
    return {"matrix": summary.matrix(tables["verdicts"]), "sentences": summary.sentences(tables)}
