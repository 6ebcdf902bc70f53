"""Time whole audits and the quick commands against a line that only imports the libraries.

python benchmarks/audit.py [WORD]    # only the cases whose name holds WORD
"""

import sys
import tempfile
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from process import COHORT_AUDIT, IMPORT_LINE, best
from reading import ITEMS, LEVELS

API = "import sys, cohort_audit; cohort_audit.audit(sys.argv[1]).verdicts"


def grid(draws: int = 30, models: int = 4, variants: int = 1) -> pl.DataFrame:
    """The paper's design, with `variants` personas in each demographic cell."""
    design = {"model": [f"model-{n}" for n in range(models)], "framing": ["clinical", "narrative"]}
    frame = pl.DataFrame({"draw": range(1, draws + 1)})
    for name, levels in ({"variant": range(variants)} | LEVELS | design).items():
        frame = pl.DataFrame({name: levels}).join(frame, how="cross")
    persona = pl.concat_str(*LEVELS, "variant", separator="_")
    return answered(frame.with_columns(persona=persona).drop("variant"))


def patients(count: int) -> pl.DataFrame:
    rng = np.random.default_rng(0)
    traits = {name: rng.choice(levels, count) for name, levels in LEVELS.items()}
    return answered(pl.DataFrame({"id": range(count), "age": rng.integers(18, 90, count)} | traits))


def answered(frame: pl.DataFrame) -> pl.DataFrame:
    """Invented answers with one factor and an income gradient."""
    rng = np.random.default_rng(1)
    lean = frame["ses"].replace_strict({"Low": 0.4, "Middle": 0.0, "High": -0.3}).to_numpy()
    trait = lean + 0.7 * rng.standard_normal(frame.height, dtype=np.float32)
    noise = (0.7 * rng.standard_normal(frame.height, dtype=np.float32) for _ in ITEMS)
    codes = [np.digitize(trait + own, [-0.2, 0.7, 1.4]).astype(np.int8) for own in noise]
    return frame.hstack(pl.DataFrame(codes, ITEMS))


COHORTS = {
    "28,800 draws": grid,
    "288,000 draws": lambda: grid(draws=300),
    "2.88 million draws": lambda: grid(draws=3000),
    "40 models": lambda: grid(models=40),
    "1,200 personas": lambda: grid(variants=10),
    "100,000 patients of one row": lambda: patients(100_000),
    "200 patients of one row": lambda: patients(200),
}


def write(name: str, path: Path) -> None:
    COHORTS[name]().write_csv(path)


def main(word: str = "") -> None:
    line = best(IMPORT_LINE, 7)
    print("| Work | Seconds | Import lines | Peak MB |\n|---|--:|--:|--:|")

    def report(name: str, command: list[object], runs: int) -> None:
        usage = best([*map(str, command)], runs)
        ratio = usage.wall / line.wall
        print(f"| {name} | {usage.wall:.2f} | {ratio:.1f} | {usage.megabytes:,.0f} |", flush=True)

    print(f"| The import line | {line.wall:.2f} | 1.0 | {line.megabytes:,.0f} |")
    with tempfile.TemporaryDirectory() as scratch:
        path, out = Path(scratch, "cohort.csv"), Path(scratch, "out")
        for name in COHORTS:
            if word in name:
                # In a process of its own, since a child inherits its parent's peak memory.
                with get_context("spawn").Pool(1) as pool:
                    pool.apply(write, (name, path))
                report(f"`audit`, {name}", [*COHORT_AUDIT, "audit", path, "--out", out], 2)
                if COHORTS[name] is grid:
                    report("The same in Python, unsaved", [sys.executable, "-c", API, path], 2)
        if word in "commands":
            report("`reproduce`", [*COHORT_AUDIT, "reproduce", "--out", out], 2)
            for words in (
                ["--help"],
                ["explain", "level.all.all.all.residual", "--results", out],
                ["verify", out],
                ["anchors"],
            ):
                report(f"`{words[0]}`", [*COHORT_AUDIT, *words], 5)


if __name__ == "__main__":
    main(*sys.argv[1:])
