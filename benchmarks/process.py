"""The wall time, CPU time and peak memory of a child process."""

import os
import subprocess
import sys
import time
from typing import NamedTuple

COHORT_AUDIT = [sys.executable, "-c", "from cohort_audit.cli import main; main()"]
IMPORT_LINE = [sys.executable, "-c", "import polars, scipy.special, matplotlib.pyplot"]


class Usage(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def measure(command: list[str]) -> Usage:
    began = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        raise SystemExit(f"This failed: {command}")
    unit = 1e6 if sys.platform == "darwin" else 1e6 / 1024
    return Usage(
        time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit
    )


def best(command: list[str], runs: int = 3) -> Usage:
    return min(measure(command) for _ in range(runs))
