"""The verdicts in brief: a matrix, a few sentences and the headline numbers."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from cohort_audit.corpus.corpus import ALL
from cohort_audit.prose import listed
from cohort_audit.provenance.table import ID, Table

_MOST_NAMED = 4
_OPENINGS = {
    "yes": "It may be used for",
    "no": "It should not be used for",
    "not yet": "These rows do not settle its use for",
}
_WOULD = {"pass": "pass", "fail": "fail", "unresolved": "be unresolved"}
_AS_IS = f"{ALL}_as_is"
# The figures that runs are compared by. Name -> the table and column that it is read from.
HEADLINES = {
    "mean": ("shape", "mean"),
    "residual": ("level", "residual"),
    "residual_low": ("level", "residual_low"),
    "residual_high": ("level", "residual_high"),
    "sd": ("shape", "sd"),
    "sd_survey": ("anchor", "sd"),
    "elevated": ("screening", "simulated"),
    "elevated_survey": ("screening", "survey"),
    "gateway": ("gateway", "rate"),
    "gateway_survey": ("gateway", "survey"),
    "flip": ("flip", "rate"),
    "flip_survey": ("flip", "survey"),
}
_SIZE = (("corpus", "rows"), ("corpus", "valid"), ("corpus", "mean_total"))


def matrix(verdicts: Table) -> dict[tuple[str, str], dict[str, str]]:
    """(model, framing) -> check -> verdict."""
    rows: dict[tuple[str, str], dict[str, str]] = {}
    for row in verdicts.rows():
        rows.setdefault((row["model"], row["framing"]), {})[row["check"]] = row["verdict"]
    return rows


def sentences(tables: Mapping[str, Table]) -> list[str]:
    """Whom the cohort stands for, what it may be used for, what it may not, and what is open."""
    overall, uses = tables["verdicts"].rows(framing=ALL), tables["uses"]
    models = len({row["model"] for row in overall})
    said = []
    if populations := _by_models([r for r in overall if r["population"]], "population", models):
        said.append(f"It is judged against {'; and against '.join(populations)}.")
    if not uses.rows(fit="yes"):
        said.append("No use is shown to be safe.")
    for fit, opening in _OPENINGS.items():
        if purposes := _by_models(uses.rows(fit=fit), "purpose", models):
            said.append(f"{opening} {'; or for '.join(purposes)}.")
    for verdict, would in _WOULD.items():
        if changed := [row for row in overall if row["later_verdict"] == verdict]:
            checks = "; and ".join(_by_models(changed, "check", models, "and"))
            said.append(f"Against {changed[0]['later_survey']}, {checks} would {would}.")
    return said


def _by_models(rows: list[dict[str, Any]], column: str, among: int, joint: str = "or") -> list[str]:
    """A column's values, listed together where they hold for the same models."""
    models: dict[str, dict[str, None]] = {}
    for row in rows:
        models.setdefault(row[column], {})[row["model"]] = None
    values: dict[str, list[str]] = {}
    for value, own in models.items():
        values.setdefault(_which(list(own), among), []).append(value)
    return [listed(values[which], joint) + which for which in sorted(values)]


def _which(models: list[str], among: int) -> str:
    if len(models) == among:
        return ""
    named = ", ".join(models) if len(models) <= _MOST_NAMED else "some models"
    return f" (with {named})"


def headlines(tables: Mapping[str, Table]) -> dict[str, float]:
    """The corpus's size and every model's headline numbers, under their ids."""
    return {
        f"{row[ID]}.{column}": row[column]
        for name, column in (*_SIZE, *HEADLINES.values())
        for row in _overall(tables[name])
        if column in tables[name].measures and row[column] is not None
    }


def headlines_of(model: str, tables: Mapping[str, Table]) -> dict[str, float | None]:
    """One model's headline numbers. A table that keeps its framings apart gives their mean."""
    found = {}
    for headline, (name, column) in HEADLINES.items():
        rows = [row for row in _overall(tables[name]) if row.get("model", model) == model]
        values = [row[column] for row in rows if row.get(column) is not None]
        found[headline] = fmean(values) if values else None
    return found


def _overall(table: Table) -> list[dict[str, Any]]:
    """The rows about everyone, as the rows stand if they were so judged, and over all framings."""
    rows = [row for row in table.rows() if row.get("group", ALL) in (ALL, _AS_IS)]
    as_is = {row["model"] for row in rows if row.get("group") == _AS_IS}
    rows = [row for row in rows if row.get("group") != ALL or row.get("model") not in as_is]
    return [row for row in rows if row.get("framing") == ALL] or rows


def residual_of(model: str, tables: Mapping[str, Table]) -> float | None:
    return next((r["residual"] for r in _overall(tables["level"]) if r["model"] == model), None)
