"""Numbering groups: the distinct rows of a matrix, and runs of small counts."""

import numpy as np
from numpy.typing import NDArray

from cohort_audit.stats.arrays import Floats, Ints


def distinct_rows(matrix: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """Number the distinct rows in sorted order. Return one of each, and each row's number."""
    key, size = np.zeros(len(matrix), dtype=np.int64), 1
    for column in matrix.T if len(matrix) else ():
        lowest = int(column.min())
        span = int(column.max()) - lowest + 1
        if size * span >= 2**62:
            key, size = _ranks(key, size), len(key)
        key, size = key * span + column - lowest, size * span
    number = _ranks(key, size)
    example = np.empty(number.max(initial=-1) + 1, dtype=np.int64)
    example[number] = np.arange(len(number))
    return example, number


def distinct(*columns: NDArray[np.integer]) -> tuple[Ints, Ints]:
    """The same for rows that are given column by column."""
    return distinct_rows(np.array(columns).T)


def runs_of_at_least(counts: Floats, fewest: int) -> Ints:
    """Number runs of neighbours, from the last one down, so that each adds up to `fewest`."""
    runs, run, filled = np.zeros(len(counts), dtype=np.int64), 0, 0.0
    for at in reversed(range(len(counts))):
        runs[at], filled = run, filled + counts[at]
        if filled >= fewest <= counts[:at].sum():
            run, filled = run + 1, 0.0
    return runs


def _ranks(key: Ints, size: int) -> Ints:
    if size > 8 * len(key):
        return np.unique(key, return_inverse=True)[1]
    # Counting beats sorting while the keys are dense.
    return np.asarray((np.bincount(key, minlength=size) > 0).cumsum()[key] - 1)
