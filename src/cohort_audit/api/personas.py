"""Drawing people from a survey."""

import filecmp
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from cohort_audit.corpus.userfile.origins import COHORT_WEIGHT
from cohort_audit.errors import InputError
from cohort_audit.population.people import oversampling, population_model
from cohort_audit.population.profiles import persona_table
from cohort_audit.population.scope import omissions, scope_of
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.settings.compose import Config, compose, parse_override
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import Benchmark, benchmark_for, require_survey

MAX_PERSONAS = 10_000_000

_USED = ("population", "reference", "instrument", "seed", "axis", "data", "study")
_WRITERS: dict[str, Callable[[pl.LazyFrame, Path], object]] = {
    ".csv": pl.LazyFrame.sink_csv,
    ".parquet": pl.LazyFrame.sink_parquet,
}


def personas(
    n: int,
    *overrides: str,
    oversample: Mapping[str, float] | None = None,
    config: Config | None = None,
    say: Say = quiet,
    show: Say = quiet,
) -> pl.DataFrame:
    """Draw `n` people from the survey: their levels, their answers, and a profile in words.

    `oversample` makes groups so many times as likely, as in {"asian": 4, "ill": 3}, and adds the
    `cohort_weight` that undoes it. `say` hears of each step, and `show` of who is left out.
    """
    return _drawn(n, overrides, oversample or {}, config, say, show).collect()


def write_personas(
    path: Path,
    n: int,
    overrides: Sequence[str],
    oversample: Mapping[str, float],
    config: Config | None,
    say: Say,
    show: Say,
) -> None:
    """Stream `personas` to a new file, which appears whole or not at all."""
    if (write := _WRITERS.get(path.suffix.lower())) is None:
        raise InputError(f"Cannot write {path.name}. End its name in {' or '.join(_WRITERS)}.")
    rows = _drawn(n, overrides, oversample, config, say, show)
    say("Writing the personas")
    path.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".writing-", dir=path.parent.absolute()) as staging:
        write(rows, partial := Path(staging) / path.name)
        if path.exists() and not filecmp.cmp(path, partial, shallow=False):
            raise InputError(
                f"{path} exists, and holds something else. Move or delete it, or choose another "
                "file with --out."
            )
        partial.replace(path)


def require_benchmark(settings: Settings, say: Say) -> Benchmark:
    require_survey(settings)
    benchmark = benchmark_for(settings, say)
    assert benchmark
    return benchmark


def _drawn(
    n: int,
    overrides: Sequence[str],
    oversample: Mapping[str, float],
    config: Config | None,
    say: Say,
    show: Say,
) -> pl.LazyFrame:
    if not 1 <= n <= MAX_PERSONAS:
        raise InputError(f"Cannot draw {n:,} personas. Ask for 1 to {MAX_PERSONAS:,}.")
    keys = (parse_override(override).key_or_group for override in overrides)
    if idle := [key for key in keys if key.partition(".")[0] not in _USED]:
        raise InputError(
            f"Setting {', '.join(idle)} would do nothing to personas. Use any of: "
            f"{', '.join(_USED)}."
        )
    settings = compose(overrides, config)
    benchmark = require_benchmark(settings, say)
    reference = benchmark.reference

    say("Drawing people")
    model = population_model(reference, settings, settings.axis)
    times = oversampling(model, oversample, settings)
    people = model.draw(n, model.shares * times, np.random.default_rng(settings.seed))
    rows = persona_table(model, people, settings)
    if oversample:
        weight = 1 / times[people.cell, people.patterns.sum(axis=1)[people.pattern]]
        rows = rows.with_columns(pl.Series(COHORT_WEIGHT, weight / weight.mean()).round_sig_figs(8))
    show(f"Drew {n:,} personas from {benchmark.people} ({benchmark.survey}).")
    for note in omissions(
        reference, settings.axis, scope_of(reference, settings.axis, model.levels)
    ):
        show(note)
    return rows
