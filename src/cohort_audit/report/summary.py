"""The verdicts in brief: a matrix, three sentences and the headline numbers."""

from collections.abc import Mapping

from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Table

_MOST_NAMED = 4
_OPENINGS = {
    ("pass",): ("It may be used for", "No use is shown to be safe."),
    ("fail",): ("It should not be used for", "No check failed."),
    ("unresolved", "not_applicable"): (
        "The audit could not settle its use for",
        "Every check was settled.",
    ),
}
_HEADLINES = {
    "corpus": ({}, ("rows", "valid", "mean_total")),
    "inflation": ({}, ("smallest", "largest")),
    "prevalence": ({"model": ALL}, ("simulated", "survey")),
    "level": ({"framing": ALL, "group": ALL}, ("residual",)),
    "gateway": ({"model": ALL}, ("rate", "survey")),
    "flip": ({"model": ALL}, ("rate", "survey")),
}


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
    """The few numbers that a run is compared by, under their ids."""
    return {
        f"{row['id']}.{measure}": row[measure]
        for name, (wanted, measures) in _HEADLINES.items()
        for row in tables[name].rows(**wanted)
        for measure in measures
        if row[measure] is not None
    }
