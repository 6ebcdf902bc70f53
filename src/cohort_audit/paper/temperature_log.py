"""The paper's log of its temperature-0 arm, cleaned as its author cleaned it."""

import json
from datetime import datetime
from pathlib import Path
from typing import Any

import polars as pl

from cohort_audit.corpus.corpus import BASELINE, GREEDY
from cohort_audit.corpus.scoring import score
from cohort_audit.errors import InputError
from cohort_audit.settings.instrument import Instrument
from cohort_audit.settings.publication import Release

_ARMS = {"default": BASELINE, "temp0": GREEDY}


def read_control_log(path: Path, release: Release, instrument: Instrument) -> pl.DataFrame:
    """One scored row for each draw, without demographics.

    Some draws were collected twice. A line that names its provider wins, and then the earliest.
    """
    kept: dict[tuple[str, str, str, str, int], tuple[tuple[bool, datetime], list[int]]] = {}
    for number, text in enumerate(path.read_bytes().splitlines(), 1):
        try:
            line = json.loads(text.strip() or b"{}")
            if line.get("ok") is not True or not (codes := _codes(line, release, instrument)):
                continue
            model = release.control_models.get(line["model"], line["model"])
            arm, draw = _ARMS[line["arm"]], int(line["draw"])
            key = (arm, model, release.control_framing, line["profile_id"], draw)
            rank = ("provider" not in line, datetime.fromisoformat(line["ts"]))
            if key not in kept or rank < kept[key][0]:
                kept[key] = (rank, codes)
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"Line {number:,} of {path} is not a record of the temperature log ({error!r}). "
                "Delete or replace that file."
            ) from error
    schema = {
        **dict.fromkeys(("arm", "model", "framing", "persona"), pl.String),
        **dict.fromkeys(("draw", *instrument.columns), pl.Int64),
    }
    rows = [(*key, *codes) for key, (_, codes) in kept.items()]
    return score(pl.DataFrame(rows, schema=schema, orient="row"), instrument)


def _codes(line: dict[str, Any], release: Release, instrument: Instrument) -> list[int] | None:
    # Stricter than our parser: a repaired reply would displace the one that the paper used.
    try:
        codes = json.loads(line["raw"])[release.control_key]
    except (ValueError, KeyError, TypeError):
        return None
    whole = isinstance(codes, list) and all(type(code) is int for code in codes)
    return codes if whole and len(codes) == len(instrument.items) else None
