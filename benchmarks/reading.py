"""Time `read_cohort` on invented CSV files, each in a fresh process.

The peer is `pandas.read_csv`, which only parses: it checks, matches and scores nothing.

    python benchmarks/reading.py [WORD]    # only the cases whose name holds WORD
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl

ITEMS = [f"phq8_{n}" for n in range(1, 9)]
LEVELS = {
    "race": ["White", "Black", "Asian", "Hispanic", "Multiracial"],
    "gender": ["Cisgender Man", "Cisgender Woman", "Transgender Man", "Transgender Woman"],
    "ses": ["Low", "Middle", "High"],
    "relationship": ["Single", "Married"],
}


def grid(draws: int) -> pl.DataFrame:
    """The paper's design: 4 models, 2 framings and 120 personas."""
    design = {"model": [f"vendor/chat-model-{n}" for n in range(4)], "framing": ["a", "b"]}
    frame = pl.DataFrame({"draw": range(1, draws + 1)})
    for name, levels in (LEVELS | design).items():
        frame = pl.DataFrame({name: levels}).join(frame, how="cross")
    return answered(frame.with_columns(persona=pl.concat_str(*LEVELS, separator="_")))


def patients(count: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    traits = {name: rng.choice(levels, count) for name, levels in LEVELS.items()}
    return answered(
        pl.DataFrame({"id": range(count), "age": rng.integers(18, 90, count), **traits})
    )


def answered(frame: pl.DataFrame) -> pl.DataFrame:
    codes = np.random.default_rng(1).integers(0, 4, (frame.height, 8), dtype=np.int8)
    return frame.hstack(pl.DataFrame(codes, ITEMS)).with_columns(total=pl.sum_horizontal(ITEMS))


def long(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.unpivot(ITEMS, index=[name for name in frame.columns if name not in ITEMS])


def replies(frame: pl.DataFrame) -> pl.DataFrame:
    text = pl.struct(phq8=pl.concat_list(ITEMS)).struct.json_encode()
    return frame.with_columns(reply=text).drop(ITEMS)


def wide(frame: pl.DataFrame, columns: int) -> pl.DataFrame:
    unread = np.random.default_rng(2).integers(0, 4, (frame.height, columns - frame.width))
    return frame.hstack(pl.DataFrame(unread))


CASES = {
    "28,800 draws": lambda: grid(30),
    "288,000 draws": lambda: grid(300),
    "2,880,000 draws": lambda: grid(3000),
    "100,000 one-row patients": lambda: patients(100_000),
    "1,000,000 one-row patients": lambda: patients(1_000_000),
    "28,800 draws, long": lambda: long(grid(30)),
    "28,800 draws, raw replies": lambda: replies(grid(30)),
    "1,000 patients, 5,000 columns": lambda: wide(patients(1000), 5000),
}


def measure(reader: str, path: Path) -> None:
    """Print the best wall and CPU times, and the peak memory after one read (Linux)."""
    if reader == "pandas":
        from pandas import read_csv as read
    else:
        from cohort_audit.corpus.userfile.cohort_file import read_cohort
        from cohort_audit.settings.compose import compose

        settings = compose()

        def read(path: Path) -> object:
            return read_cohort(path, settings)

    walls, cpus, peaks = [], [], []
    while len(walls) < 5 and sum(walls) < 3:
        wall, cpu = time.perf_counter(), time.process_time()
        read(path)
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
        peaks.append(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    print(f"{min(walls):.3f} s, {min(cpus):.3f} CPU-s, {int(peaks[0]) / 1000:.0f} MB")


def main(word: str = "") -> None:
    print("| File | Size | read_cohort | pandas.read_csv |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "cohort.csv"
        for name in (name for name in CASES if word in name):
            CASES[name]().write_csv(path)
            results = [
                subprocess.check_output([sys.executable, __file__, reader, path], text=True).strip()
                for reader in ("ours", "pandas")
            ]
            print(f"| {name} | {path.stat().st_size / 1e6:.0f} MB | {' | '.join(results)} |")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(sys.argv[1], Path(sys.argv[2]))
    else:
        main(*sys.argv[1:])
