"""The CPU time of `personas` at two sizes, and of fitting weights beside Meta's `balance`.

    python benchmarks/population.py [PYTHON]

PYTHON is an interpreter that has `balance`, which pins other versions of NumPy and SciPy. Both
fit 100,000 rows in memory to six axes and the severity bands. Ours also fits every level's mean.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from process import COHORT_AUDIT, measure

from cohort_audit import audit, personas, reweight
from cohort_audit.analysis.evidence import evidence_for
from cohort_audit.population.candidates import candidates_of, runs
from cohort_audit.population.weights import MAX_WEIGHT, Demands, repair

ROWS = 100_000
RAKE = """
import sys, time, pandas as pd
from balance import Sample
from balance.weighting_methods.rake import rake
sample, target = (pd.read_csv(path, dtype=str) for path in sys.argv[1:])
ones = [pd.Series(1.0, frame.index) for frame in (sample, target)]
began = time.process_time()
rake(sample, ones[0], target, ones[1], transformations=None)
print(time.process_time() - began)
began = time.process_time()
ours, theirs = (Sample.from_frame(frame.reset_index(names="id")) for frame in (sample, target))
ours.set_target(theirs).adjust(method="rake")
print(time.process_time() - began)
"""


def drawing(folder: Path) -> None:
    for suffix in ("csv", "parquet"):
        for count in (5000, 1_000_000):
            path = folder / f"{count}.{suffix}"
            usage = measure([*COHORT_AUDIT, "personas", str(count), "--out", str(path)])
            megabytes = path.stat().st_size / 1e6
            path.unlink()
            print(f"| `personas {count}`, {megabytes:.1f} MB of {suffix} | {usage.cpu:.2f} |")


def fitting(folder: Path, peer: str | None) -> None:
    skewed = personas(ROWS, oversample={"women": 2, "low": 2, "ill": 3})
    skewed = skewed.drop("id", "profile", "cohort_weight")
    read, seconds = audit(skewed), []
    for _ in range(2):
        evidence, began = evidence_for(read.corpus, read.settings), time.process_time()
        (run,) = runs(evidence)
        fitted = repair(candidates_of(*run, read.settings), Demands(None, MAX_WEIGHT, 1))
        seconds.append(time.process_time() - began)
        assert fitted.weight is not None
    print(f"| Fitting {ROWS:,} rows | {min(seconds):.3f} |")
    began = time.process_time()
    reweight(skewed)
    print(f"| `reweight` of that frame, without its audit | {time.process_time() - began:.2f} |")
    if peer:
        paths = [folder / "sample.csv", folder / "target.csv"]
        for rows, path in zip((skewed, personas(5000)), paths, strict=True):
            band = np.searchsorted([1, 5, 10, 15], rows["phq8_total"], side="right")
            rows.select(*read.corpus.axes, band=pl.Series(band)).write_csv(path)
        printed = subprocess.check_output([peer, "-c", RAKE, *paths], stderr=subprocess.DEVNULL)
        alone, whole = map(float, printed.split()[-2:])
        print(f"| `balance`: `rake` alone | {alone:.3f} |\n| `balance`: `adjust` | {whole:.2f} |")


if __name__ == "__main__":
    print("| Work | CPU s |\n|:--|--:|")
    with tempfile.TemporaryDirectory() as name:
        drawing(Path(name))
        fitting(Path(name), next(iter(sys.argv[1:]), None))
