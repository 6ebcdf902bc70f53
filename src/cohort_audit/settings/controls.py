"""The design of the study that measures the checks' own error rates."""

from pydantic import Field

from cohort_audit.settings.record import record


@record
class Fault:
    """What is done to real respondents. With nothing set, they are left as they are."""

    label: str
    draws: tuple[int, ...] = ()  # For each persona and framing; by default the study's.
    shift: float = 0.0  # Points added to every persona's mean.
    scale_gaps: dict[str, float] = Field(default_factory=dict)  # Axis -> factor.
    cut_from: int | None = None  # No one at or above this total is drawn.
    textbook: bool = False  # Each answer becomes the most typical one with its total.
    shuffle_items: bool = False  # Each item is shuffled between a persona's draws.


@record
class Controls:
    replicates: int = Field(ge=1, le=100_000)
    faults: dict[str, Fault]
