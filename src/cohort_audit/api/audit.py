"""Auditing a user's cohort, and rebuilding a study."""

from pathlib import Path
from typing import TYPE_CHECKING

import polars as pl

from cohort_audit.analysis.evidence import Evidence
from cohort_audit.api.results import Audit
from cohort_audit.bundled import RECEIPTS
from cohort_audit.corpus.corpus import Corpus
from cohort_audit.corpus.generations import is_store, read_store
from cohort_audit.corpus.userfile.cohort_file import read_cohort
from cohort_audit.errors import InputError
from cohort_audit.paper.release import read_release
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.receipt import BUNDLED
from cohort_audit.registry import Findings
from cohort_audit.settings.compose import Config, compose, compose_study
from cohort_audit.settings.record import shareable
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import reference_for

if TYPE_CHECKING:
    import pandas as pd


def audit(
    source: "str | Path | pl.DataFrame | pd.DataFrame",
    *overrides: str,
    config: Config | None = None,
    say: Say = quiet,
    show: Say = quiet,
) -> Audit:
    """Audit a file, a store of generations, or a pandas or polars frame.

    `overrides` are Hydra's, such as "method=paper". `config` is a YAML file, or its contents as
    a dict. `say` hears of each step, and `show` of how the source was read.
    """
    settings = compose(overrides, config)
    say("Reading the cohort")
    if isinstance(source, str | Path):
        path = Path(source)
        if is_store(path):
            corpus = read_store(path, settings).found_in(shareable(path) + "/")
        else:
            corpus = read_cohort(path, settings).found_in(shareable(path).removesuffix(path.name))
    else:
        corpus = read_cohort(source, settings)
    return run_audit(corpus, settings, say, show)


def reproduce(
    study: str | None = None,
    *overrides: str,
    corpus: str | Path | None = None,
    config: Config | None = None,
    say: Say = quiet,
    show: Say = quiet,
) -> Audit:
    """Rebuild a study from its pinned inputs. `corpus` is a local copy of a study's download."""
    settings = compose_study(study, overrides, config)
    say("Reading the corpus")
    if settings.release:
        draws = read_release(settings, Path(corpus) if corpus else None, say)
    elif corpus:
        raise InputError(
            f"The study {settings.name} takes no --corpus. Use `reproduce paper --corpus FILE` "
            "for a copy of the paper's, or `audit FILE` for your own."
        )
    elif settings.store:
        name = f"generations/{settings.store}"
        draws = read_store(RECEIPTS / name, settings, planned=True).found_in(f"{BUNDLED}{name}/")
    else:
        raise InputError(
            f"The study {settings.name} has no pinned corpus. Run `generate {settings.name}`, "
            "then `audit` the store that it names."
        )
    return run_audit(draws, settings, say, show)


def run_audit(corpus: Corpus, settings: Settings, say: Say = quiet, show: Say = quiet) -> Audit:
    """Set a corpus beside its survey. Each table is computed when it is first used."""
    for note in dict.fromkeys([*corpus.notes, *corpus.caveats]):
        show(note)
    reference = reference_for(settings, say)
    evidence = Evidence(
        corpus,
        settings.instrument,
        reference,
        settings.method,
        settings.seed,
        settings.comparison,
        settings.replication,
    )
    evidence.require_usable_draws()
    return Audit(
        settings,
        corpus,
        Findings(evidence),
        settings.reference.title if reference and settings.reference else None,
        reference.sources if reference else {},
    )
