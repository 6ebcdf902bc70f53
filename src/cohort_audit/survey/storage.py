"""A Reference on disk: one gzipped JSON document that carries its format version."""

import gzip
import json
import zlib
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter

from cohort_audit.errors import InputError
from cohort_audit.survey.design import Design
from cohort_audit.survey.estimates import Anchor
from cohort_audit.survey.reference import Cross, Patterns, Reference
from cohort_audit.survey.validation import Validation

FORMAT = 1
_DIGITS = 11  # Far past any standard error, and short of where machines disagree.


def dumps(reference: Reference) -> bytes:
    document = {"format": FORMAT, **_rounded(asdict(reference))}
    return gzip.compress(json.dumps(document, separators=(",", ":")).encode(), mtime=0)


def load(path: Path) -> Reference:
    try:
        return loads(path.read_bytes())
    except (gzip.BadGzipFile, EOFError, ValueError, KeyError, zlib.error) as error:
        raise InputError(
            f"{path} is not a readable Reference ({error}). Restore it, or delete it to rebuild it."
        ) from error


@lru_cache(maxsize=4)
def loads(content: bytes) -> Reference:
    document = json.loads(gzip.decompress(content))
    if (found := document.pop("format")) != FORMAT:
        raise ValueError(f"it has format {found}, and this release reads format {FORMAT}")
    read_anchor = TypeAdapter(Anchor).validate_python
    patterns = document["patterns"]
    return Reference(
        **document
        | {
            "validation": [Validation(**row) for row in document["validation"]],
            "everyone": read_anchor(document["everyone"]),
            "anchors": {
                axis: {level: read_anchor(anchor) for level, anchor in levels.items()}
                for axis, levels in document["anchors"].items()
            },
            "distribution": np.array(document["distribution"], dtype=float),
            "design": Design(np.array(document["design"]["strata"])),
            "crosses": [_cross(**cross) for cross in document["crosses"]],
            "patterns": Patterns(
                np.array(patterns["answers"]),
                np.array(patterns["n"], dtype=float),
                np.array(patterns["weight"], dtype=float),
            ),
        }
    )


def _cross(axes: list[str], cells: list[list[str | None]], **totals: Any) -> Cross:
    arrays = {name: np.array(values, dtype=float) for name, values in totals.items()}
    return Cross(tuple(axes), [tuple(cell) for cell in cells], **arrays)


def _rounded(value: Any) -> Any:
    match value:
        case np.ndarray():
            return _rounded(value.tolist())
        case dict():
            return {key: _rounded(item) for key, item in value.items()}
        case list() | tuple():
            return [_rounded(item) for item in value]
        case float():
            return int(value) if value.is_integer() else float(f"{value:.{_DIGITS}g}")
    return value
