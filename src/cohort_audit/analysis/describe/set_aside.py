"""The rows of a user's file that were left out."""

import polars as pl

from cohort_audit.analysis.evidence import Evidence
from cohort_audit.corpus.corpus import FILE_LINE
from cohort_audit.provenance.table import COUNT, FILTER, ID, REASON, Table


def set_aside(evidence: Evidence) -> Table:
    """Each row's line and reason. It holds no id, so that it can be shared."""
    draws, line = evidence.corpus.draws, pl.col(FILE_LINE)
    why_empty = "No row was set aside."
    if FILE_LINE not in draws.columns:
        why_empty = "The draws were not read from a table; see `problems`."
        draws = draws.with_columns(pl.lit(None, pl.UInt32).alias(FILE_LINE))
    # Built as a frame, since a large file may have too many such rows to yield one by one.
    frame = draws.drop_nulls([FILE_LINE, "problem"]).select(
        line,
        pl.col("problem").cast(pl.String).alias(REASON),
        pl.lit(1, pl.Int64).alias(COUNT),
        pl.format(f'"{FILE_LINE}" = {{}}', line).alias(FILTER),
        pl.format("set_aside.{}", line).alias(ID),
    )
    return Table(
        name="set_aside",
        title="Rows set aside",
        function=f"{__name__}.set_aside",
        keys=(FILE_LINE,),
        measures={},
        frame=frame,
        unsupported=None if frame.height else why_empty,
    )
