"""Invented generators to run twice. No row is a model's answer.

Run this file to measure how often `compare --strict` stops on them (docs/comparing.md).
"""

import sys
from dataclasses import replace

import numpy as np
import polars as pl
from invented import GRID, ITEMS, design, evidence_of, like_people, nhanes, with_items

from cohort_audit.analysis.checks.verdicts import verdicts
from cohort_audit.analysis.runs.pairing import models_paired, pair_runs
from cohort_audit.analysis.runs.tables import changed_verdicts, shifts_table


def one_row_file(rows, seed):
    """Patients with the population's mix, who answer as real people of their cell do."""
    survey, cells = nhanes().cells_of(list(GRID)), design(1, framings=["x"]).select(list(GRID))
    weight = survey.histogram.sum(axis=1)[[survey.position[cell] for cell in cells.rows()]]
    picks = np.random.default_rng([seed, 1]).choice(len(cells), rows, p=weight / weight.sum())
    return like_people(cells[picks].with_row_index("patient_id"), seed)


def grid(draws, seed):
    return like_people(design(draws), seed)


def drifted(frame, seed=0):
    """Each answer gains a point on a random item that has room for one."""
    items, rng = frame.select(ITEMS).to_numpy().copy(), np.random.default_rng([seed, 2])
    items[np.arange(len(items)), (rng.random(items.shape) * (items < 3)).argmax(axis=1)] += 1
    return with_items(frame, items.clip(0, 3))


def numbers(old, new):
    return shifts_table(pair_runs(old, new).shifts, 0.05)


def runs_of(frame, count):
    """Cut one long file into runs of equal length, since reading is slower than comparing."""
    whole, length = evidence_of(frame), frame.height // count
    for start in range(0, frame.height, length):
        corpus = replace(whole.corpus, draws=whole.corpus.draws.slice(start, length))
        yield replace(whole, corpus=corpus, later=None, memo={})


def stop_rates(frame, pairs):
    """How many independent pairs are stopped with no drift, and with a drift of one point."""
    runs, moved = runs_of(frame, 2 * pairs), runs_of(drifted(frame), 2 * pairs)
    found = []
    for old, new, _, drift in zip(runs, runs, moved, moved, strict=True):
        models = models_paired(old, new)
        flips = changed_verdicts(verdicts(old).frame, verdicts(new).frame, models)
        same = numbers(old, new)
        found.append(
            {
                "stopped with no drift": flips["beyond_chance"].any()
                or same["beyond_chance"].any(),
                "a verdict moved": len(flips) > 0,
                "mean's interval covers 0": same["p"][0] > 0.05,
                "stopped with drift": numbers(old, drift)["beyond_chance"].any(),
            }
        )
    return pl.DataFrame(found).sum().row(0, named=True)


if __name__ == "__main__":
    pairs = int(sys.argv[1]) if sys.argv[1:] else 200
    print("1,000 patients:", stop_rates(one_row_file(2 * pairs * 1000, seed=0), pairs))
    grids = design(2 * pairs * 10).sort((pl.col("draw") - 1) // 10, maintain_order=True)
    print("48 personas, 2 framings, 10 draws:", stop_rates(like_people(grids), pairs))
