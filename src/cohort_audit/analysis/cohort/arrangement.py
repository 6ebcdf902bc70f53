"""Whether a design fixed who is in a cohort, told from how its rows fill the cells."""

from dataclasses import dataclass

import numpy as np

from cohort_audit.analysis.cohort.rows import Rows
from cohort_audit.stats.arrays import Ints
from cohort_audit.stats.grouping import distinct

# A design is still one after a few rows or personas are lost or added.
_MOST = 0.9


@dataclass(frozen=True)
class Arrangement:
    redrawn: bool  # Each cell is one persona, whose rows are draws and not patients.
    designed: bool  # It has no weights, and as many personas or patients in every cell.
    balanced: bool  # It has as many rows in every cell too, so it claims no make-up.


def arrangement_of(rows: Rows, cells: Ints, stored: bool) -> Arrangement:
    """`cells` is the codebook's. A store is a grid even where a run was cut short."""
    if not len(rows):
        return Arrangement(False, False, False)
    personas, filled = (len(distinct(rows.model, code)[0]) for code in (rows.persona, rows.cell))
    redrawn = bool(1 - rows.distinct.mean() >= _MOST and filled >= _MOST * personas)
    if np.ptp(rows.weight) or not np.ptp(rows.cell):
        return Arrangement(redrawn, False, False)
    counts = np.bincount(rows.cell, minlength=len(cells))
    if redrawn:
        # Invalid draws that were deleted leave the counts uneven, but alike.
        alike = np.quantile(counts[counts > 0], 1 - _MOST) >= counts.max() / 2
        return Arrangement(True, True, stored or bool(alike))
    patient = np.where(rows.distinct, -1 - np.arange(len(rows)), rows.persona)
    patients = np.bincount(rows.cell[distinct(rows.cell, patient)[0]], minlength=len(cells))
    designed = _even(patients, cells)
    return Arrangement(False, designed, designed and _even(counts, cells))


def _even(counts: Ints, cells: Ints) -> bool:
    """Whether nearly all are in cells of one size."""
    filled = counts[counts > 0]
    usual = np.bincount(filled).argmax()
    same = np.count_nonzero(filled == usual)
    # A few patients who all differ have equal cells too, but fill no grid.
    grid = np.prod([len(set(levels)) for levels in cells[counts > 0].T], dtype=float)
    return bool(same >= 2 and same * usual >= _MOST * filled.sum() and (usual > 1 or same == grid))
