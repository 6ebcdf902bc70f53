"""Every number of every table, under a stable and readable id."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import Any

import polars as pl

from cohort_audit.provenance.names import slug as slug
from cohort_audit.provenance.table import ID, REASON, Table

SCHEMA = pl.Schema(
    {
        "id": pl.String,
        "value": pl.Float64,
        "low": pl.Float64,
        "high": pl.Float64,
        "unit": pl.String,
        "reason": pl.String,
    }
)


def row_ids(table: str, keys: Iterable[Sequence[object]]) -> list[str]:
    """Join each row's keys. Labels that reduce to one slug are told apart by a count."""
    seen: Counter[str] = Counter()
    ids = []
    for row in keys:
        seen[name := ".".join([table, *map(slug, row)])] += 1
        ids.append(name if seen[name] == 1 else f"{name}+{seen[name]}")
    return ids


def numbers(tables: Iterable[Table]) -> pl.DataFrame:
    """One row for each measure of each row. A null is listed when it has a reason."""
    found = [
        (f"{row[ID]}.{name}", *ends(row, name), row.get("unit") or measure.unit, reason)
        for table in tables
        for row in table.rows()
        for name, measure in table.measures.items()
        if (reason := row[REASON] if row[name] is None else None) or row[name] is not None
    ]
    return pl.DataFrame(found, schema=SCHEMA, orient="row")


def ends(row: dict[str, Any], measure: str) -> tuple[Any, Any, Any]:
    """A measure's value and its interval, with None for what it lacks."""
    return row[measure], row.get(f"{measure}_low"), row.get(f"{measure}_high")


def nearest(wanted: str, ids: Sequence[str]) -> list[str]:
    """Ids that a user may have meant: those that hold all its parts, or else look like it."""
    parts = wanted.lower().split(".")
    holding = [name for name in ids if all(part in name for part in parts)]
    tables = get_close_matches(parts[0], {name.split(".")[0] for name in ids}, n=2, cutoff=0.3)
    related = [name for name in ids if name.split(".")[0] in tables][:3000]
    return sorted(holding, key=len)[:5] or get_close_matches(wanted, related, n=5, cutoff=0.3)
