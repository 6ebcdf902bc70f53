"""The findings of a paper, and the rules that say whether a corpus replicates each."""

from typing import Literal

from pydantic import Field

from cohort_audit.settings.record import record

Statistic = Literal[
    "mean", "share", "gap", "gateway", "flips", "crossings", "covariance", "additivity"
]


@record
class PaperDesign:
    """What a corpus must hold for its findings to be set against the paper's."""

    instrument: str
    grid: dict[str, tuple[str, ...]] = Field(min_length=2)
    min_draws: int = Field(ge=3)
    min_flipping_cells: int = Field(ge=1)
    min_matched_draws: int = Field(ge=3)


@record
class PaperFinding:
    """A finding, its statistic, and the threshold past which the effect has a meaningful size."""

    claim: str
    label: str  # Of the statistic.
    statistic: Statistic
    personas: Literal["comparable", "all"]
    paper: float
    above: float | None = None
    below: float | None = None
    reason: str  # For the threshold.
    totals: tuple[int, int] | None = None  # The lowest and highest that a share counts.
    axis: str = ""  # With the next two, the sides of a gap or of a covariance.
    group: tuple[str, ...] = ()
    baseline: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if (self.above is None) == (self.below is None):
            raise ValueError("give either above or below")
        if (self.statistic == "share") != (self.totals is not None):
            raise ValueError("give totals for a share, and for nothing else")
        compares = self.statistic in ("gap", "covariance")
        if any(bool(part) != compares for part in (self.axis, self.group, self.baseline)):
            raise ValueError("give axis, group and baseline for a gap or a covariance alone")

    @property
    def threshold(self) -> float:
        return next(value for value in (self.above, self.below) if value is not None)

    @property
    def direction(self) -> Literal["above", "below"]:
        return "below" if self.above is None else "above"


@record
class Replication:
    """A paper's design and findings. `conf/replication/paper.yaml` explains the rules."""

    source: str
    models: tuple[str, ...]  # The paper's own, without their publishers.
    design: PaperDesign
    findings: dict[str, PaperFinding] = Field(min_length=1)

    def __post_init__(self) -> None:
        for name, finding in self.findings.items():
            levels = self.design.grid.get(finding.axis, ())
            if unknown := [k for k in (*finding.group, *finding.baseline) if k not in levels]:
                raise ValueError(f"{name} names '{unknown[0]}', which the design's grid lacks")
