"""Collecting the draws that a store lacks."""

import json
import warnings
from collections.abc import Sequence
from pathlib import Path

from cohort_audit.corpus.judging import judge_of
from cohort_audit.generation.experiment import Experiment
from cohort_audit.generation.plan import battery
from cohort_audit.generation.summary import Generation
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.names import file_stem
from cohort_audit.settings.compose import Config
from cohort_audit.settings.multirun import compose_experiment, override
from cohort_audit.settings.schema import Settings

_NO_STUDY = "audit"  # The name in conf/config.yaml.


def generate(
    study: str | None = None,
    *overrides: str,
    model: str | None = None,
    base_url: str | None = None,
    store: str | Path | None = None,
    config: Config | None = None,
    say: Say = quiet,
    warn: Say = warnings.warn,
) -> Generation:
    """Ask a study's models, or those named, for the draws that the store lacks.

    `model` is a config's name or a provider's model id, or several with commas between. The
    result's `missing` counts the draws that still have no answer; calling again tries those alone.
    """
    if study and "=" in study:  # The first override, where no study is named.
        overrides = (study, *overrides)
        study = None
    experiment = prepare([*naming(study, model, base_url), *overrides], config, store)
    for caution in experiment.check():
        warn(caution)
    return experiment.collect(say)


def naming(
    study: str | None, model: str | None, base_url: str | None, swept: bool = False
) -> list[str]:
    """The overrides that these arguments stand for. Several models make one run, unless `swept`."""
    models = []
    if model is not None:
        names = ",".join(json.dumps(name.strip(), ensure_ascii=False) for name in model.split(","))
        models = [f"model={names}" if swept else f"model=[{names}]"]
    return [*override("study", study), *models, *override("base_url", base_url)]


def prepare(
    overrides: Sequence[str], config: Config | None, store: str | Path | None
) -> Experiment:
    settings = compose_experiment(overrides, config)
    return experiment_on(settings, store_of(settings, store))


def store_of(settings: Settings, named: str | Path | None) -> Path:
    study = "default" if settings.name == _NO_STUDY else file_stem(settings.name)
    return Path(named or Path("generations", study))


def experiment_on(settings: Settings, store: Path) -> Experiment:
    return Experiment(settings, store, judge_of(battery(settings)))
