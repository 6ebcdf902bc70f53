"""What the checks share: readings held to a tolerance, for each model and framing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from functools import wraps

import numpy as np

from cohort_audit.analysis.evidence import Evidence, UnsupportedError
from cohort_audit.analysis.selection import Selection
from cohort_audit.analysis.tables import Analysis, Row, Value, table
from cohort_audit.corpus.corpus import ALL
from cohort_audit.provenance.table import Measure, Table
from cohort_audit.stats.intervals import Interval

JUDGED = Measure(
    "Draws judged", "The share of comparable draws that lie in cells the survey has.", "%", "both"
)


class Status(StrEnum):
    INSIDE = "inside"
    OUTSIDE = "outside"
    UNCLEAR = "unclear"
    UNMEASURABLE = "survey cannot tell"  # However many draws there are. It does not block a pass.


class TooLittleError(UnsupportedError):
    """The check applies, but these draws cannot settle it."""


@dataclass(frozen=True)
class Comparison:
    """One comparison. A pass needs every interval inside, so those need no correction."""

    subject: str
    what: str  # Names it within a sentence.
    source: Selection
    estimate: Interval  # With alpha in each tail.
    tolerance: tuple[float, float]
    outside: bool  # Beyond the tolerance, after correcting for the check's other comparisons.
    measurable: bool = True
    doubt: str | None = None  # Why it must not pass, whatever its interval.
    details: dict[str, Value] = field(default_factory=dict)

    @property
    def status(self) -> Status:
        if self.outside:
            return Status.OUTSIDE
        if not self.measurable:
            return Status.UNMEASURABLE
        inside = self.tolerance[0] <= self.estimate.low and self.estimate.high <= self.tolerance[1]
        return Status.INSIDE if inside and not self.doubt else Status.UNCLEAR


def beyond(interval: Interval, tolerance: tuple[float, float]) -> bool:
    return bool(interval.high < tolerance[0] or interval.low > tolerance[1])


Reader = Callable[[Evidence, Selection], Iterable[Comparison]]


@dataclass(frozen=True)
class Check:
    name: str
    use: str  # What a pass allows, as it follows "fit for".
    judged: str  # The measure that is held to the tolerance.
    table: Analysis

    def __call__(self, evidence: Evidence) -> Table:
        return self.table(evidence)


def check(
    question: str,
    use: str,
    subject: str,
    applies: Callable[[Evidence], object] = lambda _: None,
    framed: bool = True,
    pooled: bool = False,
    **measures: Measure,
) -> Callable[[Reader], Check]:
    """Declare a check. Its first measure is the judged one.

    `applies` raises UnsupportedError for a corpus that it cannot judge at all. `framed` keeps to
    the personas that may be compared with the survey. `pooled` adds a row for all models together.
    """
    judged, unit = next((name, measure.unit) for name, measure in measures.items())
    measures |= {
        "least": Measure("Least", "The lowest value that passes.", unit, "settings"),
        "most": Measure("Most", "The highest value that passes.", unit, "settings"),
    }

    def declare(read: Reader) -> Check:
        @wraps(read)
        def rows(evidence: Evidence) -> Iterator[Row]:
            applies(evidence)
            selection = evidence.require_comparable() if framed else evidence.grid
            slices = list(evidence.slices(selection))
            if pooled and len(selection.values("model")) > 1:
                slices.insert(0, (ALL, ALL, selection))
            for model, framing, own in slices:
                place: dict[str, Value] = {"model": model, "framing": framing}
                try:
                    if not own:
                        raise TooLittleError("It has no valid draw to judge.")
                    for comparison in list(read(evidence, own)):
                        values: dict[str, Value] = {subject: comparison.subject}
                        values |= {
                            judged: comparison.estimate,
                            **comparison.details,
                            **_held(comparison),
                        }
                        yield Row(comparison.source, **place, **values)
                except UnsupportedError as error:
                    status = Status.UNCLEAR if isinstance(error, TooLittleError) else None
                    values = {**place, subject: ALL, judged: None, "status": status}
                    yield Row(own, **values, reason=str(error))

        analysis = table(question, f"model framing {subject}", **measures)(rows)
        return Check(read.__name__, use, judged, analysis)

    return declare


def require_draws(evidence: Evidence, draws: float, what: str = "draws") -> None:
    if draws < (needed := evidence.method.tolerance.min_draws):
        raise TooLittleError(f"It has {draws:.0f} {what}, and {needed} are needed.")


def _held(comparison: Comparison) -> dict[str, Value]:
    ends = dict(zip(("least", "most"), comparison.tolerance, strict=True))
    return {name: end for name, end in ends.items() if np.isfinite(end)} | {
        "status": comparison.status,
        "what": comparison.what,
        "reason": comparison.doubt,
    }
