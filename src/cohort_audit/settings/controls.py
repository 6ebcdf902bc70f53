"""The design of the study that measures the checks' own error rates."""

from typing import Literal

from pydantic import Field

from cohort_audit.settings.population import Population
from cohort_audit.settings.record import record


@record
class ShareChange:
    """Sets the share who meet an SQL condition on the axes, `total`, `tidy` or `erratic`."""

    where: str
    times: float = Field(default=1.0, ge=0)
    plus: float = 0.0


@record
class Fault:
    """What is done to real respondents. With nothing set, they are left as they are."""

    among: str = "TRUE"  # An SQL condition. Those who do not meet it are left as they are.

    # Who is drawn. Every answer stays a real one.
    share: ShareChange | None = None
    shift: float = 0.0  # Points added to the mean.
    sd_ratio: float = Field(default=1.0, gt=0)
    gaps: dict[str, float] = Field(default_factory=dict)  # Axis -> the factor on its gaps.

    # What is done to the answers.
    answers: Literal["textbook", "interchangeable", "independent", "anyone", "one"] | None = None
    portion: float = Field(default=1.0, gt=0, le=1)  # Of those people.
    structure_distance: float | None = None  # Sets the portion so as to move `structure` this far.
    swap: tuple[str, str] | None = None  # Two items.

    # What is done to the rows.
    copies: int = Field(default=1, ge=1)
    refuse_from: int | None = None  # A reply with this total or more is refused and asked again.


@record
class Case:
    """Cohorts of one kind. Each number of `rows` is tried with each of the sets of `axes`."""

    label: str
    population: Population = Field(default_factory=Population)
    rows: tuple[int, ...] = ()  # Files with one row for each patient.
    axes: tuple[tuple[str, ...], ...] = ()  # By default, those of the study's grid.
    draws: tuple[int, ...] = ()  # The study's grid, with this many for each persona and framing.
    checks: tuple[str, ...] = ()  # By default, all.
    about: str | None = None  # A group or contrast whose own outcome is counted, not the verdict.
    fault: Fault = Field(default_factory=Fault)


@record
class Controls:
    replicates: int = Field(ge=1, le=100_000)
    cases: dict[str, dict[str, Case]]  # Table -> name.
    pilot_rows: int = Field(default=500, ge=2)  # The cohorts whose advice on size is tried.
    advice: dict[str, tuple[str, ...]] = Field(default_factory=dict)  # Check -> its comparisons.
    cycles: tuple[str, ...] = ()  # Each is audited whole against the Reference.
