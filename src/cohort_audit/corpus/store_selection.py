"""Choosing a store's draws by an SQL condition on their labels and their requests' parameters."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.generation.plan import Cell
from cohort_audit.generation.records import CellLine

_VALUES_SHOWN = 6


def select(draws: pl.DataFrame, cells: Mapping[str, Cell | CellLine], where: str) -> pl.DataFrame:
    """Keep the draws for which `where` is true."""
    table = _selectable(draws, cells)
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


def _selectable(draws: pl.DataFrame, cells: Mapping[str, Cell | CellLine]) -> pl.DataFrame:
    """One row for each draw, holding all that a condition may name."""
    ids = draws["cell"].unique(maintain_order=True)
    described = pl.DataFrame([_fields(cells[id_]) for id_ in ids], infer_schema_length=None)
    own = draws.select("cell", "draw", pl.col("host", "served_model").cast(pl.String))
    return (
        described.drop(own.columns, strict=False)
        .with_columns(ids, pl.col("temperature", "top_p").cast(pl.Float64))
        .join(own, on="cell", maintain_order="right")
        .drop("cell")
    )


def _fields(cell: Cell | CellLine) -> dict[str, Any]:
    request = cell.request | cell.request.get("local", {})
    parameters = {name: request[name] for name in request.keys() - {"messages", "local", "model"}}
    labels = {"model": cell.model, "framing": cell.framing, "persona": cell.persona, **cell.traits}
    others = {"model_id": request["model"], "temperature": None, "top_p": None}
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
