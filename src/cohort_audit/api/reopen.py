"""The draws and settings that a folder of results was made from."""

from dataclasses import replace
from pathlib import Path

import polars as pl

from cohort_audit.corpus.corpus import Corpus
from cohort_audit.errors import BrokenReceiptError
from cohort_audit.provenance.files import sha256
from cohort_audit.provenance.receipt import DRAWS, Receipt
from cohort_audit.provenance.verify import find_input
from cohort_audit.settings.personas import Axis
from cohort_audit.settings.restore import restore
from cohort_audit.settings.schema import Settings
from cohort_audit.survey.lookup import ready_reference


def intact(folder: Path, receipt: Receipt, name: str) -> Path:
    """One of the results, once it is known to be what the run wrote."""
    if not (path := folder / name).is_file() or sha256(path) != receipt.outputs.get(name):
        raise BrokenReceiptError(f"{path} is missing or has changed; audit into a new folder")
    return path


def recorded_corpus(folder: Path, receipt: Receipt) -> Corpus:
    axes = {name: restore(Axis, axis) for name, axis in receipt.axes.items()}
    draws = pl.read_parquet(intact(folder, receipt, DRAWS), glob=False)
    return Corpus(draws, axes, receipt.inputs["corpus"])


def with_survey_at_hand(settings: Settings, folder: Path, receipt: Receipt) -> Settings:
    """Leave the survey out if it would need a download, or its file has gone or changed."""
    if (survey := settings.reference) is None:
        return settings
    if survey.cycles:
        return settings if ready_reference(settings) else replace(settings, reference=None)
    path = survey.file and find_input(survey.file.as_posix(), receipt, folder, ())
    same = path and sha256(path) in receipt.inputs["survey"].values()
    return replace(settings, reference=replace(survey, file=path) if same else None)
