"""Published claims, each held against the number that it names."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.provenance.table import Table
from cohort_audit.settings.publication import Claim, Claims

MATCH, DIFFERS, NOT_CHECKED = "match", "differs", "not_checked"
_COLUMNS = ("id", "published", "computed", "tolerance", "status", "stated", "number", "reason")
_SLACK = 1e-9  # A difference of exactly the tolerance must not fail on how floats subtract.


def check_claims(
    claims: Claims, numbers: pl.DataFrame, tables: Mapping[str, Table]
) -> pl.DataFrame:
    known = {row["id"]: row for row in numbers.iter_rows(named=True)}
    rows = []
    for name, claim in claims.claims.items():
        ids = (claim.number,) if isinstance(claim.number, str) else claim.number
        published = claim.published if isinstance(claim.published, tuple) else (claim.published,)
        reasons = [_why_missing(name, number, known, tables) for number in (*ids, *claim.needs)]
        reason = claim.unchecked or next(filter(None, reasons), None)
        computed = [] if reason else _computed(claim, [known[number] for number in ids])
        if None in computed:
            computed, reason = [], f"{ids[0]} has no interval."
        misses = (abs(ours - theirs) for ours, theirs in zip(computed, published, strict=False))
        close = all(miss <= claim.tolerance + _SLACK for miss in misses)
        status = NOT_CHECKED if reason else MATCH if close else DIFFERS
        shown = (_text(published), _text(computed), claim.tolerance, status)
        rows.append((name, *shown, claim.stated or None, " ".join(ids) or None, reason))
    schema = dict.fromkeys(_COLUMNS, pl.String) | {"tolerance": pl.Float64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _computed(claim: Claim, found: list[dict[str, Any]]) -> list[float]:
    if isinstance(claim.number, str) and isinstance(claim.published, tuple):
        return [found[0]["low"], found[0]["high"]]
    return [row["value"] for row in found]


def _why_missing(
    claim: str, number: str, known: Mapping[str, dict[str, Any]], tables: Mapping[str, Table]
) -> str | None:
    table = tables.get(number.split(".")[0])
    if table is None or number.rsplit(".", 1)[-1] not in table.measures:
        raise InputError(
            f"Claim {claim} names {number}, which no audit reports. Copy an id from numbers.csv."
        )
    if number in known:
        return known[number]["reason"] and str(known[number]["reason"])
    return table.unsupported or f"The corpus has no data for {number}."


def _text(values: tuple[float, ...] | list[float]) -> str | None:
    shown = ", ".join(f"{value:.10g}" for value in values)
    return f"[{shown}]" if len(values) > 1 else shown or None
