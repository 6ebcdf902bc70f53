"""The differences between two runs, as frames."""

from collections.abc import Mapping, Sequence

import polars as pl

from cohort_audit.analysis.checks.judgement import Verdict
from cohort_audit.analysis.runs.changes import Shift, corrections
from cohort_audit.provenance.tidy import rounded

_LABELS = ("model", "measure", "group", "label", "unit")
_FIGURES = (
    *("old", "new", "difference", "difference_low", "difference_high"),
    *("se", "p", "p_adjusted", "detectable"),
)
_VERDICT_KEYS = ("model", "framing", "check")


def shifts_table(shifts: Sequence[Shift], alpha: float) -> pl.DataFrame:
    """Each interval is two-sided and stands alone. Only `p_adjusted` allows for the others."""
    rows = [
        (
            shift.model,
            *vars(shift.quantity).values(),
            shift.old.value,
            shift.new.value,
            *shift.difference.interval(alpha / 2),
            shift.difference.se,
            shift.p_value,
            min(shift.p_value * factor, 1),
            shift.detectable(alpha / factor),
        )
        for shift, factor in zip(shifts, corrections(shifts), strict=True)
    ]
    schema = [(name, pl.String) for name in _LABELS], [(name, pl.Float64) for name in _FIGURES]
    frame = pl.DataFrame(rows, [*schema[0], *schema[1]], orient="row")
    return rounded(frame).with_columns(beyond_chance=pl.col("p_adjusted") < alpha)


def changed_verdicts(
    old: pl.DataFrame, new: pl.DataFrame, models: Mapping[str, str]
) -> pl.DataFrame:
    """A pass and a fail are each an interval wholly on one side of a limit, so chance seldom gives
    both. It often moves a verdict to or from unresolved."""
    before = old.filter(pl.col("model").is_in(list(models))).select(
        pl.col("model").replace(dict(models)), "framing", "check", old="verdict"
    )
    after = new.select(*_VERDICT_KEYS, new="verdict", reason="reason")
    settled = pl.col("old", "new").is_in([Verdict.PASS.value, Verdict.FAIL.value])
    return (
        before.join(after, on=_VERDICT_KEYS, maintain_order="left")
        .filter(pl.col("old") != pl.col("new"))
        .with_columns(beyond_chance=pl.all_horizontal(settled))
    )
