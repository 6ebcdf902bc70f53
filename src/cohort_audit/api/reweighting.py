"""What `reweight` returns, and how it becomes a folder of files."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import polars as pl

from cohort_audit.analysis.evidence import Evidence
from cohort_audit.api.results import Audit
from cohort_audit.corpus.corpus import UNNAMED
from cohort_audit.errors import InputError
from cohort_audit.population.weights import Repair
from cohort_audit.provenance.files import Say, quiet
from cohort_audit.provenance.folder import write_results
from cohort_audit.provenance.receipt import RECEIPT, read_receipt, receipt_for
from cohort_audit.provenance.tidy import csv_bytes
from cohort_audit.settings.record import plain
from cohort_audit.settings.schema import Settings

COHORT, MISSING, SUMMARY = "cohort.csv", "missing.csv", "reweighting.csv"

_SUMMARY_COLUMNS = {
    **dict.fromkeys(("model", "framing"), pl.String),
    **dict.fromkeys(("rows", "eligible_rows", "effective_rows"), pl.Int64),
    "largest_weight": pl.Float64,
    "missing_personas": pl.Int64,
    "shortfall": pl.String,
}
_ByRun = Mapping[tuple[str, str], float]


@dataclass(frozen=True, repr=False)
class Reweighting:
    """A `cohort` and its `audit` if every model and framing was fitted, or else `missing`."""

    population: str
    summary: pl.DataFrame  # A row for each model and framing.
    notes: tuple[str, ...]  # How the source was read.
    _evidence: Evidence
    _settings: Settings
    _sources: tuple[Path, ...]
    cohort: pl.DataFrame | None = None
    missing: pl.DataFrame | None = None

    @cached_property
    def audit(self) -> Audit | None:
        return None if self.cohort is None else Audit(self._settings, self._evidence)

    def sentences(self) -> Iterator[str]:
        """For each model and framing, its effective size or what it lacks."""
        for row in self.summary.to_dicts():
            names = [row[key] for key in ("model", "framing") if row[key] != UNNAMED]
            who = " under ".join(names) or "The cohort"
            if row["shortfall"]:
                yield (
                    f"{who} cannot stand for {self.population}. {row['shortfall']} It needs "
                    f"{row['missing_personas']:,} more personas."
                )
                continue
            yield (
                f"{who}: {row['effective_rows']:,} effective rows of {row['rows']:,}, fitted to "
                f"{self.population}. The largest weight is {row['largest_weight']:.1f} times "
                "the mean."
            )
            if unused := row["rows"] - row["eligible_rows"]:
                yield (
                    f"{unused:,} of its rows stand for nobody: their answers are invalid, they are "
                    "outside the population, or they are among an axis's few blanks."
                )

    def save(self, folder: str | Path, say: Say = quiet) -> Path:
        """Write cohort.csv with its audit, or missing.csv, and return that file's path."""
        folder, files = Path(folder), {SUMMARY: csv_bytes(self.summary)}
        rows, name = (self.missing, MISSING) if self.cohort is None else (self.cohort, COHORT)
        assert rows is not None
        files[name] = spreadsheet(rows)
        files |= self._sources_in(folder, name)
        if self.audit:
            _AuditWithFiles(self._settings, self._evidence, files).save(folder, say)
        else:
            survey = self._evidence.require_reference().sources
            inputs = {"corpus": self._evidence.corpus.inputs, "survey": survey}
            receipt = receipt_for(inputs, files, plain(self._settings), {}, [])
            write_results(folder, files | {RECEIPT: receipt.dumps()})
        return folder / name

    def _sources_in(self, folder: Path, written: str) -> dict[str, bytes]:
        """Keep the missing.csv that was added. No other source may be replaced or cleared away."""
        earlier = read_receipt(folder).outputs if (folder / RECEIPT).is_file() else {}
        kept = {}
        for name in {*earlier, written}:
            if (path := folder / name).exists() and any(map(path.samefile, self._sources)):
                if (name, written) != (MISSING, COHORT):
                    raise InputError(
                        f"{path} was read, and writing to {folder} would replace it. Choose "
                        "another folder with --out."
                    )
                kept[name] = path.read_bytes()
        return kept

    def __repr__(self) -> str:
        return " ".join(["<Reweighting:", *self.sentences()]) + ">"


@dataclass(frozen=True, repr=False)
class _AuditWithFiles(Audit):
    """Further files enter the receipt, which is what lets a later run replace them."""

    files: dict[str, bytes]

    def _table_files(self) -> dict[str, bytes]:
        return super()._table_files() | self.files


def spreadsheet(rows: pl.DataFrame) -> bytes:
    """CSV in which a user's headings cannot run as formulas either."""
    # The headings are written again as the first row, and only that copy is kept.
    headings = pl.DataFrame([rows.columns], rows.columns, orient="row")
    return csv_bytes(pl.concat([headings, rows.cast(pl.String)])).partition(b"\n")[2]


def summary_of(
    repairs: Sequence[Repair], effective: _ByRun | None = None, missing: _ByRun | None = None
) -> pl.DataFrame:
    """`effective` holds the sizes that an audit found, where there is one."""
    rows = []
    for each in repairs:
        candidates = each.candidates
        size = (effective or {}).get(candidates.name, each.effective_n)
        rows.append(
            (
                *candidates.name,
                len(candidates.every_line),
                len(candidates.lines),
                None if size is None else round(size),
                None if each.weight is None else round(float(each.weight.max()), 2),
                (missing or {}).get(candidates.name, 0),
                each.shortfall,
            )
        )
    return pl.DataFrame(rows, _SUMMARY_COLUMNS, orient="row")
