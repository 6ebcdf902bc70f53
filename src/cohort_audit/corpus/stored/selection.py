"""Choosing a store's draws by an SQL condition on their labels and their requests' parameters."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl

from cohort_audit.corpus.stored.attempts import Requests
from cohort_audit.errors import InputError
from cohort_audit.generation.plan import Request
from cohort_audit.generation.records import RequestLine

_VALUES_SHOWN = 6


def select(draws: pl.DataFrame, requests: Requests, where: str) -> pl.DataFrame:
    """Keep the draws for which `where` is true."""
    table = _selectable(draws, requests)
    try:
        condition = pl.sql_expr(where)
        if unknown := [name for name in condition.meta.root_names() if name not in table.columns]:
            raise InputError(
                f"The store has no column '{unknown[0]}'. Put text in single quotes, as in "
                f"framing = 'clinical'. {_columns(table)}"
            )
        rows = table.with_row_index("_row").filter(condition)["_row"]
    except pl.exceptions.PolarsError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"Cannot select by {where!r}: {reason}. {_columns(table)}") from error
    if rows.is_empty():
        raise InputError(f"No draw in the store has {where}. {_columns(table)}")
    return draws[rows]


def _selectable(draws: pl.DataFrame, requests: Requests) -> pl.DataFrame:
    """One row for each draw, holding all that a condition may name."""
    ids = draws["request"].unique(maintain_order=True)
    described = pl.DataFrame([_fields(requests[id_]) for id_ in ids], infer_schema_length=None)
    own = draws.select("request", "draw", "host", "served_model", "period")
    return (
        described.drop(own.columns, strict=False)
        .with_columns(ids, pl.col("temperature", "top_p").cast(pl.Float64))
        .join(own, on="request", maintain_order="right")
        .drop("request")
    )


def _fields(request: Request | RequestLine) -> dict[str, Any]:
    payload = request.payload | request.payload.get("local", {})
    parameters = {name: payload[name] for name in payload.keys() - {"messages", "local", "model"}}
    labels = {
        "model": request.model,
        "framing": request.framing,
        "persona": request.persona,
        **request.traits,
    }
    others = {"model_id": payload["model"], "temperature": None, "top_p": None}
    return labels | others | dict(_flattened(parameters)) | labels


def _flattened(parameters: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Name a nested parameter such as reasoning.effort as reasoning_effort."""
    for name, value in sorted(parameters.items()):
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}_")
        else:
            yield prefix + name, json.dumps(value) if isinstance(value, list) else value


def _columns(table: pl.DataFrame) -> str:
    lines = ["Its columns hold these values (test for NULL, which means unset, with IS NULL):"]
    for column in table:
        values = column.unique().sort(nulls_last=True)
        shown = ["NULL" if value is None else repr(value) for value in values[:_VALUES_SHOWN]]
        more = f" and {len(values) - len(shown):,} more" if len(values) > len(shown) else ""
        lines.append(f"  {column.name}: {', '.join(shown)}{more}")
    return "\n".join(lines)
