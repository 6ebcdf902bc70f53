"""JSON Lines, or a JSON list of records, made flat."""

import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec
import polars as pl

from cohort_audit.errors import InputError
from cohort_audit.tabular.table import LINE, NEEDED, RawTable, check_width, column_names

MAX_NESTING = 20

_LINE_KEY = "\ue000"  # A private-use character, since keys are not yet trimmed.
# Python writes NaN and Infinity, which JSON does not have.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def records(path: Path, encoding: str | None) -> RawTable:
    """Nested fields become columns (`persona.age`), and lists become text.

    The flat records are kept as bytes, so a column takes memory only when it is read.
    """
    content, is_flag = io.BytesIO(), dict[str, bool]()
    for line, record in _numbered(path, encoding):
        fields = _flat(record, path.name)
        if all(value is None for value in fields.values()):
            continue
        for key, value in fields.items():
            is_flag[key] = is_flag.get(key, True) and (value is None or isinstance(value, bool))
        check_width(len(is_flag), path.name)
        content.write(msgspec.json.encode(fields | {_LINE_KEY: line}) + b"\n")
    if not is_flag:
        raise InputError(f"{path.name} is empty. Check that it was saved whole.")
    schema = {key: pl.Boolean() if flag else pl.String() for key, flag in is_flag.items()}
    rows = pl.scan_ndjson(content.getvalue(), schema=schema | {_LINE_KEY: pl.UInt32()})
    names = column_names(list(schema), path.name)
    return RawTable(
        path.name, rows.rename(dict(zip(schema, names, strict=True)) | {_LINE_KEY: LINE})
    )


def _numbered(path: Path, encoding: str | None) -> Iterator[tuple[int, Any]]:
    """Each record with its line or, in a list, its position."""
    with path.open(encoding=encoding or "utf-8-sig") as file:
        opening = file.read(1000).lstrip()
        file.seek(0)
        if opening.startswith("["):
            yield from enumerate(_parsed(file.read(), 1, path.name), 1)
            return
        if path.suffix.lower() == ".json":
            if "\n{" not in file.read().strip():
                raise InputError(f"{path.name} is nested JSON, not a list of records. {NEEDED}")
            file.seek(0)
        for line, text in enumerate(file, 1):
            if text.strip():
                yield line, _parsed(text.rstrip(), line, path.name)


def _parsed(text: str, line: int, source: str) -> Any:
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise _too_deep(source) from None
    except ValueError as error:
        line += getattr(error, "lineno", 1) - 1
        raise InputError(
            f"Cannot read {source} as JSON at line {line:,} ({getattr(error, 'msg', error)}). "
            "It needs one whole record on each line, or one list of records."
        ) from error


def _flat(record: Any, source: str, prefix: str = "", depth: int = 1) -> dict[str, Any]:
    if not isinstance(record, dict):
        raise InputError(f"{source} holds values that are not records with named fields. {NEEDED}")
    if depth > MAX_NESTING:
        raise _too_deep(source)
    fields: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            fields |= _flat(value, source, f"{prefix}{key}.", depth + 1)
        elif isinstance(value, list):
            fields[prefix + key] = msgspec.json.encode(value).decode()
        else:
            fields[prefix + key] = value
    return fields


def _too_deep(source: str) -> InputError:
    return InputError(f"{source} is nested over {MAX_NESTING} deep. Keep only the fields you need.")
