"""The verdicts in brief: a matrix, three sentences and the headline numbers."""

from collections.abc import Mapping
from statistics import fmean
from typing import Any

from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import ID, Table

_MOST_NAMED = 4
_OPENINGS = {
    ("pass",): ("It may be used for", "No use is shown to be safe."),
    ("fail",): ("It should not be used for", "No check failed."),
    ("unresolved", "not_applicable"): (
        "The audit could not settle its use for",
        "Every check was settled.",
    ),
}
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


def sentences(verdicts: Table) -> list[str]:
    """What the cohort may be used for, what it may not, and what is still open."""
    overall = verdicts.rows(framing=ALL)
    every_model = {row["model"] for row in overall}
    said = []
    for wanted, (opening, otherwise) in _OPENINGS.items():
        uses: dict[str, list[str]] = {}
        for row in overall:
            if row["verdict"] in wanted:
                uses.setdefault(row["use"], []).append(row["model"])
        by_models: dict[str, list[str]] = {}
        for use, models in uses.items():
            by_models.setdefault(_which(models, len(every_model)), []).append(use)
        listed = [_listed(by_models[which]) + which for which in sorted(by_models)]
        said.append(f"{opening} {'; or for '.join(listed)}." if listed else otherwise)
    return said


def _listed(uses: list[str]) -> str:
    return " or ".join(filter(None, [", ".join(uses[:-1]), uses[-1]]))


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
    """The rows about everyone, with the framings pooled if the table pools them."""
    rows = [row for row in table.rows() if row.get("group", ALL) == ALL]
    return [row for row in rows if row.get("framing") == ALL] or rows
