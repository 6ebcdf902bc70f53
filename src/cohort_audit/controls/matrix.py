"""The controls study as one Markdown matrix of fault against check."""

import polars as pl

from cohort_audit.corpus.corpus import ALL


def fault_matrix(rates: pl.DataFrame) -> str:
    """Each cell gives the percentages that pass, are unresolved and fail, for a model overall."""
    cell = pl.format("{} / {} / **{}**", *(_percent(v) for v in ("pass", "unresolved", "fail")))
    wide = (
        rates.filter(framing=ALL)
        .select("label", "draws", "check", cell=cell)
        .pivot("check", index=["label", "draws"])
    )
    rows = [["Cohort", "Draws", *wide.columns[2:]], ["---"] * wide.width, *wide.rows()]
    return "".join(f"| {' | '.join(map(str, row))} |\n" for row in rows)


def _percent(verdict: str) -> pl.Expr:
    return pl.col(verdict).round(1).cast(pl.String).str.strip_suffix(".0")
