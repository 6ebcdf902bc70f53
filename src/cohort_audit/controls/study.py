"""The `controls` study: how often each check passes and fails cohorts whose truth is known."""

import zlib
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from cohort_audit.analysis.checks.verdicts import Verdict, verdicts
from cohort_audit.analysis.evidence import Evidence
from cohort_audit.controls.faults import planted
from cohort_audit.controls.matrix import fault_matrix
from cohort_audit.controls.respondents import as_corpus, population_of
from cohort_audit.corpus.corpus import ALL
from cohort_audit.errors import InputError
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.folder import write_results
from cohort_audit.provenance.receipt import RECEIPT, receipt_for
from cohort_audit.provenance.tidy import csv_bytes, rounded
from cohort_audit.settings.record import plain
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import reference_for, respondents_for


def run_controls(settings: Settings, out: Path, say: Say = quiet) -> str:
    """Write the rates and their receipt, and return the matrix of fault against check."""
    rates, reference = control_rates(settings, say), reference_for(settings)
    matrix = fault_matrix(rates)
    files = {"controls.csv": csv_bytes(rates), "controls.md": matrix.encode()}
    inputs = {"corpus": {}, "survey": reference.sources if reference else {}}
    receipt = receipt_for(inputs, files, plain(settings), {}, [])
    write_results(out, files | {RECEIPT: receipt.dumps()})
    return matrix


def control_rates(settings: Settings, say: Say = quiet) -> pl.DataFrame:
    """The percentage of each verdict, for a model overall and for a single framing."""
    with threadpool_limits(1):
        counts = Counter(_replicates(settings, say))
    rows = []
    for case in dict.fromkeys(key[:-1] for key in counts):
        found = [counts[*case, verdict] for verdict in Verdict]
        rows.append((*case, sum(found), *(100 * count / sum(found) for count in found)))
    columns = ["fault", "label", "draws", "framing", "check", "verdicts", *map(str, Verdict)]
    return rounded(pl.DataFrame(rows, columns, orient="row"))


def _replicates(settings: Settings, say: Say) -> Iterator[tuple[str, str, int, str, str, str]]:
    if (controls := settings.controls) is None:
        raise InputError("These settings have no `controls` block. Use the study controls.")
    surveyed = population_of(respondents_for(settings, say=say), settings)
    reference = reference_for(settings, say)
    for name, fault in controls.faults.items():
        for draws in fault.draws or [settings.draws]:
            for replicate in range(controls.replicates):
                say(f"{fault.label}, {draws} draws: {replicate + 1} of {controls.replicates}")
                rng = np.random.default_rng(
                    [settings.seed, zlib.crc32(name.encode()), draws, replicate]
                )
                answers = planted(
                    surveyed.resurveyed(rng), fault, draws * len(settings.framing), rng
                )
                corpus = as_corpus(answers, surveyed.traits, settings)
                seed = int(rng.integers(2**32))
                evidence = Evidence(corpus, settings.instrument, reference, settings.method, seed)
                for row in verdicts(evidence).rows():
                    framing = ALL if row["framing"] == ALL else "one"
                    yield name, fault.label, draws, framing, row["check"], row["verdict"]
