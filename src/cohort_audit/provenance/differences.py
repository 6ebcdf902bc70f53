"""Where a recorded sheet of results and a recomputed one part."""

import math
import re
from collections.abc import Sequence

import polars as pl

_NUMBER = re.compile(r"(-?[0-9]+(?:\.[0-9]+)?(?:e[-+]?[0-9]+)?)")


def read_fields(content: bytes) -> pl.DataFrame:
    """A CSV file with every field as text."""
    return pl.read_csv(content, infer_schema=False).fill_null("")


def differences(
    recorded: pl.DataFrame, recomputed: pl.DataFrame, keys: Sequence[str], tolerance: float
) -> list[str]:
    """A sentence for each row that one sheet lacks, and each field of `recomputed` that differs."""
    if absent := [name for name in recomputed.columns if name not in recorded.columns]:
        return [f"the column {absent[0]} is missing"]
    fresh = {tuple(row[key] for key in keys): row for row in recomputed.iter_rows(named=True)}
    found = []
    for row in recorded.iter_rows(named=True):
        place = tuple(row[key] for key in keys)
        if (anew := fresh.pop(place, None)) is None:
            found.append(f"{_named(place)} is here, but not when recomputed")
            continue
        found += [
            f"the {column} of {_named(place)} is {row[column] or 'blank'} here, "
            f"and {field or 'blank'} when recomputed"
            for column, field in anew.items()
            if row[column] != field and not _agree(row[column], field, tolerance)
        ]
    return found + [f"{_named(place)} is missing" for place in fresh]


def _named(place: tuple[str, ...]) -> str:
    return " / ".join(place)


def _agree(recorded: str, recomputed: str, tolerance: float) -> bool:
    """Two fields agree if their words are the same and their numbers are close."""
    ours, theirs = _NUMBER.split(recorded), _NUMBER.split(recomputed)
    return ours[::2] == theirs[::2] and all(
        math.isclose(float(a), float(b), rel_tol=tolerance, abs_tol=tolerance)
        for a, b in zip(ours[1::2], theirs[1::2], strict=True)
    )
