"""The marks that `personas` and `reweight` leave in a file, so that no model gets their credit."""

import polars as pl

from cohort_audit.corpus.userfile.remarks import Remarks
from cohort_audit.tabular import LINE, RawTable

ID, PROFILE = "id", "profile"
COHORT_WEIGHT, FITTED_TO = "cohort_weight", "cohort_fitted_to"
ASSIGNED = "Assigned answers to the"  # In a profile, before the instrument's label.

_DRAWN_ID = r"^drawn-[0-9a-f]{8}-[0-9]+$"
_HAS_ASSIGNED = pl.col(PROFILE).cast(pl.String).str.contains(ASSIGNED, literal=True)


def drawn_id_prefix(digest: str) -> str:
    return f"drawn-{digest[:8]}-"


def own_columns(table: RawTable) -> list[str]:
    """Those that only hold marks. Such a profile is no patient's name, and no sign of a copy."""
    profiled = PROFILE in table.columns and table.collect(_HAS_ASSIGNED).to_series().any()
    return [PROFILE] * profiled + [FITTED_TO] * (FITTED_TO in table.columns)


def warn_of_origins(table: RawTable, audited: pl.DataFrame, remarks: Remarks) -> None:
    """`audited` has each row's line and any id. An id or a profile marks a persona by itself."""
    marks = [pl.exclude(LINE).cast(pl.String).str.contains(_DRAWN_ID)]
    if PROFILE in table.columns:
        profiled = table.collect(pl.col(LINE), _HAS_ASSIGNED).filter(PROFILE)[LINE]
        marks.append(pl.col(LINE).is_in(profiled.implode()))
    if count := len(audited.filter(pl.any_horizontal(False, *marks))):
        rows = "every row" if count == len(audited) else f"{count:,} of the {len(audited):,} rows"
        remarks.warn(
            f"The demographics and answers of {rows} were assigned from a survey by `personas`. "
            "They are right by construction, and a pass on them is no credit to a model."
        )
    if FITTED_TO in table.columns:
        remarks.warn(
            "These rows were weighted or picked by `reweight` to match a survey. Their demographic "
            "margins, severity and group means are right by construction, so a pass on mix, level, "
            "screening, spread or gaps is no credit to a model."
        )
