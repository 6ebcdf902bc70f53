"""What the corpus holds, and which of its answers could not be used."""

from collections.abc import Iterator

import polars as pl

from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.selection import sql_in
from cohort_audit.analysis.tables import DrawFilter, Row, table
from cohort_audit.corpus.corpus import MAIN
from cohort_audit.provenance.table import Measure

_ROWS = Measure("Draws", "This counts the draws that were asked for, valid or not.", "count")
_VALID = Measure(
    "Valid",
    "This counts the draws with a valid answer: one code in range for every item, or a total in "
    "range where there are no items.",
    "count",
)
_INVALID = Measure(
    "Invalid",
    "This is the number of draws with no valid answer over the number that were asked for.",
    "%",
)
_RETRIED = Measure(
    "Failed attempts",
    "This counts the unusable replies that came before an answer, or in place of one.",
    "count",
)
_WORST_PERSONAS = 500


@table(
    "The corpus",
    rows=_ROWS,
    valid=_VALID,
    mean_total=Measure("Mean total", "This is the unweighted mean total of all valid draws."),
    models=Measure("Models", "This counts the distinct models.", "count"),
    framings=Measure(
        "Framings", "This counts the distinct framings, or styles of prompt.", "count"
    ),
    personas=Measure(
        "Personas",
        "This counts the distinct personas. Patients who appear once each count as one persona for "
        "each demographic cell.",
        "count",
    ),
)
def corpus(evidence: Evidence) -> Iterator[Row]:
    distinct = {f"{name}s": pl.col(name).n_unique() for name in ("model", "framing", "persona")}
    counts = _main(evidence).select(*_counts(evidence)[:3], **distinct).collect().row(0, named=True)
    yield Row(DrawFilter(sql_in("arm", [MAIN]), counts["rows"]), **counts)


@table(
    "Data quality by model",
    "model framing",
    rows=_ROWS,
    valid=_VALID,
    invalid=_INVALID,
    mean_total=Measure(
        "Mean total",
        "This is the unweighted mean total of the valid draws of this model and framing.",
    ),
    failed_attempts=_RETRIED,
    off_scale=Measure(
        "Probability ruled out",
        "This is the probability of the tokens that constrained decoding ruled out, averaged over "
        "items and draws.",
        "%",
    ),
)
def quality(evidence: Evidence) -> Iterator[Row]:
    yield from _rows(_counted(evidence, "model", "framing"), "model", "framing")


@table(
    "Personas with invalid answers or failed attempts",
    "model persona",
    rows=_ROWS,
    valid=_VALID,
    invalid=_INVALID,
    failed_attempts=_RETRIED,
)
def failures(evidence: Evidence) -> Iterator[Row]:
    counts = _counted(evidence, "model", "persona").drop("mean_total", "off_scale", strict=False)
    troubled = counts.filter(pl.any_horizontal(pl.col("^(invalid|failed_attempts)$") > 0))
    if troubled.is_empty():
        raise UnsupportedError("Every draw is valid, and no attempt failed.")
    worst = troubled.sort("invalid", descending=True, maintain_order=True).head(_WORST_PERSONAS)
    yield from _rows(worst, "model", "persona")


@table(
    "Why answers are invalid",
    "model problem",
    rows=Measure(
        "Draws", "This counts the model's draws that are invalid for this reason.", "count"
    ),
)
def problems(evidence: Evidence) -> Iterator[Row]:
    invalid = _main(evidence).drop_nulls("problem").group_by("model", "problem").len("rows")
    counts = invalid.cast({"model": pl.String, "problem": pl.String}).sort("model", "problem")
    if (found := counts.collect()).is_empty():
        raise UnsupportedError("Every draw is valid.")
    yield from _rows(found, "model", "problem")


def sampled_locally(evidence: Evidence, model: str, arm: str = MAIN) -> bool:
    """Only the local sampler constrains its decoding, and records what that ruled out."""
    draws = evidence.corpus.draws
    if "off_scale" not in draws.columns:
        return False
    own = draws.lazy().filter(arm=arm, model=model)
    return bool(own.select(pl.col("off_scale").is_not_null().all()).collect().item())


def _main(evidence: Evidence) -> pl.LazyFrame:
    return evidence.corpus.draws.lazy().filter(arm=MAIN)


def _counts(evidence: Evidence) -> list[pl.Expr]:
    valid, columns = pl.col("problem").is_null(), evidence.corpus.draws.columns
    counts = [
        pl.len().alias("rows"),
        valid.sum().alias("valid"),
        pl.when(valid).then(pl.col("total")).mean().alias("mean_total"),
        (100 * (~valid).sum() / pl.len()).alias("invalid"),
    ]
    if "failed_attempts" in columns:
        counts.append(pl.col("failed_attempts").sum())
    if "off_scale" in columns:
        # A sum of integers is the same in any order, and a sum of floats is not.
        counts.append((pl.col("off_scale") * 1e6).round().cast(pl.Int64).mean() / 1e4)
    return counts


def _counted(evidence: Evidence, *keys: str) -> pl.DataFrame:
    counts = _main(evidence).group_by(keys).agg(_counts(evidence))
    return counts.with_columns(pl.col(keys).cast(pl.String)).sort(keys).collect()


def _rows(counts: pl.DataFrame, *keys: str) -> Iterator[Row]:
    for row in counts.iter_rows(named=True):
        conditions = [sql_in("arm", [MAIN]), *(sql_in(key, [row[key]]) for key in keys)]
        known = {name: value for name, value in row.items() if value is not None}
        yield Row(DrawFilter(" AND ".join(conditions), row["rows"]), **known)
