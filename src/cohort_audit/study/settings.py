"""Everything that a run can be told."""

from pathlib import Path

from pydantic import Field

from cohort_audit.study.cohorts import Axis, Cohorts
from cohort_audit.study.instrument import Instrument
from cohort_audit.study.models import Decoding, Model
from cohort_audit.study.prompts import Framing
from cohort_audit.study.record import record


@record
class Settings:
    """The composed configuration. Mappings are keyed by name, so a study can list several."""

    name: str
    title: str
    caveats: tuple[str, ...] = ()
    seed: int = Field(ge=0)
    data: Path = Path("data")  # Where downloads are kept.
    instrument: Instrument
    axis: dict[str, Axis]

    # Reading

    # Analysis

    # Generation
    cohorts: Cohorts
    framing: dict[str, Framing]
    decoding: dict[str, Decoding]
    model: dict[str, Model] = Field(default_factory=dict)
    draws: int = Field(default=30, ge=1, le=100_000)
    threads: int = Field(default=1, ge=1)
