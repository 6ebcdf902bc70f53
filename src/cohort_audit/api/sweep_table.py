"""A sweep's table: a row for each run and model, ranked by distance from the population."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from cohort_audit.analysis.evidence import Evidence
from cohort_audit.analysis.runs.ranking import Placing, distances, placings
from cohort_audit.api.results import Audit
from cohort_audit.corpus.corpus import ALL, MAIN
from cohort_audit.provenance.tidy import rounded
from cohort_audit.report.summary import HEADLINES, headlines_of
from cohort_audit.settings.multirun import Run
from cohort_audit.stats.wasserstein import Wasserstein

_ENDS = ("", "_low", "_high")
_RANKING = {
    "rank": pl.Int64,
    **{name + end: pl.Float64 for name in ("distance", "behind") for end in _ENDS},
    "tied_with": pl.String,
    "unranked": pl.String,
}


@dataclass(frozen=True)
class Contender:
    """One model in one run."""

    row: dict[str, Any]
    distance: Wasserstein | str  # Or why it has none.


def contenders_in(run: Run, audit: Audit, evidence: Evidence, folder: str) -> Iterator[Contender]:
    found, main = distances(evidence), audit.corpus.draws.filter(arm=MAIN)
    for (model,), own in main.group_by("model", maintain_order=True):
        verdicts = audit.findings["verdicts"].rows(model=model, framing=ALL)
        row = {
            "run": run.label,
            "model": model,
            **{f"with_{key}": value for key, value in run.swept.items()},
            **dict.fromkeys(_RANKING),
            "instrument": evidence.instrument.label,
            "population": verdicts[0]["population"],
            "draws": len(own),
            "valid": own["problem"].null_count(),
            **headlines_of(model, audit.findings),
            **{verdict["check"]: verdict["verdict"] for verdict in verdicts},
            "folder": folder,
        }
        yield Contender(row, found[model])


def ranked(contenders: Sequence[Contender], alpha: float) -> pl.DataFrame:
    """In the order of the runs. Each instrument and population has a ranking of its own."""
    rows = [dict(contender.row) for contender in contenders]
    rivals: dict[tuple[str, str], list[tuple[dict[str, Any], Wasserstein]]] = {}
    for row, contender in zip(rows, contenders, strict=True):
        if isinstance(contender.distance, str):
            row["unranked"] = contender.distance
        else:
            key = row["instrument"], row["population"]
            rivals.setdefault(key, []).append((row, contender.distance))
    for group in rivals.values():
        own, found = zip(*group, strict=True)
        for row, placing in zip(own, placings(found, alpha), strict=True):
            row |= _columns(placing)
    types = _RANKING | dict.fromkeys(HEADLINES, pl.Float64) | {"population": pl.String}
    return rounded(pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None))


def _columns(placing: Placing) -> dict[str, Any]:
    intervals = {"distance": placing.distance, "behind": placing.behind}
    return {
        "rank": placing.rank,
        "tied_with": " ".join(map(str, placing.tied_with)) or None,
        **{
            name + end: float(value)
            for name, interval in intervals.items()
            if interval
            for end, value in zip(_ENDS, interval, strict=True)
        },
    }
